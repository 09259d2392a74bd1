import { countOf, type Runner, sections, sumOfMatches, tallyOfSummaries, withoutNoise } from "./runner.ts";

const PYTEST_SUMMARY = /^(?:=+ )?(?:no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+ ?s.*$/gm;
const PYTEST_NOISE =
  /^(?:_ )+_?$|^Hint: make sure|^Traceback:$|^ImportError while importing|^self = <|^tmp_path = /;
/** pytest prints the whole of every function on the way; the marked line is the one that failed. */
const UNMARKED_SOURCE = /^ {4}/;

function pytestFailure([title, ...body]: string[]): string[] {
  const captured = body.findIndex((line) => /^-+ Captured /.test(line));
  const trace = captured < 0 ? body : body.slice(0, captured);
  const long = trace.some((line) => line.startsWith(">"));
  return [
    `FAILED ${title!.replace(/^_+ (?:ERROR )?| _+$/g, "")}`,
    ...withoutNoise(long ? withoutNoise(trace, UNMARKED_SOURCE) : trace, PYTEST_NOISE),
    ...body.slice(trace.length).map((line) => line.replace(/^-+ (Captured \w+).*/, "$1:")),
  ];
}

export const pytest: Runner = {
  command: /\bpy\.?test\b/,
  tally(output) {
    const tally = tallyOfSummaries(output, PYTEST_SUMMARY);
    // A subtest is counted only while it fails.
    return tally && { ...tally, failed: Math.max(0, tally.failed - countOf(output, /^SUBFAIL/gm)) };
  },
  cutShort: (output) =>
    /^!+ _pytest\.outcomes\.Exit/m.test(output) ||
    (/^=+ test session starts/m.test(output) && !output.match(PYTEST_SUMMARY)),
  failures: (lines) =>
    sections(lines, /^_+ (?!_ )\S.* _+$/, /^={3,} |^\d+ (?:failed|error)/).map(pytestFailure),
};

export const unittest: Runner = {
  command: /-m unittest\b/,
  tally(output) {
    if (!/^Ran \d+ tests? in /m.test(output)) return undefined;
    const verdicts = output.match(/^(?:OK|FAILED|NO TESTS RAN) \(.*\)$/gm)?.join("\n") ?? "";
    const skipped = sumOfMatches(verdicts, /(?:skipped|expected failures)=(\d+)/g);
    const ran = Math.max(0, sumOfMatches(output, /^Ran (\d+) tests? in /gm) - skipped);
    // Each failing subtest is counted, though not in the number that ran.
    const failed = Math.min(ran, sumOfMatches(verdicts, /(?:(?<!expected )failures|errors)=(\d+)/g));
    return { passed: ran - failed, failed, skipped };
  },
  failures: (lines) =>
    sections(lines, /^(?:FAIL|ERROR): \S+ \(/, /^={70}$|^Ran \d+ tests? in /)
      .map((failure) => withoutNoise(failure, /^-{70}$|^ImportError: Failed to import test module/)),
};
