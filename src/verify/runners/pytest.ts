import { type Authoring, pythonProgram } from "./authoring.ts";
import {
  captures,
  countOf,
  FIX,
  framesIn,
  passes,
  type Runner,
  sections,
  tallyOfSummaries,
  type TestOutcome,
  withoutNoise,
} from "./runner.ts";

const SUMMARY = /^(?:=+ )?(?:no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+ ?s.*$/gm;
const NOISE = /^(?:_ )+_?$|^Hint: make sure|^Traceback:$|^ImportError while importing|^self = <|^tmp_path = /;
/** pytest prints the whole of every function on the way; the marked line is the one that failed. */
const UNMARKED_SOURCE = /^ {4}/;

function pytestFailure([title, ...body]: string[]): string[] {
  const captured = body.findIndex((line) => /^-+ Captured /.test(line));
  // The other arguments of a method are the real values of the failing call.
  const trace = (captured < 0 ? body : body.slice(0, captured)).map((line) =>
    line.replace(/^self = <.*?>, (?=\w+ = )/, "")
  );
  const long = trace.some((line) => line.startsWith(">"));
  return [
    `FAILED ${title!.replace(/^_+ (?:ERROR )?| _+$/g, "")}`,
    ...withoutNoise(long ? withoutNoise(trace, UNMARKED_SOURCE) : trace, NOISE),
    ...body.slice(trace.length).map((line) => line.replace(/^-+ (Captured \w+).*/, "$1:")),
  ];
}

const reports = (lines: readonly string[]): string[][] =>
  sections(lines, /^_+ (?!_ )\S.* _+$/, /^={3,} |^\d+ (?:failed|error)/);

/** The short summary has the whole id, but cuts the error to the terminal's width; the reports have the error. */
function pytestOutcomes(lines: readonly string[]): TestOutcome[] {
  const reported = reports(lines).flatMap(([title, ...body]) =>
    captures(body, /^E +(.*)/).slice(0, 1).map((error) => ({
      name: title!.replace(/^_+ (?:ERROR (?:collecting|at \w+ of) )?| _+$/g, ""),
      error,
    }))
  );
  const listed = sections(lines, /^=+ short test summary info/, /^=+ /).flat().flatMap((line) => {
    const [, name, error = ""] =
      /^(?:FAILED|ERROR|SUBFAIL\S*.*?) (\S+\.\w+(?:::[^[ ]+(?:\[.*?\](?= - |$))?)?)(?: - (.*))?$/.exec(
        line,
      ) ?? [];
    if (!name) return [];
    const title = name.replace(/^.*?::/, "").replace(/^[^[]+/, (path) => path.replaceAll("::", "."));
    const at = reported.findIndex((report) => report.name === title);
    return [{ name, error: at < 0 ? error : reported.splice(at, 1)[0]!.error }];
  });
  return [
    ...listed.length > 0 ? listed : reported,
    ...passes(lines, /^(\S+::.+?) PASSED\b/),
    ...passes(lines, /^(?:\[gw\d+\] \[.*?\] )?PASSED (\S+::.+)/),
  ];
}

const authoring: Authoring = {
  fences: ["python"],
  async infer(clues) {
    const { read, neighbour } = clues;
    const own = await Promise.all(["pytest.ini", "conftest.py", "tests/conftest.py"].map(read));
    const shared = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
    const isUsed = own.some((text) => text !== undefined) ||
      /^(?:import pytest|def test)/m.test(neighbour?.text ?? "") ||
      /\bpytest\b/.test((await Promise.all(shared.map(read))).join());
    return isUsed ? `${await pythonProgram(clues)} -m pytest -q` : undefined;
  },
  select: (files) => `--maxfail=0 ${files.join(" ")}`,
  place: ({ name }) => `tests/test_${name}.py`,
  imports: ["import asyncio", "import pytest"],
  equal: (actual, expected) =>
    `assert ${actual} ${/^(?:None|True|False)$/.test(expected) ? "is" : "=="} ${expected}`,
  close: (actual, expected) => `assert ${actual} == pytest.approx(${expected})`,
  raises: (call, type) => `with pytest.raises(${type}):\n\t${call}`,
  table: {
    sign: /\bmark\.parametrize\b/,
    write({ callee, columns, rows, indent }) {
      const names = columns.map(({ name }) => name);
      const lines = [
        `"${[...names, "expected"].join(", ")}",`,
        "[",
        ...rows.map(({ inputs, expected }) => `${indent}(${[...inputs, expected].join(", ")}),`),
        "],",
      ];
      return {
        marks: [`@pytest.mark.parametrize(\n${lines.map((line) => `${indent}${line}\n`).join("")})`],
        parameters: [...names, "expected"],
        body: `assert ${callee}(${names.join(", ")}) == expected`,
      };
    },
  },
};

export const pytest: Runner = {
  command: /\bpy\.?test\b/,
  only(command, names, quote) {
    const functions = new Set(names.map((name) => name.replace(/\[.*/, "").split(/::|\//).at(-1)));
    return `${command} ${quote("-k", [...functions].join(" or "))}`;
  },
  frames: (failure) => framesIn(failure, /^(?!E )([^\s:][^:]*\.py):(\d+):/).reverse(),
  tally(output) {
    const tally = tallyOfSummaries(output, SUMMARY);
    // A subtest is counted only while it fails.
    return tally && { ...tally, failed: Math.max(0, tally.failed - countOf(output, /^SUBFAIL/gm)) };
  },
  cutShort: (output) =>
    /^!+ _pytest\.outcomes\.Exit/m.test(output) ||
    (/^=+ test session starts/m.test(output) && !output.match(SUMMARY)),
  outcomes: pytestOutcomes,
  failures: (lines) => reports(lines).map(pytestFailure),
  failedCheck: /^(?:=+ )?(?:\d+ \w+, )*\d+ errors? in [\d.]+s/m,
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
  stoppedEarly: /^!+ (?:stopping after \d+ failures|Interrupted: )/m,
  savedTime: /^!+ (?:stopping after|Interrupted)|^ERROR \S+::/m,
  wroteSnapshot: /^\d+ snapshots? (?:generated|updated)/m,
  authoring,
};
