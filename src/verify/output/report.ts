import { clip, estimateTokens, plural } from "../../core/text.ts";
import { anyRunner, RUNNERS, testSummaries } from "../runners/registry.ts";
import type { Tally, TestOutcome } from "../runners/runner.ts";
import { plainLines, steady } from "./steady.ts";

export const MAX_EXCERPT_TOKENS = 450;
const MAX_FAILURE_TOKENS = 220;
const MAX_LINE_CHARS = 240;
const TROUBLE = /error|fail|panic|exception|assert|expected|fatal|not ok|undefined|cannot|not found|[✖✕✗×]/i;

/** One command's output, understood. */
export interface CommandReport {
  /** The whole output as plain text. */
  text: string;
  /** Undefined when no known runner gave a closing summary. */
  tally: Tally | undefined;
  /** The tests that a known runner names. Some name only those that fail. */
  outcomes: TestOutcome[];
  cutShort: boolean;
  /** The output was too long to keep whole, so its counts are too low. */
  partial: boolean;
  /** The failures alone, the same on every run that fails in the same way. */
  excerpt: string;
}

/** Whether an excerpt had no room for all the failures. */
export const leavesOutFailures = (excerpt: string): boolean => /^… and \d+ more failures?$/m.test(excerpt);

export const failingTests = ({ outcomes }: CommandReport): TestOutcome[] =>
  outcomes.filter(({ error }) => error !== undefined);

export const ranCount = (tally: Tally | undefined): number => tally ? tally.passed + tally.failed : 0;

/** Whether the command is one call of a known runner, whose output nothing hides or reshapes. */
export const isBareRunner = (command: string): boolean =>
  !/[|>;]/.test(command) && anyRunner("command", command);

/** Keeps lines from both ends: some tools give the cause first, and others last. */
export function linesWithin(lines: readonly string[], maxTokens: number): string[] {
  const head: string[] = [];
  const tail: string[] = [];
  for (let left = maxTokens; head.length + tail.length < lines.length;) {
    const fromHead = head.length <= tail.length;
    const line = clip(lines[fromHead ? head.length : lines.length - 1 - tail.length]!, MAX_LINE_CHARS);
    left -= estimateTokens(line) + 1;
    if (left < 0 && head.length > 0) return [...head, "…", ...tail];
    if (fromHead) head.push(line);
    else tail.unshift(line);
  }
  return [...head, ...tail];
}

const isTrouble = (line: string): boolean => TROUBLE.test(line) && !/^\s*(?:ok\b|PASS|[✔✓])/.test(line);

/** The lines that tell of trouble, or all of them if none does. */
export function troubledLines(text: string): string[] {
  const lines = steady(text.split("\n"));
  return lines.some(isTrouble) ? lines.filter(isTrouble) : lines;
}

/** For a tool that lex does not know: everything if it is short, else what surrounds each sign of trouble. */
function troubleIn(lines: readonly string[]): string[] {
  const all = steady(lines).filter((line, index, kept) => line !== kept[index - 1]);
  if (all.length <= 25) return all;
  const marked = all.map(isTrouble);
  return all.filter((_, index) =>
    index >= all.length - 3 || marked.slice(Math.max(0, index - 4), index + 3).includes(true)
  );
}

/** The report of each failure that a known tool prints. */
export function failuresIn(text: string): string[] {
  const lines = text.split("\n");
  const found = RUNNERS.flatMap((runner) => runner.failures?.(lines) ?? []).map((failure) =>
    steady(failure).join("\n")
  );
  return [...new Set(found)].filter(Boolean);
}

/** As many of the failures as the model has room for. */
export function excerptOf(failures: readonly string[]): string {
  const shown: string[] = [];
  let left = MAX_EXCERPT_TOKENS;
  for (const failure of failures) {
    const text = linesWithin(failure.split("\n"), failures.length > 1 ? MAX_FAILURE_TOKENS : left).join("\n");
    left -= estimateTokens(text);
    if (left < 0 && shown.length > 0) break;
    shown.push(text);
  }
  const rest = failures.length - shown.length;
  return [...shown, ...rest > 0 ? [`… and ${plural(rest, "more failure")}`] : []].join("\n");
}

/** A script such as `npm test` may start several runners, so each reads the whole output. */
export function readReport(output: string, root: string): CommandReport {
  const lines = plainLines(output, root);
  const text = lines.join("\n");
  const partial = /^\[… \d+ characters left out …\]$/m.test(text);
  const tallies = testSummaries(text);
  const sum = (key: keyof Tally): number => tallies.reduce((total, tally) => total + tally[key], 0);
  return {
    text,
    tally: tallies.length > 0
      ? { passed: sum("passed"), failed: sum("failed"), skipped: sum("skipped") }
      : undefined,
    outcomes: RUNNERS.flatMap((runner) => runner.outcomes?.(lines) ?? []),
    partial,
    cutShort: RUNNERS.some((runner) => runner.cutShort?.(text)),
    excerpt: excerptOf(failuresIn(text)) || linesWithin(troubleIn(lines), MAX_EXCERPT_TOKENS).join("\n"),
  };
}
