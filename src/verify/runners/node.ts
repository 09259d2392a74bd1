import { countOf, FIX, type Runner, sections, sumOfMatches, withoutNoise } from "./runner.ts";

/** Node counts a file as one test when it reports none of its own: a plain script, a crash or an early exit. */
const FILE_PASSED = /^(?:ok \d+ -|✔) \S+\.[cm]?[jt]sx?(?: \(.*\))?$/m;
const FILE_FAILED = /^(?:not ok \d+ -|✖) \S+\.[cm]?[jt]sx?(?: \(.*\))?$/gm;
const TAP_NOISE =
  /^\s*(?:---|(?:duration_ms|type|location|failureType|exitCode|signal|code|operator): .*|stack: \|-|error: (?:\|-|'test failed'))$/;
const SPEC_NOISE = /^\s*(?:(?:generatedMessage|code|operator|diff): .*|'test failed'|\})$/;

function tapFailures(lines: readonly string[]): string[][] {
  const failures = sections(lines, /^\s*not ok \d+ - (?!.*# TODO)/, /^\s*\.\.\.$/)
    .filter((failure) => !failure.some((line) => line.includes("'subtestsFailed'")));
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

export const node: Runner = {
  command: /\b(?:node|tsx)\b.* --test\b/,
  tally(output) {
    if (!/^[#ℹ] duration_ms /m.test(output)) return undefined;
    const crashedFiles = countOf(output.split("✖ failing tests:")[0]!, FILE_FAILED);
    return {
      passed: sumOfMatches(output, /^[#ℹ] pass (\d+)$/gm),
      failed: Math.max(0, sumOfMatches(output, /^[#ℹ] (?:fail|cancelled) (\d+)$/gm) - crashedFiles),
      skipped: sumOfMatches(output, /^[#ℹ] (?:skipped|todo) (\d+)$/gm),
    };
  },
  failures: (lines) => [...tapFailures(lines), ...specFailures(lines)],
  // The spec reporter gives no exit code: a file that passed without a test now fails without an assertion.
  endedByExit: (passing, probed) =>
    FILE_PASSED.test(passing) ? !/AssertionError|ERR_ASSERTION|Command failed/.test(probed) : undefined,
  cannotStart: [
    { pattern: /^(?:Could not find|Error: Cannot find module) ['"](.+?)['"]/, fix: FIX.path },
    { pattern: /^\S*node: bad option/, fix: FIX.flag },
  ],
  neverLoaded: /SyntaxError|Cannot find module/,
  filterFlag: / --test-name-pattern$/,
  otherPathFlag: /^(?:--import|--require|-r)$/,
  dependencies: /(?:^|\/)node_modules\//,
  skip: /\b(?:t|it|test|describe|ctx|context)\.[sS]kip/,
  libraryFrame: /node_modules|\bnode:[\w/]+:\d|\(<anonymous>\)/,
  noise: /^Node\.js v\d/,
  varying: [[/^\(node:\d+\)/, "(node)"]],
};
