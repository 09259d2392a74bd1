/** A stretch of a string, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Puts `text` in the place of a span. */
export interface Edit extends Span {
  text: string;
}

export const insertion = (at: number, text: string): Edit => ({ start: at, end: at, text });

export const slice = (text: string, span: Span): string => text.slice(span.start, span.end);

export const encloses = (outer: Span, inner: Span): boolean =>
  outer.start <= inner.start && inner.end <= outer.end;

/** Insertions at one place keep their order. Of an edit that overlaps an earlier one, the rest is done. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let [result, at] = ["", 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(at, Math.max(at, edit.start)) + edit.text;
    at = Math.max(at, edit.end);
  }
  return result + text.slice(at);
}

export const lineStart = (text: string, at: number): number =>
  at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;

export function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

/** The blanks before `at`, or undefined when something else stands before it on its line. */
export function indentBefore(text: string, at: number): string | undefined {
  let start = at;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return start === 0 || text[start - 1] === "\n" ? text.slice(start, at) : undefined;
}

export const indentOf = (line: string): string => /^[ \t]*/.exec(line)![0];

export const countNewlines = (text: string): number => text.split("\n").length - 1;

/** The first place from `at` on that holds no white space. */
export function skipSpace(text: string, at: number): number {
  while (at < text.length && /\s/.test(text[at]!)) at++;
  return at;
}

/** Where the white space that ends at `at` begins. */
export function skipSpaceBack(text: string, at: number): number {
  while (at > 0 && /\s/.test(text[at - 1]!)) at--;
  return at;
}

/** Takes a span out, together with the white space on one side, so that the wider gap remains. */
export function removal(text: string, span: Span): Edit {
  const [before, after] = [skipSpaceBack(text, span.start), skipSpace(text, span.end)];
  const gapBefore = countNewlines(text.slice(before, span.start));
  const gapAfter = countNewlines(text.slice(span.end, after));
  const opensBlock = before === 0 || /[{(:]/.test(text[before - 1]!);
  const followedBySibling = after < text.length &&
    indentBefore(text, after) === indentBefore(text, span.start);
  return followedBySibling && (opensBlock || gapBefore > gapAfter)
    ? { start: span.start, end: after, text: "" }
    : { start: before, end: span.end, text: "" };
}

/** `text` without the blank lines at its start and the white space at its end. */
export const trimLines = (text: string): string => text.slice(lineStart(text, skipSpace(text, 0))).trimEnd();

export const withoutSpace = (text: string): string => text.replace(/\s+/g, "");

/** Spaces in the place of `text`, which keep its length and its line breaks. */
export const blanked = (text: string): string => text.replace(/[^\n]/g, " ");

export const wordsOf = (text: string): Set<string> => new Set(text.match(/[\p{L}_][\p{L}\p{N}_]*/gu));

/** The lines of a text, trimmed, to tell whether another text repeats one. */
export const knownLines = (text: string): Set<string> => new Set(text.split("\n").map((line) => line.trim()));

/** The first index whose entry is past some point, in a list that is sorted by that. */
export function firstPast<T>(list: readonly T[], isPast: (entry: T) => boolean): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(list[middle]!)) high = middle;
    else low = middle + 1;
  }
  return low;
}
