import { slice, type Span } from "../../text/spans.ts";
import type { ToolFinding } from "../../verify/findings/finding.ts";
import type { Site } from "../sites/site.ts";
import type { WovenFile } from "../sites/weave.ts";

export interface FindingSite extends Site {
  finding: ToolFinding;
  /** The import that would mend it. */
  wanted?: string;
}

/** Where a finding is in its file. With only a column to go by, it is the word there. */
export function spanOfFinding(finding: ToolFinding, file: WovenFile): Span | undefined {
  const { line, column, marked, endLine, endColumn } = finding;
  const text = file.lines[line - 1]?.text;
  if (text === undefined) return undefined;
  const offset = (line: number, column: number): number =>
    Math.min(file.startOf(line - 1) + column - 1, file.startOf(line) - 1);
  const quoted = marked ?? (column ? undefined : finding.missingName);
  const places = quoted ? [...text.matchAll(new RegExp(RegExp.escape(quoted), "g"))] : [];
  const away = ({ index }: RegExpExecArray): number => Math.abs(index + 1 - (column ?? 1));
  const [nearest] = places.sort((a, b) => away(a) - away(b));
  if (nearest) {
    const start = offset(line, nearest.index + 1);
    return { start, end: start + quoted!.length };
  }
  if (!column) return undefined;
  const start = offset(line, column);
  const end = endColumn ? offset(endLine ?? line, endColumn) : start;
  if (end > start) return { start, end };
  const word = /^(?:[\p{L}\p{N}_$]+|\S)/u.exec(text.slice(column - 1));
  return word ? { start, end: start + word[0].length } : undefined;
}

/** What leads from a name to an element, or to the result of a call that is used further. */
const ACCESS = /^(?:\??\.[\w$]+)*(?:\[[^[\]\n]*\]|\([^()\n]*\)(?=[.[]))/;

/** The code that a finding points at. A type error with only a column is about `items[0]`, and not about `items`. */
export function markedCode(
  { isAboutTypes, marked, endColumn }: ToolFinding,
  text: string,
  span: Span,
): string {
  const isGuessed = isAboutTypes && !marked && !endColumn;
  return slice(text, span) + (isGuessed ? ACCESS.exec(text.slice(span.end))?.[0] ?? "" : "");
}
