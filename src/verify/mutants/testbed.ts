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

export const testsRun = (trials: readonly Trial[]): number =>
  trials.reduce((sum, { tally }) => sum + ranCount(tally), 0);

/** Runs the same commands on many versions of the code. Tests that fail in the `usual` run are held against none. */
export class Testbed {
  readonly #known: Set<string>;

  constructor(
    private readonly rig: Rig,
    private readonly usual: readonly Trial[],
    private readonly commands?: string[],
  ) {
    this.#known = new Set(usual.flatMap(failingTests).map(({ name }) => name));
  }

  get seconds(): number {
    return this.usual.reduce((sum, { seconds }) => sum + seconds, 0);
  }

  /** `patience` multiplies the time allowed. `commands` must run the same tests as the usual ones. */
  async sample(changes: readonly FileChange[], patience = 1, commands = this.commands): Promise<Sample> {
    const timeoutSeconds = Math.ceil(patience * (HANG.factor * this.seconds + HANG.seconds));
    const trials = await this.rig.trial(changes, { ...commands && { test: commands }, timeoutSeconds });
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
      ? testsRun(trials) >= testsRun(this.usual)
      : testsRun(this.usual) === 0 && trials.flatMap(failingTests).length === this.#known.size;
    if (broke.length === 0 && isWhole && this.usual.some(failed)) return "passed";
    const couldNotBuild = anyRunner("neverLoaded", text) && (!isWhole || failures(trials) === 0);
    return couldNotBuild ? "unloaded" : "failed";
  }
}
