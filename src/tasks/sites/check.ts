import { newFault } from "../../syntax/faults.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import type { EditBatch } from "./batch.ts";
import { culprits } from "./bisect.ts";
import { compareSites, keyOf, kindOf, type Placed } from "./compare.ts";
import type { Hunt } from "./hunt.ts";
import type { Site } from "./site.ts";
import type { SiteStep } from "./weave.ts";
import type { Working } from "./working.ts";

/** Why an edit was taken out: in a few words for the receipt, and for the model. */
export interface Rejection {
  why: string;
  feedback: string;
  byTests?: boolean;
}

const BROKEN: Rejection = {
  why: "the edit broke the file's syntax or encoding",
  feedback: "Your code had a syntax error, or a character that the file cannot hold.",
};

const causing = ({ rule, message }: Site): Rejection => (
  { why: `the edit caused ${rule || message}`, feedback: `Your code caused this: ${rule} ${message}` }
);

const lastStageOf = (sites: readonly Site[]): number =>
  sites.reduce((last, { stage = 0 }) => Math.max(last, stage), 0);

/** Keeps the edits after which their site is gone and no other has appeared, and knows the sites that are left. */
export class Checker<S extends Site> {
  sites: Placed<S>[] = [];
  /** How many sites each step cleared. */
  readonly cleared = new WeakMap<SiteStep, number>();
  /** How long it takes to find the sites. */
  seconds = 0;
  /** The sites of each stage, when the command first got to it. */
  #foundAnyway = 0;
  #furthestStage = 0;
  /** Sites that came to light when a step removed what hid them. */
  readonly #revealed = new Map<SiteStep, number>();
  /** New sites that the tool should mend by itself, and the steps that must go if it does not. */
  readonly #debts = new Map<string, SiteStep[]>();
  #unchecked: SiteStep[] = [];

  constructor(
    private readonly hunt: Hunt<S>,
    private readonly files: Working,
    private readonly syntax: Syntax,
    private readonly blame: (step: SiteStep, blame: Rejection) => Promise<void>,
  ) {}

