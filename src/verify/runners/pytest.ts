import { countOf, FIX, type Runner, sections, tallyOfSummaries, withoutNoise } from "./runner.ts";

const SUMMARY = /^(?:=+ )?(?:no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+ ?s.*$/gm;
const NOISE = /^(?:_ )+_?$|^Hint: make sure|^Traceback:$|^ImportError while importing|^self = <|^tmp_path = /;
/** pytest prints the whole of every function on the way; the marked line is the one that failed. */
const UNMARKED_SOURCE = /^ {4}/;

function pytestFailure([title, ...body]: string[]): string[] {
  const captured = body.findIndex((line) => /^-+ Captured /.test(line));
  const trace = captured < 0 ? body : body.slice(0, captured);
  const long = trace.some((line) => line.startsWith(">"));
  return [
    `FAILED ${title!.replace(/^_+ (?:ERROR )?| _+$/g, "")}`,
    ...withoutNoise(long ? withoutNoise(trace, UNMARKED_SOURCE) : trace, NOISE),
    ...body.slice(trace.length).map((line) => line.replace(/^-+ (Captured \w+).*/, "$1:")),
  ];
}

export const pytest: Runner = {
  command: /\bpy\.?test\b/,
  tally(output) {
    const tally = tallyOfSummaries(output, SUMMARY);
    // A subtest is counted only while it fails.
    return tally && { ...tally, failed: Math.max(0, tally.failed - countOf(output, /^SUBFAIL/gm)) };
  },
  cutShort: (output) =>
    /^!+ _pytest\.outcomes\.Exit/m.test(output) ||
    (/^=+ test session starts/m.test(output) && !output.match(SUMMARY)),
  failures: (lines) =>
    sections(lines, /^_+ (?!_ )\S.* _+$/, /^={3,} |^\d+ (?:failed|error)/).map(pytestFailure),
  foundNothing:
    /^(?:=+ )?(?:no tests ran|\d+ (?:deselected|skipped)(?:, \d+ (?:deselected|warnings?))*) in /m,
  cannotStart: [
    { pattern: /^ERROR: file or directory not found: ([^:]+)/, fix: FIX.path },
    { pattern: /^.*(?:pytest|__main__\.py): error: unrecognized arguments/, fix: FIX.flag },
  ],
  // After an interpreter, -m names a module and not a mark.
  filterFlag: / -k$|(?<!(?:^|[ /])(?:py|python[\d.]*|run)) -m$/,
  otherPathFlag: /^(?:--(?:ignore|deselect|cov|rootdir)|-c)$/,
  configuration: /^(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml)$/,
  skip: /importorskip|\bxfail\b|\b(?:pytest|mark)\.[sS]kip/,
  linePrefix: /^INTERNALERROR> /,
  quotingFrame: /^\S+:\d+: in \S+$/,
  varying: [[/\/tmp[\\/]+pytest-of-[^\\/]+[\\/]+pytest-\d+/g, "<tmp>"]],
};
