import { invalid, type LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { pathsOf, type Target } from "../../packet/packet.ts";
import type { Rig } from "../rig.ts";
import type { FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { absentPrograms } from "./absent_programs.ts";
import type { Blame } from "./blame.ts";
import { blameSandbox } from "./blame_sandbox.ts";
import { cannotStart } from "./cannot_start.ts";
import { stepsOf } from "../tests/reach.ts";
import { isTestConfiguration, mentions } from "../tests/test_paths.ts";
import { succeeded, type Trial } from "../trial.ts";

const MAX_TESTS_READ = 20;

export interface Tried {
  trials: readonly Trial[];
  targets: readonly Target[];
}

async function linesPointedAt(rig: Rig, output: string, paths: readonly string[]): Promise<string> {
  const pointed: string[] = [];
  for (const path of paths) {
    const lines = (await rig.files.text(path)).split("\n");
    const place = new RegExp(`${RegExp.escape(path.split("/").at(-1)!)}(?::|", line )(\\d+)`, "g");
    for (const [, number] of output.matchAll(place)) pointed.push(lines[Number(number) - 1] ?? "");
  }
  return pointed.join("\n");
}

/** The sandbox's possible part in these trials' failures. */
export async function blamesFor(job: Job, rig: Rig, { trials, targets }: Tried): Promise<Blame[]> {
  const failures = trials.filter((trial) => !succeeded(trial));
  if (failures.length === 0) return [];
  const output = failures.map((trial) => trial.text).join("\n");
  const all = [...rig.testFiles.reach.keys(), ...rig.testFiles.holdout];
  const named = all.filter((path) => output.includes(path.split("/").at(-1)!));
  const read = async (paths: string[]): Promise<string> =>
    (await Promise.all(paths.slice(0, MAX_TESTS_READ).map((path) => rig.files.text(path)))).join("\n");
  return await blameSandbox(job, rig.candidate, {
    output,
    tests: [...failures.map((trial) => trial.command), await read(named.length > 0 ? named : all)].join("\n"),
    failingCode: await linesPointedAt(rig, output, named.slice(0, MAX_TESTS_READ)),
    targets: await read(pathsOf(targets)),
  });
}

function errorFrom(plain: readonly Blame[]): LexError | undefined {
  if (plain.length === 0) return undefined;
  return invalid(plain.map(({ cause }) => cause).join(". "), plain.map(({ fix }) => fix).join("\n"));
}

/**
 * Why no further attempt could pass, where the tests failed too early to show that before the change. What the
 * change itself asks for is the model's mistake.
 */
export async function findLateObstacle(
  job: Job,
  rig: Rig,
  tried: Tried,
  changes: readonly FileChange[],
): Promise<LexError | undefined> {
  const bringsIn = (name: string): boolean =>
    changes.some(({ before, after }) => mentions(textOf(after), name) && !mentions(textOf(before), name));
  const blames = await blamesFor(job, rig, tried);
  return errorFrom(blames.filter(({ plain, about }) => plain && about?.some((name) => !bringsIn(name))));
}

/** Why no change could make these commands pass, if that is plain from their run before any change. */
export async function findObstacle(job: Job, rig: Rig, tried: Tried): Promise<LexError | undefined> {
  const { files, checks } = rig;
  const { trials, targets } = tried;
  const blamed = errorFrom((await blamesFor(job, rig, tried)).filter((blame) => blame.plain));
  if (blamed) return blamed;
  const missing: string[] = [];
  for (const path of pathsOf(targets)) if (!await files.bytes(path)) missing.push(path);
  // A script that the packet may change is no obstacle, whatever it calls today.
  const scriptsMayChange = targets.some(({ path }) => isTestConfiguration(path) || /\.(?:ba)?sh$/.test(path));
  const failures = trials.filter((trial) => !succeeded(trial));
  for (const trial of failures) {
    // What an earlier command would have built is missing only because that one failed.
    if (trial !== failures[0] && /^\.{0,2}\//.test(trial.command)) continue;
    const steps = await stepsOf(files, trial.command, checks.cwd, scriptsMayChange ? 0 : undefined);
    const words = steps.flatMap((step) => [...step.words, step.cwd]);
    const error = cannotStart(trial, { words, targets, missing, absent: await absentPrograms(job, steps) });
    if (error) return error;
  }
}
