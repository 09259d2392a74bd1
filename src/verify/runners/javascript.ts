import { countOf, type Runner, sections, sumOfMatches, tallyOfSummaries, withoutNoise } from "./runner.ts";

const NO_TESTS = { passed: 0, failed: 0, skipped: 0 };

/** Node counts a file as one test when it reports none of its own: a plain script, a crash or an early exit. */
export const NODE_FILE_PASSED = /^(?:ok \d+ -|✔) \S+\.[cm]?[jt]sx?(?: \(.*\))?$/m;
const NODE_FILE_FAILED = /^(?:not ok \d+ -|✖) \S+\.[cm]?[jt]sx?(?: \(.*\))?$/gm;
const TAP_NOISE =
  /^\s*(?:---|(?:duration_ms|type|location|failureType|exitCode|signal|code|operator): .*|stack: \|-|error: (?:\|-|'test failed'))$/;
const SPEC_NOISE = /^\s*(?:(?:generatedMessage|code|operator|diff): .*|'test failed'|\})$/;

function tapFailures(lines: readonly string[]): string[][] {
  const failures = sections(lines, /^\s*not ok \d+ - (?!.*# TODO)/, /^\s*\.\.\.$/)
    .filter((failure) => !failure.some((line) => line.includes("'subtestsFailed'")));
  if (!failures.some((failure) => failure.some((line) => /^\s*exitCode: /.test(line)))) {
    return failures.map((failure) => withoutNoise(failure, TAP_NOISE));
  }
  const printed = lines.filter((line) => /^# (?!Subtest: |\w+ [\d.]+$)/.test(line));
  return [
    printed.map((line) => line.slice(2)),
    ...failures.map((failure) => withoutNoise(failure, TAP_NOISE)),
  ];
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
    const crashedFiles = countOf(output.split("✖ failing tests:")[0]!, NODE_FILE_FAILED);
    return {
      passed: sumOfMatches(output, /^[#ℹ] pass (\d+)$/gm),
      failed: Math.max(0, sumOfMatches(output, /^[#ℹ] (?:fail|cancelled) (\d+)$/gm) - crashedFiles),
      skipped: sumOfMatches(output, /^[#ℹ] (?:skipped|todo) (\d+)$/gm),
    };
  },
  failures: (lines) => [...tapFailures(lines), ...specFailures(lines)],
};

const TAPE_NOISE = /^ {2}---$|^ {4}operator: /;
const TAP_RESULT = /^(?:not )?ok \d+ /;

/** tape names a test only in a comment above its assertions, and gives a stack that repeats its `at`. */
function tapeFailure(title: string, [head, ...body]: string[]): string[] {
  const stack = body.findIndex((line) => line.startsWith("    stack: "));
  const isThrown = body.some((line) => /^ {4}operator: (?:error|throws|doesNotThrow)$/.test(line));
  const kept = withoutNoise(stack < 0 || isThrown ? body : body.slice(0, stack), TAPE_NOISE);
  return [title, head!, ...kept.join("\n").replace(/: \|-\n +/g, ": ").split("\n")];
}

export const tape: Runner = {
  command: /\btape\b/,
  // It counts assertions, whose number a right change may well lower.
  tally: () => undefined,
  failures(lines) {
    if (!lines.includes("TAP version 13") || lines.some((line) => line.startsWith("# Subtest: "))) return [];
    const tests = sections(lines, /^# /, /^1\.\.\d+$/);
    const failures = tests.flatMap(([title, ...body]) =>
      sections(body, /^not ok \d+ (?!- |.*# TODO)/, /^ {2}\.\.\.$|^(?:not )?ok \d+ /)
        .map((failure) => tapeFailure(title!, failure))
    );
    const [title, ...last] = tests.at(-1) ?? [];
    if (title === undefined || lines.some((line) => /^1\.\.\d+$/.test(line))) return failures;
    const crash = last.slice(last.findLastIndex((line) => TAP_RESULT.test(line) || line === "  ...") + 1);
    return [...failures, [title, ...crash]];
  },
};

/** Of a code frame, the line that the caret points at. */
const pointedAt = (lines: readonly string[]): string[] =>
  lines.filter((line, index) =>
    !/^\s*>?\s*\d*\s?\|/.test(line) || (/\d\s?\|/.test(line) && /^\s*\|\s*\^/.test(lines[index + 1] ?? ""))
  );

export const vitest: Runner = {
  command: /\bvitest\b/,
  tally: (output) =>
    tallyOfSummaries(output, /^ +Tests {2}.*$/gm) ??
      (/^No test files found/m.test(output) ? NO_TESTS : undefined),
  failures: (lines) =>
    sections(
      lines,
      /^ FAIL {2}|^⎯+ (?:Uncaught Exception|Unhandled Rejection|Startup Error)/,
      /^⎯{3}|^ Test Files /,
    )
      .map(pointedAt),
};

export const jest: Runner = {
  command: /\bjest\b/,
  tally: (output) =>
    tallyOfSummaries(output, /^Tests: +.*\d+ total$/gm) ??
      (/^No tests found, exiting/m.test(output) ? NO_TESTS : undefined),
  // Files report in the order that they finish.
  failures: (lines) =>
    sections(lines, /^ ?FAIL \S/, /^ ?PASS \S|^Test Suites: |^Summary of all failing/)
      .sort((a, b) => a[0]! < b[0]! ? -1 : 1)
      .flatMap((file) => sections(file, /^ {2}● (?!Console$)/, /^ {2}● Console$/))
      .map(pointedAt),
};

export const deno: Runner = {
  command: /\bdeno test\b/,
  tally(output) {
    const tally = tallyOfSummaries(output, /^(?:ok|FAILED) \| \d+ passed.*$/gm);
    if (!tally) return /^error: No test modules found/m.test(output) ? NO_TESTS : undefined;
    return { ...tally, failed: tally.failed - countOf(output, /^Uncaught error from .* FAILED$/gm) };
  },
  cutShort: (output) => /^note \S+ called `Deno\.exit\(0\)`/m.test(output),
  failures: (lines) => [
    ...sections(lines, /^TS\d+ \[ERROR\]/, /^error: Type checking failed|^Found \d+ errors/),
    ...sections(lines, /^ ERRORS$/, /^ FAILURES$/)
      .flatMap((errors) =>
        sections(errors, /^\S.* => \S+:\d+:\d+$|^\S+ \(uncaught error\)$/, /^This error was not/)
      ),
  ],
};

export const tsc: Runner = {
  command: /\btsc\b/,
  tally: () => undefined,
  failures: (lines) =>
    sections(lines, /^(?:\S.*?[:-] )?error TS\d+: /, /^Found \d+ errors?|^npm |^ ?ELIFECYCLE/),
};
