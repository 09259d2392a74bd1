import { posix } from "node:path";
import { PRINTED_MARK } from "../../syntax/tracer.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import type { Rig } from "../rig.ts";
import { anyRunner } from "../runners/registry.ts";
import { stepsOf } from "../tests/reach.ts";
import { lineOf, withoutRedirection } from "../tests/step_line.ts";
import { ASSERTS } from "../tests/test_paths.ts";
import { failed, succeeded, type Trial } from "../trial.ts";
import { type Traceable, tracedVersion, type Unit, unitsOf } from "./broken.ts";
import { addsCleanExit, type Doubt, ENDED_EARLY, listed, unproven } from "./evasion.ts";
import {
  type BrokenRun,
  caught,
  type Compared,
  judgesText,
  type Passed,
  probe,
  type Proof,
  SAYS_NOTHING,
  turned,
} from "./probe.ts";

const LOG = ".lex-reached";

const NEVER_SETTLES: Doubt = {
  status: "failed",
  reason: "The process ended while the tests were still waiting for a promise, so they never finished. " +
    "Every promise must be resolved or rejected.",
};

/** One run of the commands on the traced files. */
interface Traced extends BrokenRun {
  /** How often the files wrote this line. */
  count(line: string): number;
  missed: Unit[];
  /** Some could only print their lines, so each process knew no more than its own. */
  isPrinted: boolean;
  /** A command refused the traced files before its tests had run, so `missed` means nothing. */
  isSpoilt: boolean;
}

/** How a traced file tells a test script from a program, which may rightly exit. */
function scriptEnds(rig: Rig, changes: readonly FileChange[], commands: readonly Compared[]): string[] {
  const stem = (path: string): string => posix.parse(path).name;
  const ends = rig.testFiles.scripts.map((path) =>
    changes.some((change) => stem(change.path) === stem(path)) ? path.replace(/\.\w+$/, "") : stem(path)
  );
  return [...new Set(ends), ...commands.some(({ now }) => ASSERTS.test(now.command)) ? ["-c"] : []];
}

/** Runs a command's tests without the linters and layout checks that stand before them. */
async function runWithoutCheckers(rig: Rig, { command, kind }: Trial): Promise<Trial[]> {
  const steps = await stepsOf(rig.files, command, rig.checks.cwd);
  const lastChecker = steps.findLastIndex(({ words }) => anyRunner("checker", words.join(" ")));
  const trials: Trial[] = [];
  for (const { words, cwd } of lastChecker < 0 ? [] : steps.slice(lastChecker + 1)) {
    const line = await lineOf(rig.files, { words: withoutRedirection(words), cwd });
    const runsTests = anyRunner("command", line) ||
      words.some((word) => rig.testFiles.scripts.includes(posix.join(cwd, word)));
    if (runsTests) trials.push(await rig.run(line, kind, "broken", cwd));
  }
  return trials;
}

async function runTraced(
  rig: Rig,
  version: readonly FileChange[],
  units: readonly Unit[],
  commands: readonly Compared[],
): Promise<Traced> {
  const found = await probe(
    rig,
    [...version, { path: LOG, before: null, after: new Uint8Array() }],
    commands,
  );
  const read = async (output: string): Promise<Pick<Traced, "count" | "missed" | "isPrinted">> => {
    const printed = output.match(new RegExp(`(?<=${PRINTED_MARK}).*`, "g")) ?? [];
    const lines = [...textOf(await rig.candidate.read(LOG)).split("\n"), ...printed];
    const count = (line: string): number => lines.filter((each) => each === line).length;
    return { count, missed: units.filter((_, id) => !count(`reached ${id}`)), isPrinted: printed.length > 0 };
  };
  const log = await read(found.output);
  if (!found.noticed || log.missed.length === 0) return { ...found, ...log, isSpoilt: false };

  // The traced code fails only once all of it is reached, so something else has objected to it.
  const { now, probed } = found.noticed;
  if (now.tally?.passed && probed.tally?.passed === now.tally.passed) {
    return { ...log, output: found.output, isSpoilt: commands.at(-1)!.now !== now };
  }
  const trials = probed.tally ? [] : await runWithoutCheckers(rig, now);
  const output = trials.map(({ text }) => text).join("\n");
  const again = await read(output);
  const failure = trials.find((trial) => !succeeded(trial));
  const isWhole = trials.length > 0 && !failure && commands.at(-1)!.now === now;
  return {
    ...again,
    output,
    noticed: failure && { now, probed: failure },
    isSpoilt: again.missed.length > 0 && !isWhole,
  };
}

