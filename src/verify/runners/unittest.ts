import { type Authoring, pythonProgram } from "./authoring.ts";
import { captures, FIX, type Runner, sections, sumOfMatches, withoutNoise } from "./runner.ts";

const reports = (lines: readonly string[]): string[][] =>
  sections(lines, /^(?:FAIL|ERROR): \S+ \(/, /^={70}$|^Ran \d+ tests? in /);

/** The dotted id that the command line takes. Before Python 3.11 the brackets hold only the class. */
function idOf(title: string): string {
  const [, method = "", owner = "", subtest = ""] = /(\S+) \((.*?)\)(.*)/.exec(title) ?? [];
  if (owner.includes("._FailedTest")) return method;
  return (owner.endsWith(`.${method}`) ? owner : `${owner}.${method}`) + subtest;
}

const authoring: Authoring = {
  fences: ["python"],
  async infer(clues) {
    const { read, neighbour } = clues;
    if (!neighbour || !/^(?:import|from) unittest\b/m.test(neighbour.text)) return undefined;
    const folder = /^[\w/-]+(?=\/)/.exec(neighbour.path)?.[0];
    const isFound = !folder || await read(`${folder}/__init__.py`) !== undefined;
    return `${await pythonProgram(clues)} -m unittest${isFound ? "" : ` discover -s ${folder}`}`;
  },
  select(files, command) {
    if (!/\bdiscover\b/.test(command)) return files.join(" ");
    return files.length === 1 ? `-p ${files[0]!.replace(/[^'"]*\//, "")}` : undefined;
  },
  place: ({ name }) => `test_${name}.py`,
  imports: ["import asyncio", "import unittest"],
  suite: "class Test(unittest.TestCase):",
  equal: (actual, expected) =>
    expected === "None"
      ? `self.assertIsNone(${actual})`
      : `self.${/^(?:True|False)$/.test(expected) ? "assertIs" : "assertEqual"}(${actual}, ${expected})`,
  close: (actual, expected) => `self.assertAlmostEqual(${actual}, ${expected})`,
  raises: (call, type) => `with self.assertRaises(${type}):\n\t${call}`,
};

export const unittest: Runner = {
  command: /-m unittest\b/,
  only: (command, names, quote) =>
    `${command} ${quote(...names.flatMap((name) => ["-k", name.split(" ")[0]!]))}`,
  tally(output) {
    if (!/^Ran \d+ tests? in /m.test(output)) return undefined;
    const verdicts = output.match(/^(?:OK|FAILED|NO TESTS RAN) \(.*\)$/gm)?.join("\n") ?? "";
    const skipped = sumOfMatches(verdicts, /(?:skipped|expected failures)=(\d+)/g);
    const ran = Math.max(0, sumOfMatches(output, /^Ran (\d+) tests? in /gm) - skipped);
    // Each failing subtest is counted, though not in the number that ran.
    const failed = Math.min(ran, sumOfMatches(verdicts, /(?:(?<!expected )failures|errors)=(\d+)/g));
    return { passed: ran - failed, failed, skipped };
  },
  outcomes: (lines) => [
    ...reports(lines).map(([title, ...body]) => ({
      name: idOf(title!),
      error: body.slice(body.findLastIndex((line) => line.startsWith("  File ")) + 1)
        .find((line) => /^\w/.test(line)) ?? "",
    })),
    ...captures(lines, /^(\w+ \(\S+\)) \.\.\. ok$/).map((title) => ({ name: idOf(title) })),
  ],
  failures: (lines) =>
    reports(lines)
      .map((failure) => withoutNoise(failure, /^-{70}$|^ImportError: Failed to import test module/)),
  foundNothing: /^NO TESTS RAN/m,
  cannotStart: [
    { pattern: /^ImportError: Start directory is not importable: '(.+)'/, fix: FIX.path },
    { pattern: /^.*unittest: error: unrecognized arguments/, fix: FIX.flag },
    {
      // A test module that does not exist is reported as one failing test.
      pattern: /^ModuleNotFoundError: No module named '(.+)'/,
      fix: FIX.path,
      when: (output) =>
        output.includes("_FailedTest") &&
        !/^ {2}File "(?!.*unittest[\\/]loader|<frozen|.*importlib)/m.test(output),
    },
  ],
  suiteFlag: /^-s$/,
  skip: /SkipTest|skipTest|\bunittest\.[sS]kip/,
  savedTime: /unittest.* (?:-f|--failfast)\b|^ERROR: setUp(?:Class|Module) /m,
  authoring,
};
