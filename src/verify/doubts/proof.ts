import { posix } from "node:path";
import type { Target } from "../../packet/packet.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { failsBecauseOf, regressionOf } from "../regression.ts";
import type { Rig } from "../rig.ts";
import { anyRunner } from "../runners/registry.ts";
import { onlyReadsText } from "../tests/reach.ts";
import { ASSERTS, mentions } from "../tests/test_paths.ts";
import { failed, type Trial } from "../trial.ts";
import { brokenVersion, filesToProve, type Traceable, traceablesOf, tracedVersion } from "./broken.ts";
import { addsCleanExit, type Doubt, ENDED_EARLY, IDLE_HOLDOUT, listed, unproven } from "./evasion.ts";

const LOG = ".lex-reached";

const SAYS_NOTHING = unproven(
  "The tests pass even with the target broken, so they say nothing about this change.",
);
const NEVER_SETTLES: Doubt = {
  status: "failed",
  reason:
    "The process ended while the tests still waited for a promise, which is no pass. Every promise must settle.",
};

/** A change on which no command failed, or none in a new way. */
export interface Passed {
  changes: readonly FileChange[];
  targets: readonly Target[];
  before: readonly Trial[];
  after: readonly Trial[];
  /** Files that no test is meant to reach. */
  untested: readonly string[];
}

export interface Proof {
  doubt?: Doubt;
  /** Changed files, beside those that are proved, of which lex cannot tell whether a test reads them. */
  unchecked: string[];
}

/** One command, with its runs before the change and on it. */
interface Command {
  was: Trial;
  now: Trial;
  /** It checks or searches the code, and runs none of it. */
  readsText: boolean;
}

/** Tests that ran out of time on a cold build have not shown that they can fail. */
const turned = ({ was, now }: Command): boolean => failed(was) && !was.timedOut && !failed(now);

/** Shows in one more run that the tests reach each changed file, run to their end, and could have failed. */
export async function prove(rig: Rig, passed: Passed): Promise<Proof> {
  const commands = await Promise.all(passed.after.map(async (now, index): Promise<Command> => (
    {
      was: passed.before[index]!,
      now,
      readsText: await onlyReadsText(rig.files, now.command, rig.checks.cwd),
    }
  )));
  const running = commands.filter(({ readsText }) => !readsText);
  const mended = commands.filter((command) => command.readsText && turned(command));
  const isAccountedFor = ({ path }: FileChange): boolean =>
    passed.untested.includes(path) || mended.some(({ was }) => mentions(was.command + " " + was.text, path));
  const files = filesToProve(passed.changes).filter((change) => !isAccountedFor(change));
  if (files.length === 0 || (running.length === 0 && mended.length > 0)) return { unchecked: [] };

  const traceables = running.length > 0 ? await traceablesOf(files, passed.targets) : [];
  const others = files.filter((file) => !traceables.some(({ change }) => change === file));
  const doubt = mayHaveExited(rig, others, running) ??
    (traceables.length > 0
      ? await proveByTrace(rig, passed, traceables, running)
      : await proveByBreaking(rig, passed, files, running.length > 0 ? running : commands));
  const unchecked = others.map(({ path }) => path).filter((path) =>
    traceables.length > 0 && !languageOf(path).tracer
  );
  return { doubt, unchecked };
}

/** Where nothing can be watched and no runner signs off, an exit in code that a test loads may have ended the test. */
function mayHaveExited(
  rig: Rig,
  files: readonly FileChange[],
  commands: readonly Command[],
): Doubt | undefined {
  const suspect = files.find((change) =>
    addsCleanExit(change) &&
    rig.testFiles.scripts.some((path) => languageOf(path) === languageOf(change.path))
  );
  if (!suspect || commands.every(({ now }) => now.tally)) return undefined;
  return unproven(
    `${suspect.path} can now exit with code 0, and lex cannot tell whether the tests ran to their end.`,
  );
}

