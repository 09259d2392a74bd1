/** One function to write or mend. Its file is `before`, then `broken` or `right`, then `after`. */
export interface Task {
  id: string;
  path: string;
  symbol: string;
  goal: string;
  before: string;
  broken: string;
  right: string;
  after: string;
  test: string;
  holdout?: string;
  /** Held-back tests that no way is told of. An answer that passes `test` and fails these is a wrong pass. */
  suite?: string;
  /** The library's own definitions that `right` uses. A field starts with a dot. */
  uses?: string[];
  /** The test file that may be shown, and the one test in it that is most to the point. */
  shown: { path: string; text: string; excerpt: string };
  /** A folder that the repository starts as, and files to add to it. */
  template?: string;
  files?: Record<string, string>;
}

export const fileWith = ({ before, after }: Task, definition: string): string => before + definition + after;

/**
 * Splits `text` around the first block whose line starts with `opening`. It goes by indentation, so that the
 * tasks do not rest on the parser that they measure.
 */
export function cutBlock(text: string, opening: string): [before: string, block: string, after: string] {
  const lines = text.split(/(?<=\n)/);
  const first = lines.findIndex((line) => line.trimStart().startsWith(opening));
  if (first < 0) throw new Error(`No line starts with ${JSON.stringify(opening)}`);
  const depth = (line: string): number => line.trim() ? line.search(/\S/) : Infinity;
  let end = first + 1;
  while (end < lines.length && depth(lines[end]!) > depth(lines[first]!)) end++;
  if (/^\s*[})]/.test(lines[end] ?? "")) end++;
  while (!lines[end - 1]!.trim()) end--;
  return [lines.slice(0, first).join(""), lines.slice(first, end).join(""), lines.slice(end).join("")];
}
