import type { Authoring } from "./authoring.ts";
import type { Linter } from "../findings/finding.ts";

/** What a runner says that it did, summed over its packages. */
export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

/** One test, or a file or package of them that did not load. */
export interface TestOutcome {
  /** As the runner prints it, with its file or package where it gives one. Two tests may share a name. */
  name: string;
  /** The first line of its error, which may be empty. Undefined when it passed. */
  error?: string;
}

/** A line of a traceback, with its path as the tool spells it. */
export interface Frame {
  path: string;
  line: number;
}

/** A line which shows that a command failed before it reached any test. */
export interface Sign {
  /** Its first group, if it has one, is the thing that is missing; the command must name that. */
  pattern: RegExp;
  fix: string;
  /** A file that could cure it, if the packet may change that file. */
  curedBy?: RegExp;
  /** For a fault that is reported as a failing test. It then overrules the other signs, and needs no naming. */
  when?(output: string): boolean;
}

/**
 * All that lex knows of one tool. A script may start any tool, so every member is tried on every command and output.
 * Output arrives without colours, and with paths spelled from the root. No pattern may have the `g` flag.
 */
export interface Runner {
  /** A command that starts the tool, so that its summary must follow. */
  command?: RegExp;
  /** A command that checks or builds code, and reaches no test. */
  checker?: RegExp;
  /** How to read its findings and start its fixer, for `lex fix`. */
  linter?: Linter;
  /** The folder whose programs its scripts start by name. */
  programs?: string;
  prepare?(command: string): string;
  /** The command, made to run the tests that `outcomes` gave these names, and few others. `quote` makes shell words. */
  only?(command: string, names: readonly string[], quote: (...words: string[]) => string): string;
  /** The command line behind a script or a rule. `words` has no flags, and `read` gives "" for a missing file. */
  script?(words: [string, ...string[]], read: (path: string) => Promise<string>): Promise<string | undefined>;
  /** For a command that starts a script: what comes before more arguments for that script. */
  beforeArguments?(command: string): string | undefined;
  /** How `lex cover` writes tests for it. */
  authoring?: Authoring;

  /** A command up to a flag whose value is part of a test's name or mark. */
  filterFlag?: RegExp;
  /** Flags whose value is a path that selects no test, the folder to run in, or a folder that is all tests. */
  otherPathFlag?: RegExp;
  cwdFlag?: RegExp;
  suiteFlag?: RegExp;
  /** A command whose arguments pick the tests that have them anywhere in their path. */
  matchesPaths?: RegExp;
  /** The other paths that an argument may stand for. The first tool that answers decides. */
  spellings?(word: string, previous: string): string[] | undefined;

  /** The name of a file that decides which tests run, or how. */
  configuration?: RegExp;
  /** The path of a script that starts the whole suite, and holds no test itself. */
  launcher?: RegExp;
  /** A path among installed packages. */
  dependencies?: RegExp;
  /** Code that skips a test. */
  skip?: RegExp;

  /** Undefined when the output holds no closing summary of this tool's. */
  tally?(output: string): Tally | undefined;
  /** Each test that failed, and each that passed if the tool names those. */
  outcomes?(lines: readonly string[]): TestOutcome[];
  /** The lines of each failure. */
  failures?(lines: readonly string[]): string[][];
  /** The traceback in one failure's lines, from the error outwards. */
  frames?(failure: readonly string[]): Frame[];
  /** Whether the tool began, and was ended before it finished. */
  cutShort?(output: string): boolean;
  /** How many suites it passed although they never finished. Only a rise counts against a change. */
  unfinished?(command: string, output: string): number;
  cannotStart?: Sign[];
  foundNothing?: RegExp;
  /** A check failed, although no test is named for it. */
  failedCheck?: RegExp;
  neverLoaded?: RegExp;
  downloading?: RegExp;
  /** In a command and its output: it stopped at a failure, or used an earlier run's work. */
  savedTime?: RegExp;
  /** Its output when a failure has kept other tests from running, and the command with which they run all the same. */
  stoppedEarly?: RegExp;
  pastFailures?(command: string): string;
  /** It stored what the code gave as the value to expect. */
  wroteSnapshot?: RegExp;

  /** What it puts before each line of another program's output. */
  linePrefix?: RegExp;
  /** A stack frame with its source indented below it. */
  quotingFrame?: RegExp;
  libraryFrame?: RegExp;
  /** A line that says nothing about a failure. */
  noise?: RegExp;
  /** What differs between two runs, and what to put in its place. */
  varying?: [RegExp, string][];
}

export const FIX = {
  install: "Install it, or give its path in the command.",
  path: "Correct the path: commands run in the repository's root, or in `cwd`.",
  flag: "Correct the flag, or install the plugin that adds it.",
  toolchain: "Install that toolchain, or choose one that is installed.",
  script: "Name a script that the project has, or set `cwd`.",
  cwd: "Set `cwd` to the project's folder.",
};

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

/** The first group of each line that matches. */
export const captures = (lines: readonly string[], pattern: RegExp): string[] =>
  lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);

export const passes = (lines: readonly string[], pattern: RegExp): TestOutcome[] =>
  captures(lines, pattern).map((name) => ({ name }));

/** The first line of a message, with the next if it only leads up to that. */
export function firstText(lines: readonly string[]): string {
  const [first = "", next = ""] = lines.filter(Boolean).map((line) => line.trim());
  return first.endsWith(":") ? `${first} ${next}` : first;
}

export const withoutNoise = (lines: readonly string[], noise: RegExp): string[] =>
  lines.filter((line) => !noise.test(line));

/** For a tool that runs tests side by side, and reports them in the order that they finish. */
export const byTitle = (a: string[], b: string[]): number => a[0]! < b[0]! ? -1 : 1;

/** Of a code frame, the line that the caret points at. */
export const pointedAt = (lines: readonly string[]): string[] =>
  lines.filter((line, index) =>
    !/^\s*>?\s*\d*\s?\|/.test(line) || (/\d\s?\|/.test(line) && /^\s*\|\s*\^/.test(lines[index + 1] ?? ""))
  );

/** The pattern's groups are the path and the line. */
export const framesIn = (lines: readonly string[], pattern: RegExp): Frame[] =>
  lines.flatMap((text) => {
    const [, path, line] = pattern.exec(text) ?? [];
    return path ? [{ path, line: Number(line) }] : [];
  });

/** A regular expression, in any language's dialect, for a title that ends in any of these. */
export const endingIn = (titles: readonly string[]): string =>
  `(${[...new Set(titles)].map((title) => title.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})$`;