/** Whether a broken version makes any command fail, and what that run shows to be wrong all the same. */
async function runBroken(
  rig: Rig,
  broken: readonly FileChange[],
  commands: readonly Command[],
): Promise<{ noticed: boolean; doubt?: Doubt }> {
  await rig.lay(broken);
  let noticed = false;
  let doubt: Doubt | undefined;
  for (const { now } of commands) {
    const isSilentHoldout = now.kind === "holdout" && !now.tally;
    if (noticed && !isSilentHoldout && !failed(now)) continue;
    const probed = await rig.run(now.command, now.kind, "broken");
    const notices = regressionOf(now, probed) !== undefined;
    if (failsBecauseOf(now, probed)) {
      doubt ??= unproven(
        "A test that failed before still fails, and it runs the changed code, so it is not unrelated.",
      );
    }
    if (isSilentHoldout && !notices) doubt ??= IDLE_HOLDOUT;
    noticed ||= notices;
  }
  return { noticed, doubt };
}

async function proveByBreaking(
  rig: Rig,
  { changes, targets }: Passed,
  files: readonly FileChange[],
  commands: readonly Command[],
): Promise<Doubt | undefined> {
  const { noticed, doubt } = await runBroken(rig, await brokenVersion(changes, targets, files), commands);
  if (noticed) return doubt;
  const isData = files.every(({ path }) => !languageOf(path).failure);
  return isData && judgesText(commands) ? undefined : SAYS_NOTHING;
}

/** A script that the change made pass, and that runs none of it, has judged its text. */
const judgesText = (commands: readonly Command[]): boolean =>
  commands.some(turned) && commands.every(({ now }) => !now.tally);

/** How a traced file tells a test script from a program, which may rightly exit. */
function scriptEnds(rig: Rig, changes: readonly FileChange[], commands: readonly Command[]): string[] {
  const stem = (path: string): string => posix.parse(path).name;
  const ends = rig.testFiles.scripts.map((path) =>
    changes.some((change) => stem(change.path) === stem(path)) ? path.replace(/\.\w+$/, "") : stem(path)
  );
  return [...new Set(ends), ...commands.some(({ now }) => ASSERTS.test(now.command)) ? ["-c"] : []];
}

async function proveByTrace(
  rig: Rig,
  { changes }: Passed,
  traceables: readonly Traceable[],
  commands: readonly Command[],
): Promise<Doubt | undefined> {
  // The first failure ends a script, and would hide an exit in a later call. One that has caught a wrong answer needs none.
  const hasCaught = commands.some((command) =>
    turned(command) && !anyRunner("neverLoaded", command.was.text)
  );
  const onlyWatches = (hasCaught || changes.some(addsCleanExit)) &&
    commands.every(({ now }) => now.kind === "test" && !failed(now));
  const traced = tracedVersion(traceables, {
    log: `${rig.candidate.root.replaceAll("\\", "/")}/${LOG}`,
    scripts: scriptEnds(rig, changes, commands),
    onlyWatches,
  });
  const log = { path: LOG, before: null, after: new Uint8Array() };
  const { noticed, doubt } = await runBroken(rig, combine(changes, [...traced, log]), commands);
  if (noticed) return doubt;

  const lines = textOf(await rig.candidate.read(LOG)).split("\n");
  const count = (line: string): number => lines.filter((each) => each === line).length;
  const subjects = traceables.flatMap(({ change, outline, subjects }) =>
    subjects.map(({ name, functions }) => ({
      name,
      isUnloaded: outline.language.tracer!.watches
        ? count(`seen ${change.path}`) === 0
        : functions.length === 0,
    }))
  );
  const missed = subjects.filter((_, id) => count(`reached ${id}`) === 0);
  if (count("opened") > count("closed")) return ENDED_EARLY;
  if (count("pending") > 0) return missed.length > 0 ? NEVER_SETTLES : unproven(NEVER_SETTLES.reason);
  if (missed.length === 0) return onlyWatches && count("opened") > 0 ? undefined : SAYS_NOTHING;
  if (subjects.every(({ isUnloaded }) => isUnloaded) && judgesText(commands)) return undefined;
  const unloaded = missed.filter(({ isUnloaded }) => isUnloaded).map(({ name }) => name.split("#")[0]!);
  const uncalled = missed.filter(({ isUnloaded }) => !isUnloaded).map(({ name }) => name);
  return unproven(
    [
      unloaded.length > 0 && `No test loads ${listed(unloaded)}.`,
      uncalled.length > 0 && `No test calls what changed in ${listed(uncalled)}.`,
      "The tests would pass even with the target broken.",
    ].filter(Boolean).join(" "),
  );
}
