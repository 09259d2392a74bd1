import type { Node } from "web-tree-sitter";
import { clip } from "../../core/text.ts";
import { applyReply } from "../../edit/apply_reply.ts";
import { checkEdit } from "../../edit/check.ts";
import { wordsAt } from "../../edit/replay/rewrite.ts";
import { readReply, type ReplyPiece } from "../../edit/reply/read_reply.ts";
import { intentOf } from "../../packet/intent.ts";
import { indentUnit, movedTo, withIndentUnit } from "../../syntax/indent.ts";
import { lineage, nodeAt, spanOf, withUse } from "../../syntax/nodes.ts";
import { allItems, definitionsOf, type Parse } from "../../syntax/outline.ts";
import type { SourceFile } from "../../syntax/scope.ts";
import {
  applyEdits,
  type Edit,
  encloses,
  indentOf,
  lineStart,
  slice,
  type Span,
  trimLines,
  wordsOf,
} from "../../text/spans.ts";
import { droppedCode } from "./dropped.ts";
import { flaggedSpan } from "./excerpt.ts";
import type { SiteAnswer, SiteScene } from "./hunt.ts";
import { withRemarksKept } from "./keep_remarks.ts";

/** The word with which the model says that a site rightly stays. */
export const STAYS = "KEEP";
const SAYS_STAYS = new RegExp(`^\\W*${STAYS}\\b[*:.\\s-]*(.*)`, "m");

/** Why the new code for these old lines is refused, if it is. */
export type Objection = (before: string, after: string) => string | undefined;

interface Asked {
  objection?: Objection;
  span: Span;
  /** The first lines of the statements round the span. */
  heads: string[];
}

const tokensOf = (text: string): string[] => text.match(/\w+|\S/g) ?? [];

/** How many tokens one text has that the other lacks, both ways round. */
function distance(a: string, b: string): number {
  const counts = new Map<string, number>();
  for (const token of tokensOf(a)) counts.set(token, (counts.get(token) ?? 0) + 1);
  for (const token of tokensOf(b)) counts.set(token, (counts.get(token) ?? 0) - 1);
  return counts.values().reduce((sum, count) => sum + Math.abs(count), 0);
}

const sharesMost = (code: string, old: string): boolean =>
  wordsOf(old).intersection(wordsOf(code)).size >= wordsOf(old).size / 2;

/** A block's leading imports, and the rest. */
function splitImports(code: string, parse: Parse): { imports: string[]; rest: string } {
  const { items } = parse(code);
  const count = items.findIndex(({ kind }) => !["import", "header", "comment"].includes(kind));
  const imports = items.slice(0, count < 0 ? undefined : count).filter(({ kind }) => kind === "import");
  return {
    imports: imports.map((item) => slice(code, item.code)),
    rest: trimLines(code.slice(imports.at(-1)?.end ?? 0)),
  };
}

/** The block without the lines that only say where its code stands, which models like to write again. */
function withoutHeads(code: string, heads: readonly string[]): string {
  const lines = code.split("\n");
  while (lines.length > 1 && heads.some((head) => head.trim() === lines[0]!.trim())) {
    if (lines.shift()!.trimEnd().endsWith("{") && /^\s*\}[);,]*$/.test(lines.at(-1)!)) lines.pop();
  }
  return trimLines(lines.join("\n"));
}

/** Each way to lay the reply's code in the file, the likeliest first: the model may have written more than it was asked. */
function placements(
  codes: readonly string[],
  { site, file, isSearch }: SiteScene,
  asked: Asked,
  parse?: Parse,
  root?: Node,
): Edit[] {
  const outline = parse?.(file.text);
  const flagged = flaggedSpan(site, file);
  const spans = [
    ...root ? lineage(nodeAt(root, flagged)).map(spanOf) : [],
    ...allItems(outline?.items ?? []).filter((item) => encloses(item, flagged)),
    { start: 0, end: file.text.length },
  ].map((span) => file.wholeLines(span));
  // It may also have written less: only what a search's match becomes.
  if (isSearch) {
    spans.push(wordsAt(file.text, flagged), ...root ? [spanOf(withUse(nodeAt(root, flagged)))] : []);
  }
  const known = new Set(definitionsOf(outline?.items ?? []).map(({ name }) => name));
  const variants = codes.flatMap((code) => {
    const definitions = definitionsOf(parse?.(code).items ?? []);
    // Of several definitions that the file has already, only one is about this site.
    const each = definitions.length > 1 && definitions.every(({ name }) => known.has(name))
      ? definitions
      : [];
    return [
      code,
      withoutHeads(code, asked.heads),
      ...each.map(({ start, end }) => code.slice(lineStart(code, start), end)),
    ];
  });
  const scored = [...new Set(variants)].flatMap((code) =>
    [asked.span, ...spans].map((span) => {
      const old = slice(file.text, span);
      return { span, code, score: distance(old, code) / (tokensOf(old).length + tokensOf(code).length) };
    })
  );
  const unit = outline && indentUnit(outline);
  return scored.sort((a, b) => a.score - b.score).filter(({ span }, rank) =>
    rank === 0 || span === asked.span
  )
    .map(({ span, code }) => {
      const indent = indentOf(slice(file.text, span));
      if (!parse) return { ...span, text: indentOf(code) === "" ? indent + code : code };
      return { ...span, text: movedTo(parse(withIndentUnit(parse(movedTo(parse(code), "")), unit)), indent) };
    });
}

