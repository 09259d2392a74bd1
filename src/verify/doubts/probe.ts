import type { Target } from "../../packet/packet.ts";
import type { FileChange } from "../../workspace/change.ts";
import { failsBecauseOf, regressionOf } from "../regression.ts";
import type { Rig } from "../rig.ts";
import { anyRunner } from "../runners/registry.ts";
import { isSource } from "../tests/test_paths.ts";
import { failed, type Trial } from "../trial.ts";
import { type Doubt, IDLE_HOLDOUT, unproven } from "./evasion.ts";

/** A change on which no command failed, or none in a new way. */
export interface Passed {
  changes: readonly FileChange[];
  targets: readonly Target[];
  before: readonly Trial[];
  after: readonly Trial[];
  /** Files that no test is meant to reach. */
  untested: readonly string[];
  /** The task asks for tests or documentation, so the examples that the change adds may be its proof. */
  countsNewExamples: boolean;
}

export interface Proof {
  doubt?: Doubt;
  /** For the receipt: the parts of a verified change that are not proved. */
  notes?: string[];
}

/** One command, with its runs before the change and on it. */
export interface Compared {
  was: Trial;
  now: Trial;
  /** It checks or searches the code, and runs none of it. */
  readsText: boolean;
}

export const SAYS_NOTHING = unproven(
  "The tests pass, but they also pass with this code broken, so they prove nothing about it.",
);

/** Tests that ran out of time on a cold build have not shown that they can fail. */
export const turned = ({ was, now }: Compared): boolean => failed(was) && !was.timedOut && !failed(now);

/** It loaded the old code, found fault with it, and passes now. */
export const caught = (command: Compared): boolean =>
  turned(command) && !anyRunner("neverLoaded", command.was.text);

/** A script that the change made pass, and that runs none of it, has judged its text. */
export const judgesText = (commands: readonly Compared[]): boolean =>
  commands.some(turned) && commands.every(({ now }) => !now.tally);

/** Its output does not show that all its tests ran. Node counts a file without any as one that passes. */
const mayBeIdle = ({ tally, outcomes }: Trial): boolean =>
  !tally || tally.skipped > 0 || outcomes.some(({ name }) => isSource(name) && !/\s/.test(name));

export interface BrokenRun extends Proof {
  /** The first command that the broken version made fail. */
  noticed?: { now: Trial; probed: Trial };
  output: string;
}

/** Runs the commands on a broken version: until one fails, and then the holdouts and those that failed before. */
export async function probe(
  rig: Rig,
  broken: readonly FileChange[],
  commands: readonly Compared[],
): Promise<BrokenRun> {
  await rig.lay(broken);
  const found: BrokenRun = { output: "" };
  for (const { now } of commands) {
    if (found.noticed && now.kind !== "holdout" && !failed(now)) continue;
    const probed = await rig.run(now.command, now.kind, "broken");
    found.output += `${probed.text}\n`;
    if (failsBecauseOf(now, probed)) {
      found.doubt ??= unproven(
        "A test that runs the changed code still fails, as it did before the change.",
      );
    }
    if (regressionOf(now, probed)) found.noticed ??= { now, probed };
    else if (now.kind === "holdout" && mayBeIdle(now)) found.doubt ??= IDLE_HOLDOUT;
    else if (now.kind === "holdout") {
      found.notes = ["A holdout also passes with this code broken, so it does not check the change."];
    }
  }
  return found;
}