  get found(): number {
    const revealed = this.files.steps.reduce((sum, step) => sum + (this.#revealed.get(step) ?? 0), 0);
    return Math.max(this.sites.length, this.#foundAnyway + revealed);
  }

  unchecked(): SiteStep[] {
    return this.#unchecked;
  }

  async start(): Promise<void> {
    this.sites = await this.#find();
    this.#foundAnyway = this.sites.length;
    this.#furthestStage = lastStageOf(this.sites);
  }

  /** Takes the batch in, and gives the steps that stay. All is well after one search; each fault costs more. */
  async check(batch: EditBatch): Promise<SiteStep[]> {
    const before = this.sites;
    const lastStage = lastStageOf(before);
    const isReached = ({ stage = 0 }: Site): boolean => stage <= lastStage;
    const texts = new Map([...batch.steps.keys()].map(({ path }) => [path, this.files.opened(path)!.text]));
    this.#unchecked = [...batch.steps.keys()];
    await this.files.take(batch.steps);
    await this.#drop(await this.#unparsable(texts));
    for (;;) {
      const kept = this.#unchecked;
      const after = await this.#find();
      const { useless, caused, strays, cleared } = compareSites(before, after.filter(isReached), kept);
      const faults = new Map(
        useless.map((
          step,
        ): [SiteStep, Rejection] => [step, { why: "the edit did not help", feedback: this.hunt.remains }]),
      );
      // What hid other findings is gone, so those on lines that the step only wrote again may be old ones too.
      const unblocker = kept.find((step) => !faults.has(step) && step.sites.some(({ blocks }) => blocks));
      const isOwnFault = (site: Site): boolean => !site.fixable && (!unblocker || !!site.blocks);
      for (const [step, sites] of caused) {
        if (sites.some(isOwnFault)) faults.set(step, causing(sites.find(isOwnFault)!));
      }
      const unexplained = unblocker ? [] : strays.filter(({ fixable }) => !fixable);
      if (faults.size === 0 && unexplained.length > 0 && kept.length > 0) {
        await this.#drop(await this.#causes(unexplained, before));
      } else if (faults.size > 0) await this.#drop([...faults]);
      else {
        for (const [step, count] of cleared) this.cleared.set(step, count);
        if (unblocker) this.#revealed.set(unblocker, strays.length + [...caused.values()].flat().length);
        else {
          for (const [step, sites] of caused) for (const site of sites) this.#debts.set(keyOf(site), [step]);
          for (const site of strays) {
            this.#debts.set(
              keyOf(site),
              kept.filter(({ path }) => path === site.path),
            );
          }
        }
        this.#foundAnyway += after.filter(({ stage = 0 }) => stage > this.#furthestStage).length;
        this.#furthestStage = Math.max(this.#furthestStage, lastStageOf(after));
        [this.sites, this.#unchecked] = [after, []];
        return kept;
      }
    }
  }

  /** Takes out steps that were kept before, and any others that only passed beside them. */
  async reject(faults: readonly [SiteStep, Rejection][]): Promise<void> {
    await this.#drop(faults);
    this.sites = await this.#find();
  }

  /** Takes out the steps whose new sites the tool has not mended after all. Says whether there were any. */
  async settleDebts(): Promise<boolean> {
    const taken = new Set(this.files.steps);
    const faults = this.sites.flatMap((site) =>
      (this.#debts.get(keyOf(site)) ?? []).filter((step) => taken.has(step)).map((
        step,
      ): [SiteStep, Rejection] => [step, causing(site)])
    );
    if (faults.length > 0) await this.reject(faults);
    return faults.length > 0;
  }

  async #find(without: readonly SiteStep[] = []): Promise<Placed<S>[]> {
    const startedAt = performance.now();
    const sites: Placed<S>[] = await this.hunt.find(this.files, without);
    this.seconds = (performance.now() - startedAt) / 1000;
    if (without.length > 0) return sites;
    const placed: Placed<S>[] = [];
    for (const site of sites) {
      const lines = site.closed ? undefined : (await this.files.open(site.path))?.lines;
      const at = lines?.[Math.max(0, Math.min(site.line, lines.length) - 1)];
      placed.push({ ...site, at, closed: site.closed ?? (at ? undefined : "this file may not change") });
    }
    return placed;
  }

  async #drop(faults: readonly [SiteStep, Rejection][]): Promise<void> {
    for (const [step, blame] of new Map(faults)) await this.blame(step, blame);
    const gone = new Set(await this.files.drop(faults.map(([step]) => step)));
    this.#unchecked = this.#unchecked.filter((step) => !gone.has(step));
  }

  /** The model's edits were parsed as they were read, but not those of a rule or a replay, nor all together. */
  async #unparsable(texts: ReadonlyMap<string, string>): Promise<[SiteStep, Rejection][]> {
    const faults: [SiteStep, Rejection][] = [];
    for (const [path, steps] of Map.groupBy(this.#unchecked, ({ path }) => path)) {
      const file = this.files.opened(path)!;
      const parse = await this.syntax.parserFor(file);
      const isBroken = (text: string): boolean =>
        !this.files.canHold(path, text) ||
        (!!parse && parse(text).faults.length > 0 && !!newFault(parse(texts.get(path)!), parse(text)));
      if (!isBroken(file.text)) continue;
      const whole = { names: ["syntax"] };
      const guilty = await culprits(
        steps.map((step) => [step]),
        whole,
        (without) => Promise.resolve(isBroken(file.textWithout(new Set(without))) ? whole : undefined),
      );
      for (const step of guilty.keys()) faults.push([step, BROKEN]);
    }
    return faults;
  }

  /** Which steps brought about sites on lines that they did not touch, such as the callers of a changed function. */
  async #causes(strays: readonly Site[], before: readonly Site[]): Promise<[SiteStep, Rejection][]> {
    const allowed = Map.groupBy(before, kindOf);
    const byKind = new Map(strays.map((site) => [kindOf(site), site]));
    const kins = [...Map.groupBy(this.#unchecked, (step) => step.kin ?? step).values()];
    const guilty = await culprits(kins, { names: [...byKind.keys()] }, async (without) => {
      const now = Map.groupBy(await this.#find(without), kindOf);
      const names = [...byKind.keys()].filter((kind) =>
        (now.get(kind)?.length ?? 0) > (allowed.get(kind)?.length ?? 0)
      );
      return names.length > 0 ? { names } : undefined;
    });
    return [...guilty].map(([step, { names }]) => [step, causing(byKind.get(names[0]!)!)]);
  }
}
