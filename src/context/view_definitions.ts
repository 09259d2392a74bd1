import { estimateTokens } from "../core/text.ts";
import type { Intent } from "../packet/intent.ts";
import { type Apart, docstringApart } from "../syntax/docstring.ts";
import { Excerpt, flushLeft } from "../syntax/excerpt.ts";
import { ancestorsOf, type Item, type Outline, ownerOf } from "../syntax/outline.ts";
import { countNewlines, skipSpace, slice } from "../text/spans.ts";

/** A definition with more code than this is changed in place, and not written again. */
const RETYPE_TOKENS = 300;
/** A body is hidden only if it is short enough to be written from its description. */
const MAX_HIDDEN_LINES = 25;
const LONG_COMMENT_CHARS = 60;
/** A comment with a ruled line heads a section of the file, and does not describe the definition below it. */
const RULER = /^\W*([-=#~])\1{19,}\s*$/m;
const UNWRITTEN =
  /^\s*(raise NotImplementedError|(todo|unimplemented)!|(throw|panic)\b.*(not ?implemented|todo))/im;

export interface DefinitionsView {
  editable: string;
  form: "definitions" | "replace";
  /** False for a stub or a missing target, whose size and failing tests say nothing about the change. */
  isWritten: boolean;
  /** `editable` in two parts, where it has long documentation. */
  apart?: Apart;
  /** A lone function up to where its body opens, if it has no decorator and its body may be written from nothing. */
  head?: string;
}

export const holdsCode = (text: string): boolean => text.trim() !== "" && !UNWRITTEN.test(text);

/** A body without its docstring. */
const statementsOf = ({ text }: Outline, { body, docstring, code }: Item): string =>
  text.slice(docstring?.end ?? body?.start ?? code.start, body?.end ?? code.end);

/** A stub says that it is one, or holds nothing. A guard that raises "not implemented" makes no stub of a function. */
function isStub(outline: Outline, item: Item): boolean {
  const lines = statementsOf(outline, item).split("\n").map((line) => line.trim())
    .filter((line) => line && !line.startsWith(outline.language.comment));
  return (item.kind !== "function" || lines.length <= 3) &&
    !holdsCode(lines.join("\n").replace(/^(pass|\.\.\.)$/, ""));
}

/** The comments above a definition, as prose. */
function commentsApart(outline: Outline, item: Item): Apart | undefined {
  const [first, last] = [item.leads[0], item.leads.at(-1)];
  if (!first || !last || item.leads.some(({ kind }) => kind !== "comment")) return undefined;
  const comments = slice(outline.text, { start: first.start, end: last.end });
  if (comments.length < LONG_COMMENT_CHARS || RULER.test(comments)) return undefined;
  return {
    code: flushLeft(outline, { ...item, start: skipSpace(outline.text, last.end) }),
    prose: comments.replace(/^[ \t]*(?:\/\*+|\*+\/|\*|\/\/+|#+) ?|\*\/$/gm, "").trim(),
  };
}

function headOf(outline: Outline, item: Item): string | undefined {
  const { body, code } = item;
  if (item.kind !== "function" || !body || body.isExpression) return undefined;
  const head = flushLeft(outline, { ...item, start: code.start, end: body.start });
  return item.leads.every(({ kind }) => kind === "comment") && !head.startsWith("@") ? head : undefined;
}

/** How some definitions of one file are put before the model. */
export function viewDefinitions(outline: Outline, found: readonly Item[], intent: Intent): DefinitionsView {
  const targets = [...new Set(found)]
    .filter((item) => !ancestorsOf(item).some((owner) => found.includes(owner)))
    .sort((a, b) => a.start - b.start);
  const severalOwners = new Set(targets.map(ownerOf)).size > 1;
  const shells = new Excerpt(outline, Infinity);
  if (severalOwners) targets.forEach((item) => shells.addFull(item));
  const editable = severalOwners ? `${shells}` : targets.map((item) => flushLeft(outline, item)).join("\n\n");
  const isWritten = targets.length > 0 && !targets.some((item) => isStub(outline, item));
  const isLong = (item: Item): boolean =>
    estimateTokens(statementsOf(outline, item)) > RETYPE_TOKENS && !intent.releases(item.name);
  if (isWritten && !intent.rewrites && targets.some(isLong)) return { editable, isWritten, form: "replace" };

  const view = { editable, isWritten, form: "definitions" } as const;
  const [only] = targets;
  if (!only || targets.length > 1 || intent.changesDocs) return view;
  const apart = docstringApart(outline, only) ?? commentsApart(outline, only);
  const mayHide = apart && countNewlines(statementsOf(outline, only).trim()) < MAX_HIDDEN_LINES;
  return { ...view, apart, head: !isWritten || mayHide ? headOf(outline, only) : undefined };
}
