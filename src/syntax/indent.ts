import type { Outline } from "./outline.ts";
import {
  applyEdits,
  type Edit,
  firstPast,
  indentOf,
  lineStart,
  skipSpaceBack,
  type Span,
} from "../text/spans.ts";

/** The indentation of each line of code that starts inside `span`. Lines within strings are not code. */
function indentsIn({ text, strings }: Outline, span: Span): Edit[] {
  const indents: Edit[] = [];
  const end = Math.min(span.end, text.length);
  let next = firstPast(strings, (string) => string.end > span.start);
  for (const match of text.slice(span.start, span.end).matchAll(/(?<=\n)[ \t]*(?![ \t\n])/g)) {
    const start = span.start + match.index;
    while (next < strings.length && strings[next]!.end <= start) next++;
    const inString = next < strings.length && strings[next]!.start < start;
    if (!inString && start < end) indents.push({ start, end: start + match[0].length, text: match[0] });
  }
  return indents;
}

/** The text of `span`, after `edits`, with the lines below its first moved from one depth to another. */
export function shifted(outline: Outline, span: Span, from: string, to: string, edits: Edit[] = []): string {
  const moves = from === to ? [] : indentsIn(outline, span)
    .filter((indent) => indent.text.startsWith(from))
    .filter((indent) => !edits.some(({ start, end }) => start < indent.start && indent.start <= end))
    .map((indent) => ({ ...indent, text: to + indent.text.slice(from.length) }));
  const local = [...moves, ...edits].map(({ start, end, text }) => ({
    start: start - span.start,
    end: end - span.start,
    text,
  }));
  return applyEdits(outline.text.slice(span.start, span.end), local);
}

/** One level of indentation as the text has it, or undefined when no block in it is indented. */
export function indentUnit(outline: Outline, span: Span = { start: 0, end: 100_000 }): string | undefined {
  const steps = new Map<string, number>();
  const continues = outline.language.block === "indent" ? /[^:]/ : /[,([\\=+|&]/;
  let previous = indentOf(outline.text.slice(lineStart(outline.text, span.start)));
  for (const { text, start, end } of indentsIn(outline, span)) {
    if (outline.text[end] === "*") continue;
    const opensBlock = !continues.test(outline.text[skipSpaceBack(outline.text, start) - 1] ?? "");
    const step = opensBlock && text.startsWith(previous) ? text.slice(previous.length) : "";
    if (/^(\t| {2,8})$/.test(step)) steps.set(step, (steps.get(step) ?? 0) + 1);
    previous = text;
  }
  return [...steps].sort((a, b) => b[1] - a[1] || a[0].length - b[0].length)[0]?.[0];
}

/** The text of `outline`, indented by `unit`. Spaces that align rather than indent are kept. */
export function withIndentUnit(outline: Outline, unit: string | undefined): string {
  const own = indentUnit(outline);
  if (!unit || !own || own === unit) return outline.text;
  const first = indentOf(outline.text);
  const indents = [
    { start: 0, end: first.length, text: first },
    ...indentsIn(outline, { start: 0, end: outline.text.length }),
  ];
  const levels = new RegExp(`^(?:${own})*`);
  const rest = (indent: string): string => indent.replace(levels, "");
  // From spaces to fewer spaces, half a level could become a whole one.
  if (unit !== "\t" && indents.some(({ text }) => rest(text).length >= unit.length)) return outline.text;
  const converted = (indent: string): string => indent.replace(levels, (all) => all.replaceAll(own, unit));
  return applyEdits(outline.text, indents.map((indent) => ({ ...indent, text: converted(indent.text) })));
}

/** Whether `lines`, moved by one margin, stand where `text` has them, and the new ones at depths that it uses. */
export function isIndentedAs(text: string, lines: string[]): boolean {
  const own = new Set(text.split("\n"));
  const [depths, byContent] = [new Set([...own].map(indentOf)), Map.groupBy(own, (line) => line.trim())];
  const worded = lines.filter((line) => /\w/.test(line));
  const deep = worded.find((line) =>
    byContent.has(line.trim()) && indentOf(line).length > indentOf(lines[0]!).length
  );
  const fits = (margin: string, line: string): boolean =>
    byContent.has(line.trim())
      ? own.has(margin + line) || (indentOf(line) === "" && own.has(line))
      : depths.has(margin + indentOf(line));
  return !!deep &&
    byContent.get(deep.trim())!.some((old) =>
      old.endsWith(deep) && worded.every((line) => fits(old.slice(0, -deep.length), line))
    );
}

/** The whole text, moved so that its first line stands at `indent`. */
export function movedTo(outline: Outline, indent: string): string {
  const from = indentOf(outline.text);
  return indent + shifted(outline, { start: from.length, end: outline.text.length }, from, indent);
}
