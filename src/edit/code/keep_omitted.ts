import { rewordsDocstring } from "../../syntax/docstring.ts";
import type { Intent } from "../../packet/intent.ts";
import { isElision } from "../reply/elision.ts";
import { codeOf, indentOfItem, type Item, type Lead, type Outline } from "../../syntax/outline.ts";
import { type Edit, indentBefore, insertion, skipSpace, slice, type Span } from "../../text/spans.ts";

const DIRECTIVE =
  /^\/\/(go:|export |nolint)|eslint-|@ts-|deno-lint|noqa|pylint:|type: ignore|rubocop:|shellcheck /;
const VISIBILITY = /^(export default|export|pub(\([^)]*\))?|public|protected|private|internal)\s+/;
const DOC_TEST = /^[ \t]*>>> .*(\n(?!\s*("""|'''|$)).*)*|```[^]*?```/gm;

/** An item with the text that it comes from. */
export interface Version {
  outline: Outline;
  item: Item;
}

/** Edits to a reply that give a definition back what it left out: comments, decorators, `export`, a docstring. */
export function keepOmitted(old: Version, next: Version, intent: Intent): Edit[] {
  const edits = [...keepLeads(old, next, intent), ...keepDocstring(old, next, intent)];
  const visibility = VISIBILITY.exec(codeOf(old.outline, old.item).slice(0, 60))?.[0];
  const head = codeOf(next.outline, next.item).slice(0, 60);
  const hasOwn = VISIBILITY.test(head) ||
    /^(static|final|abstract|override) .*\b(public|protected|private)\b/.test(head);
  const canTake = !visibility?.includes("default") || /^(async )?(function|class)\b/.test(head);
  if (
    visibility && !hasOwn && canTake && !/^(module\.)?exports\b/.test(head) &&
    !intent.hides && !intent.takesOut(visibility)
  ) {
    edits.push(insertion(next.item.code.start, visibility));
  }
  const closing = old.outline.text.slice(old.item.code.end, old.item.end);
  const after = next.outline.text.slice(next.item.end - closing.length, next.item.end);
  if (next.item.end === next.item.code.end && after !== closing && !dropsComments(intent)) {
    edits.push(insertion(next.item.end, closing));
  }
  return edits.filter(({ start, end, text }) => end > start || text !== "");
}

const dropsComments = (intent: Intent): boolean =>
  intent.changesDocs && intent.takesOut("comment comments docstring docstrings");

/** Whether new documentation would change the examples in the old, which are tests. */
function changesDocTests(old: string, next: string): boolean {
  const squeezed = next.replace(/\s+/g, " ");
  return (old.match(DOC_TEST) ?? []).some((test) => !squeezed.includes(test.replace(/\s+/g, " ").trim()));
}

function keepLeads(old: Version, next: Version, intent: Intent): Edit[] {
  const textOf = ({ outline }: Version, lead: Span): string => slice(outline.text, lead);
  const withGap = ({ outline }: Version, lead: Span): Span => ({
    start: lead.start,
    end: skipSpace(outline.text, lead.end),
  });
  const comments = (version: Version): Lead[] => version.item.leads.filter(({ kind }) => kind === "comment");
  const joined = (version: Version): string =>
    comments(version).map((lead) => textOf(version, lead)).join("\n");
  const [oldDocs, newDocs] = [joined(old), joined(next)];
  // "// Updated function" must not take the place of the documentation.
  const isDocumentation = intent.changesDocs || /^(\/\*\*|\/\/\/)/.test(newDocs) ||
    newDocs.startsWith(`// ${next.item.name} `) || newDocs.includes(oldDocs.split("\n", 1)[0]!);
  const takesNewDocs = newDocs !== "" && isDocumentation &&
    !(old.outline.language.testsInComments && changesDocTests(oldDocs, newDocs));
  const dropped = comments(next).filter((lead) =>
    !takesNewDocs || (isElision(textOf(next, lead)) && !oldDocs.includes(textOf(next, lead)))
  );
  const edits: Edit[] = dropped.map((lead) => ({ ...withGap(next, lead), text: "" }));

  const nameOf = (text: string): string => /[\w.:]+/.exec(text)?.[0] ?? text;
  const unmatched = next.item.leads.filter(({ kind }) => kind === "decorator");
  const twins = new Map<Lead, Lead>();
  for (const key of [(text: string) => text, nameOf]) {
    for (const lead of old.item.leads.filter((lead) => lead.kind === "decorator" && !twins.has(lead))) {
      const index = unmatched.findIndex((other) => key(textOf(next, other)) === key(textOf(old, lead)));
      if (index >= 0) twins.set(lead, unmatched.splice(index, 1)[0]!);
    }
  }
  const afterDocs = next.item.leads.find(({ kind }) => kind === "decorator")?.start ?? next.item.code.start;
  let at = takesNewDocs ? afterDocs : next.item.start;
  for (const lead of old.item.leads) {
    const [text, twin] = [textOf(old, lead), twins.get(lead)];
    if (twin) at = withGap(next, twin).end;
    const stays = lead.kind === "decorator"
      ? !twin && !intent.releases(nameOf(text).split(/[.:]/).at(-1)!) &&
        !intent.takesOut("decorators annotations attributes")
      : DIRECTIVE.test(text)
      ? !(takesNewDocs && newDocs.includes(text))
      : !takesNewDocs && !dropsComments(intent);
    if (stays) edits.push(insertion(at, textOf(old, withGap(old, lead))));
  }
  return edits;
}

function keepDocstring(old: Version, next: Version, intent: Intent): Edit[] {
  const [docstring, body] = [old.item.docstring, next.item.body];
  if (!docstring || !body || dropsComments(intent)) return [];
  const text = slice(old.outline.text, docstring);
  const own = next.item.docstring;
  if (own) {
    const given = slice(next.outline.text, own);
    const loses = changesDocTests(text, given) || (!intent.changesDocs && rewordsDocstring(text, given));
    return loses ? [{ ...own, text }] : [];
  }
  const source = next.outline.text;
  const first = skipSpace(source, body.start + /^([ \t]*#.*)?/.exec(slice(source, body))![0].length);
  const indent = indentBefore(source, first);
  if (indent === undefined) return [insertion(first, `${text}; `)];
  const moved = indentOfItem(old.outline, old.item) +
    indent.slice(indentOfItem(next.outline, next.item).length);
  const gap = /^[ \t]*\n[ \t]*\n/.test(old.outline.text.slice(docstring.end, docstring.end + 200))
    ? "\n\n"
    : "\n";
  return [insertion(first, text + gap + moved)];
}

/** `moved`, with the lines that stood left of their definition, such as `#if` or a label, back where they were. */
export function keepOutdented(old: string, moved: string, indent: string): string {
  const had = new Set(old.split("\n").slice(1));
  return moved.replace(/(?<=\n).+/g, (line) => {
    const own = line.slice(indent.length);
    return line.startsWith(indent) && !own.startsWith(indent) && had.has(own) && !had.has(line) ? own : line;
  });
}