/** The edit that a reply makes at a site, or why it makes none. */
export async function readAnswer(reply: string, scene: SiteScene, asked: Asked): Promise<SiteAnswer> {
  const { site, file, syntax, neighbours } = scene;
  const { path, text } = file;
  const source: SourceFile = {
    path,
    text,
    targets: [{ path, lines: [file.indexAt(asked.span.start) + 1, file.indexAt(asked.span.end) + 1] }],
  };
  const { pieces, cannot, lines } = readReply(reply, [source]);
  const stays =
    SAYS_STAYS.exec(lines.join("\n").trim().split("\n").filter((line) => !line.startsWith("```"))[0] ?? "")
      ?.[1] ?? cannot;
  if (stays !== undefined) return { stays: clip(stays.trim(), 200) || "the model gave no reason" };
  const old = slice(text, asked.span);
  // With no fence round it, a short answer such as "No." can pass for code.
  const isCode = ({ block, hunks, code }: ReplyPiece): boolean => !!(block ?? hunks) || sharesMost(code, old);
  if (!pieces.some(isCode)) return { problem: "Your reply held no code." };

  const parse = await syntax.parserFor(file);
  using tree = (await syntax.treesFor(file))?.(text);
  const isImport = allItems(parse?.(text).items ?? []).some((item) =>
    item.kind === "import" && item.start <= asked.span.end && asked.span.start <= item.end
  );
  const blocks = pieces.map(({ code }) =>
    parse && !isImport ? splitImports(trimLines(code), parse) : { imports: [], rest: trimLines(code) }
  );
  const imports = blocks.flatMap((block) => block.imports);
  const codes = blocks.map(({ rest }) => rest).filter((code) =>
    code !== "" && distance(code, old) + Number(code.trim() !== old.trim()) > 0
  );

  let edits: Edit[] = [];
  if (pieces.some(({ hunks }) => hunks)) {
    const outcome = await applyReply(syntax, { reply, goal: "", files: [{ ...source, targets: [] }] });
    if (outcome.kind === "no_code") return outcome;
    edits = outcome.kind === "edited" ? [{ start: 0, end: text.length, text: outcome.files[0]!.text }] : [];
  } else if (codes.length > 0) edits = placements(codes, scene, asked, parse, tree?.rootNode);
  else if (imports.length > 0) return { edits: [], imports };
  else if (pieces.every(({ code }) => code.trim() === "")) {
    // An empty block takes the excerpt out.
    edits = [{ ...asked.span, end: Math.min(text.length, asked.span.end + 1), text: "" }];
  }

  // A definition that the site itself names may go, or be renamed.
  const remove = [...wordsOf(file.lines[site.line - 1]?.text ?? "")].map((symbol) => ({ path, symbol }));
  const intent = intentOf({ goal: "", remove }, source);
  let first: string | undefined;
  for (const given of edits) {
    const edit = withRemarksKept(given, scene, tree?.rootNode);
    const after = applyEdits(text, [edit]);
    if (after === text) break;
    const dropped = droppedCode(edit, file, neighbours, tree?.rootNode);
    const problem = checkEdit(source, after, intent, parse)?.message ??
      (dropped && `You dropped \`${clip(dropped, 80)}\`. Keep all the other code.`) ??
      asked.objection?.(slice(text, edit), edit.text);
    if (!problem) return { edits: [edit], imports };
    first ??= problem;
  }
  if (!first && imports.length > 0) return { edits: [], imports };
  return { problem: first ?? "You changed nothing." };
}
