import type { FileChange } from "../../workspace/change.ts";
import type { Rig } from "../rig.ts";
import { failingTests, ranCount } from "../output/report.ts";
import { anyRunner } from "../runners/registry.ts";
import type { TestOutcome } from "../runners/runner.ts";
import { failed, type Trial } from "../trial.ts";

/** A version of the code counts as hanging after this many times the usual run, and these seconds more. */
const HANG = { factor: 3, seconds: 4 };

/** How the tests did on one version of the code, beside how they did on the code as it is. */
export interface Sample {
  result: "passed" | "failed" | "hung" | "unloaded";
  /** The tests that fail only now. */
  broke: TestOutcome[];
  text: string;
}

export interface TimedTrials {
  trials: Trial[];
  seconds: number;
}

export const testsRun = (trials: readonly Trial[]): number =>
  trials.reduce((sum, { tally }) => sum + ranCount(tally), 0);

/** Runs the commands, by default the packet's. */
export async function measure(
  rig: Rig,
  changes: readonly FileChange[],
  test?: string[],
  timeoutSeconds?: number,
): Promise<TimedTrials> {
  const startedAt = performance.now();
  const trials = await rig.trial(changes, { ...test && { test }, ...timeoutSeconds && { timeoutSeconds } });
  return { trials, seconds: (performance.now() - startedAt) / 1000 };
}

/** Runs the same commands on many versions of the code. Tests that fail in the `usual` run are held against none. */
export class Testbed {
  readonly #known: Set<string>;

  constructor(
    private readonly rig: Rig,
    private readonly usual: TimedTrials,
    private readonly commands?: string[],
  ) {
    this.#known = new Set(usual.trials.flatMap(failingTests).map(({ name }) => name));
  }

  get seconds(): number {
    return this.usual.seconds;
  }

  /** `patience` multiplies the time allowed. `commands` must run the same tests as the usual ones. */
  async sample(changes: readonly FileChange[], patience = 1, commands = this.commands): Promise<Sample> {
    const limit = Math.ceil(patience * (HANG.factor * this.usual.seconds + HANG.seconds));
    const { trials } = await measure(this.rig, changes, commands, limit);
    const broke = trials.flatMap(failingTests).filter(({ name }) => !this.#known.has(name));
    const text = trials.map((trial) => trial.text).join("\n");
    return { result: this.#resultOf(trials, broke, text), broke, text };
  }

  #resultOf(trials: readonly Trial[], broke: readonly TestOutcome[], text: string): Sample["result"] {
    if (trials.some(({ timedOut }) => timedOut)) return "hung";
    if (!trials.some(failed)) return "passed";
    const failures = (all: readonly Trial[]): number =>
      all.reduce((sum, { tally }) => sum + (tally?.failed ?? 0), 0);
    const isWhole = testsRun(trials) > 0
      ? testsRun(trials) >= testsRun(this.usual.trials)
      : testsRun(this.usual.trials) === 0 && trials.flatMap(failingTests).length === this.#known.size;
    if (broke.length === 0 && isWhole && this.usual.trials.some(failed)) return "passed";
    const couldNotBuild = anyRunner("neverLoaded", text) && (!isWhole || failures(trials) === 0);
    return couldNotBuild ? "unloaded" : "failed";
  }
}
