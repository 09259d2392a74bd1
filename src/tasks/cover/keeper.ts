import { applyEdits } from "../../text/spans.ts";
import type { Mutant } from "../../verify/mutants/mutate.ts";
import type { CoverInput } from "./host.ts";
import { failingIn, type Lab } from "./lab.ts";
import type { TestDraft } from "./test_file.ts";

/** The fewest and shortest drafts that kill all that any of them kills, as near as a greedy choice comes. */
export function fewest<T>(
  killers: ReadonlyMap<T, readonly TestDraft[]>,
  chosen: readonly TestDraft[],
): TestDraft[] {
  const open = [...killers.values()].filter((drafts) => !drafts.some((draft) => chosen.includes(draft)));
  const kills = (draft: TestDraft): number => open.filter((drafts) => drafts.includes(draft)).length;
  const [best] = [...new Set(open.flat())].sort((a, b) =>
    kills(b) - kills(a) || a.code.length - b.code.length
  );
  return best ? fewest(killers, [...chosen, best]) : [...chosen];
}

/** Decides which passing drafts are worth keeping, and keeps count of the mutants. */
export class Keeper {
  readonly kept: TestDraft[] = [];
  /** The kept tests that fail on HEAD. */
  readonly regressions: TestDraft[] = [];
  alive: Mutant[];
  killed = 0;

  constructor(private readonly lab: Lab, private readonly input: CoverInput) {
    this.alive = input.alive;
  }

  get wantsRegression(): boolean {
    return this.input.head !== undefined && this.regressions.length === 0;
  }

  /** Keeps the `wanted` drafts, and those others that kill something new. Gives the drafts that it kept. */
  async offer(drafts: readonly TestDraft[], wanted: readonly TestDraft[] = []): Promise<TestDraft[]> {
    const { lab, input } = this;
    if (drafts.length === 0) return [];
    const onHead = input.head === undefined
      ? []
      : failingIn(drafts, await lab.run(drafts, { source: input.head, atHead: true }));
    const killers = new Map<Mutant | "head", TestDraft[]>(this.wantsRegression ? [["head", onHead]] : []);
    const unnamed: Mutant[] = [];
    for (const mutant of this.alive) {
      if (Date.now() > input.deadline && [...killers.values(), wanted].flat().length > 0) break;
      const sample = await lab.run(drafts, { source: this.#mutated(mutant) });
      const named = failingIn(drafts, sample);
      if (named.length > 0) killers.set(mutant, named);
      else if (sample.result === "unloaded") this.alive = this.alive.filter((other) => other !== mutant);
      else if (sample.result !== "passed") unnamed.push(mutant);
    }
    for (const mutant of unnamed) {
      killers.set(mutant, await this.#findKiller(mutant, drafts, fewest(killers, wanted)));
    }

    const before = this.kept.length;
    for (let musts = wanted;; musts = []) {
      const chosen = fewest(killers, [...this.kept, ...musts]).slice(this.kept.length).sort((a, b) =>
        a.id - b.id
      );
      if (chosen.length === 0) break;
      const steady = await lab.steady(chosen, this.kept);
      this.kept.push(...steady);
      for (const [key, all] of killers) {
        killers.set(
          key,
          all.filter((draft) => steady.includes(draft) || !chosen.includes(draft)),
        );
      }
    }
    const isKilled = (mutant: Mutant): boolean =>
      killers.get(mutant)?.some((draft) => this.kept.includes(draft)) ?? false;
    this.killed += this.alive.filter(isKilled).length;
    this.alive = this.alive.filter((mutant) => !isKilled(mutant));
    this.regressions.push(...onHead.filter((draft) => this.kept.includes(draft)));
    return this.kept.slice(before);
  }

  #mutated({ edit }: Mutant): string {
    return applyEdits(this.input.source, [edit]);
  }

  /** A run that hangs or crashes names no test, so they are tried one at a time, the `likely` ones first. */
  async #findKiller(
    mutant: Mutant,
    drafts: readonly TestDraft[],
    likely: readonly TestDraft[],
  ): Promise<TestDraft[]> {
    const source = this.#mutated(mutant);
    const order = [...new Set([...likely, ...drafts])];
    for (const draft of order) {
      if (Date.now() > this.input.deadline) break;
      const sample = await this.lab.run([draft], { source });
      if (sample.result === "hung" || failingIn([draft], sample).length > 0) return [draft];
      if (sample.result === "passed") continue;
      // The code no longer loads, which any test would notice.
      this.alive = this.alive.filter((other) => other !== mutant);
      break;
    }
    return [];
  }
}
