/** What a runner says that it did, summed over its packages. */
export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

/** How to read one tool's output, which arrives without colours and with paths spelled from the root. */
export interface Runner {
  /** Matches a command that starts the tool itself. */
  command: RegExp;
  /** Undefined when the output holds no closing summary of this tool's. */
  tally(output: string): Tally | undefined;
  /** Whether the output shows that the tool began and was ended before it finished. */
  cutShort?(output: string): boolean;
  /** The lines of each failure. */
  failures(lines: readonly string[]): string[][];
}

export const countOf = (text: string, pattern: RegExp): number => [...text.matchAll(pattern)].length;

/** The sum of the numbers that the pattern's first group captures. */
export const sumOfMatches = (text: string, pattern: RegExp): number =>
  [...text.matchAll(pattern)].reduce((sum, match) => sum + Number(match[1]), 0);

/** Reads every summary line of the form "2 failed, 1 passed, 1 skipped". */
export function tallyOfSummaries(output: string, summary: RegExp): Tally | undefined {
  const text = output.match(summary)?.join("\n");
  return text === undefined ? undefined : {
    passed: sumOfMatches(text, /(\d+) x?passed/g),
    failed: sumOfMatches(text, /(\d+) failed/g),
    skipped: sumOfMatches(text, /(\d+) (?:skipped|ignored|todo|xfailed)/g),
  };
}

/** The runs of lines that begin at `start`, and stop before the next one or before `end`. */
export function sections(lines: readonly string[], start: RegExp, end: RegExp): string[][] {
  const found: string[][] = [];
  let current: string[] | undefined;
  for (const line of lines) {
    if (start.test(line)) found.push(current = [line]);
    else if (end.test(line)) current = undefined;
    else current?.push(line);
  }
  return found;
}

export const withoutNoise = (lines: readonly string[], noise: RegExp): string[] =>
  lines.filter((line) => !noise.test(line));