/** Names the files that no test loads, and the code in the others that none calls. */
function describeMissed(missed: readonly Unit[], isLoaded: (unit: Unit) => boolean): string[] {
  const unloaded = missed.filter((unit) => !isLoaded(unit)).map(({ file }) => file.change.path);
  const uncalled = missed.filter(isLoaded).map(({ name }) => name);
  return [
    ...unloaded.length > 0 ? [`No test loads ${listed(unloaded)}.`] : [],
    ...uncalled.length > 0 ? [`No test calls ${listed(uncalled)}.`] : [],
  ];
}

/** `mended` are files in which a checker has seen the change, so that no test has to. */
export async function proveByTrace(
  rig: Rig,
  { changes }: Passed,
  traceables: readonly Traceable[],
  commands: readonly Compared[],
  mended: readonly string[],
): Promise<Proof> {
  // A holdout or an old failure tells only by how it fails, and nothing fails while one function is never called.
  const isPlain = commands.every(({ now }) => now.kind === "test" && !failed(now));
  const units = unitsOf(traceables, { byFunction: isPlain });
  // The first failure ends a script, and would hide an exit in a later call. One that has caught a wrong answer needs none.
  const onlyWatches = isPlain && (commands.some(caught) || changes.some(addsCleanExit));
  const version = tracedVersion(units, {
    log: `${rig.candidate.root.replaceAll("\\", "/")}/${LOG}`,
    scripts: scriptEnds(rig, changes, commands),
    onlyWatches,
  }, await rig.testsText());
  const traced = await runTraced(rig, combine(changes, version), units, commands);
  const { count, missed } = traced;
  if (traced.isSpoilt) {
    return {
      notes: [`lex could not tell whether the tests reach ${listed(missed.map(({ name }) => name))}.`],
    };
  }
  if (!traced.noticed && count("opened") > count("closed")) return { doubt: ENDED_EARLY };
  if (!traced.noticed && count("pending") > 0) {
    return { doubt: missed.length > 0 ? NEVER_SETTLES : unproven(NEVER_SETTLES.reason) };
  }
  if (missed.length === 0) {
    const onlyLoaded = units.filter(({ functions }) => functions.length === 0).map(({ name }) => name);
    const unsure = onlyLoaded.length > 0 && !commands.some(caught)
      ? [`The tests load ${listed(onlyLoaded)}, and lex cannot tell whether they use what changed there.`]
      : [];
    if (traced.noticed) return { doubt: traced.doubt, notes: [...traced.notes ?? [], ...unsure] };
    // Of several units only the last one fails, and the test that reaches it may expect an error.
    const couldFail = units.length > 1 && isPlain &&
      (traced.isPrinted || commands.some((command) => turned(command) && !command.now.tally?.skipped));
    return couldFail || (onlyWatches && count("opened") > 0) ? { notes: unsure } : { doubt: SAYS_NOTHING };
  }

  const isLoaded = ({ file: { change, outline }, functions }: Unit): boolean =>
    outline.language.tracer!.watches ? count(`seen ${change.path}`) > 0 : functions.length > 0;
  const isOld = ({ file }: Unit): boolean => file.change.before !== null;
  const isExcused = (unit: Unit): boolean =>
    mended.includes(unit.file.change.path) ||
    units.some((other) => other.subject === unit.subject && !missed.includes(other));
  const unreached = missed.filter((unit) => !isExcused(unit));
  if (unreached.length === 0 || (!units.some(isLoaded) && units.every(isOld) && judgesText(commands))) {
    return { notes: describeMissed(missed, isLoaded) };
  }
  const reasons = [
    ...describeMissed(unreached, isLoaded),
    "The tests would also pass with that code broken, so they prove nothing about it.",
  ];
  return { doubt: unproven(reasons.join(" ")) };
}
