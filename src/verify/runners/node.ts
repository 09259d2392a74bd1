import { ASSERT_STYLE, type Authoring, npmCommand } from "./authoring.ts";
import {
  captures,
  countOf,
  endingIn,
  firstText,
  FIX,
  framesIn,
  passes,
  type Runner,
  sections,
  sumOfMatches,
  type TestOutcome,
  withoutNoise,
} from "./runner.ts";

/** Node counts a file as one test when it reports none of its own: a plain script, a crash or an early exit. */
const FILE_FAILED = /^(?:not ok \d+ -|✖) \S+\.[cm]?[jt]sx?(?: \(.*\))?$/gm;
const TAP_NOISE =
  /^\s*(?:---|(?:duration_ms|type|location|failureType|exitCode|signal|code|operator): .*|stack: \|-|error: (?:\|-|'test failed'))$/;
const SPEC_NOISE = /^\s*(?:(?:generatedMessage|code|operator|diff): .*|'test failed'|\})$/;

const tapReports = (lines: readonly string[]): string[][] =>
  sections(lines, /^\s*not ok \d+ - (?!.*# TODO)/, /^\s*\.\.\.$/)
    .filter((failure) => !failure.some((line) => line.includes("'subtestsFailed'")));

function tapFailures(lines: readonly string[]): string[][] {
  const failures = tapReports(lines);
  const crashed = failures.flat().some((line) => /^\s*exitCode: /.test(line));
  const comments = lines.filter((line) => /^# (?!Subtest: |\w+ [\d.]+$)/.test(line));
  const printed = crashed ? [comments.map((line) => line.slice(2))] : [];
  return [...printed, ...failures.map((failure) => withoutNoise(failure, TAP_NOISE))];
}

function specFailures(lines: readonly string[]): string[][] {
  const recap = lines.findIndex((line) => line.startsWith("✖ failing tests:"));
  if (recap < 0) return [];
  const failures = sections(lines.slice(recap + 1), /^✖ /, /^test at /);
  const crashed = failures.some((failure) => failure.some((line) => line.trim() === "'test failed'"));
  const printed = crashed ? [withoutNoise(lines.slice(0, recap), /^\s*[✔✖▶ℹ﹣]/)] : [];
  return [...printed, ...failures.map((failure) => withoutNoise(failure, SPEC_NOISE))];
}

/** A file that crashed has its error in what it printed, where the tests' own output is too. */
function nodeOutcomes(lines: readonly string[]): TestOutcome[] {
  if (!lines.some((line) => /^[#ℹ] duration_ms /.test(line))) return [];
  const recap = lines.slice(lines.indexOf("✖ failing tests:") + 1 || lines.length);
  const failures = [
    ...tapReports(lines).map(([title, ...body]) => {
      const at = body.findIndex((line) => /^\s*error: /.test(line));
      const error = body[body[at]?.endsWith("|-") ? at + 1 : at]?.replace(/^\s*(?:error: )?/, "") ?? "";
      return { name: title!.replace(/^.*? - /, ""), error, body };
    }),
    ...sections(recap, /^✖ /, /^test at /).map(([title, ...body]) => (
      { name: title!.replace(/^✖ | \([\d.]+ms\)$/g, ""), error: firstText(body), body }
    )),
  ];
  const [crash = ""] = captures(lines, /^(?:# )?(\w*Error\b.*)/);
  return [
    ...failures.map(({ name, error, body }) => ({
      name,
      error: error === "'test failed'" ? crash : [error, ...captures(body, /^\s*(actual: .*?),?$/)].join(" "),
    })),
    ...passes(lines, /^\s*ok \d+ - (?!.*# (?:SKIP|TODO))(.*)/),
    ...passes(lines, /^\s*✔ (.*) \([\d.]+ms\)$/),
  ];
}

const authoring: Authoring = {
  ...ASSERT_STYLE,
  infer: async (clues) =>
    await npmCommand(clues, / --test\b/) ??
      (/["']node:test["']/.test(clues.neighbour?.text ?? "") ? "node --test" : undefined),
  place: ({ name, ext }) => `test/${name}.test${ext}`,
  imports: ['import assert from "node:assert/strict";', 'import { describe, it, test } from "node:test";'],
  opener: "test",
};

export const node: Runner = {
  command: /\b(?:node|tsx)\b.* --test\b/,
  only: (command, names, quote) =>
    command.replace(/ --test(?= |$)/, (flag) => `${flag} ${quote(`--test-name-pattern=${endingIn(names)}`)}`),
  frames: (failure) => framesIn(failure, /(?<![^\s('"])([^\s('"]+\.[cm]?[jt]sx?):(\d+):\d+/),
  tally(output) {
    if (!/^[#ℹ] duration_ms /m.test(output)) return undefined;
    const crashedFiles = countOf(output.split("✖ failing tests:")[0]!, FILE_FAILED);
    return {
      passed: sumOfMatches(output, /^[#ℹ] pass (\d+)$/gm),
      failed: Math.max(0, sumOfMatches(output, /^[#ℹ] (?:fail|cancelled) (\d+)$/gm) - crashedFiles),
      skipped: sumOfMatches(output, /^[#ℹ] (?:skipped|todo) (\d+)$/gm),
    };
  },
  outcomes: nodeOutcomes,
  failures: (lines) => [...tapFailures(lines), ...specFailures(lines)],
  cannotStart: [
    { pattern: /^(?:Could not find|Error: Cannot find module) ['"](.+?)['"]/, fix: FIX.path },
    { pattern: /^\S*node: bad option/, fix: FIX.flag },
  ],
  failedCheck: /^AssertionError \[ERR_ASSERTION\][^]{0,5000}^Node\.js v\d|^Assertion failed\b/m,
  neverLoaded: /SyntaxError|Cannot find module/,
  filterFlag: / --test-name-pattern$/,
  otherPathFlag: /^(?:--import|--require|-r)$/,
  dependencies: /(?:^|\/)node_modules\//,
  skip: /\b(?:t|it|test|describe|ctx|context)\.[sS]kip/,
  libraryFrame: /node_modules|\bnode:[\w/]+:\d|\(<anonymous>\)/,
  noise: /^Node\.js v\d/,
  varying: [[/^\(node:\d+\)/, "(node)"]],
  authoring,
};
