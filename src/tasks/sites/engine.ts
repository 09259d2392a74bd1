import type { Remote } from "../../core/confined.ts";
import { explain, LexError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { EditBatch } from "./batch.ts";
import { culprits } from "./bisect.ts";
import { Checker } from "./check.ts";
import type { Placed } from "./compare.ts";
import type { SitesHost, SitesInput, SitesOutcome } from "./host.ts";
import { countByWay, digestOf } from "./outcome.ts";
import { Proposer } from "./propose.ts";
import type { Hunt } from "./hunt.ts";
import type { Site } from "./site.ts";
import type { SiteStep } from "./weave.ts";
import type { Working } from "./working.ts";

/** Saving writes every changed file, so it is given at most this share of the time. */
const SAVING_SHARE = 0.1;
const MIN_ASKING_SECONDS = 5;
/** Between two runs of the tests, the model goes on for this many times as long as the last one took. */
const ASKING_PER_TEST = 3;
const MAX_FRUITLESS_TESTS = 3;

/**
 * Mends sites in rounds: a batch of edits is made, the cheapest way first, and checked by finding the sites again.
 * When nothing more can be tried the tests judge the sum, and the sites of the edits that fail them are tried anew.
 */
export class SiteEngine<S extends Site> {
  readonly #checker: Checker<S>;
  readonly #proposer: Proposer<S>;
  /** The steps that passed the tests together. */
  #tested = new Set<SiteStep>();
  #stopped: string | undefined;
  #nextSave = 0;
  #testsEarly = true;
  /** How long the tests took on the way, and how long the model had been asked by then. */
  #testSeconds = 0;
  #askedAtTest = 0;
  #fruitlessTests = 0;

  constructor(
    private readonly hunt: Hunt<S>,
    private readonly files: Working,
    syntax: Syntax,
    private readonly input: SitesInput,
    private readonly host: Remote<SitesHost>,
    private readonly signal: AbortSignal,
  ) {
    this.#proposer = new Proposer(hunt, files, syntax, input, host, signal);
    this.#checker = new Checker(hunt, files, syntax, (step, blame) => this.#proposer.blame(step, blame));
  }

  async run(): Promise<SitesOutcome> {
    await this.#checker.start();
    if (this.input.dryRun || this.#checker.sites.every(({ closed }) => closed)) return await this.#outcome();
    this.#testSeconds = await this.host.begin();
    try {
      do while (await this.#round()); while (!await this.#passesTests());
    } catch (error) {
      await this.files.drop(this.#checker.unchecked());
      await this.host.save(await this.#outcome());
      throw error;
    }
    return await this.#outcome();
  }

  /** Says whether there may be more to do. */
  async #round(): Promise<boolean> {
    this.signal.throwIfAborted();
    this.#report();
    if (Date.now() >= this.input.deadline) this.#stopped ??= "The time ran out.";
    if (this.#stopped) return false;
    const batch = new EditBatch(this.files);
    const { sites, seconds } = this.#checker;
    const tried = await this.#proposer.fill(batch, sites, seconds).catch(async (error) => {
      // A search that needs no command can still check what was made before a cancel.
      if (this.signal.aborted && batch.steps.size > 0) await this.#checker.check(batch);
      // Without a model, what is done so far is still worth testing.
      const isWorthIt = this.files.steps.length + batch.steps.size > 0;
      if (!isWorthIt || !(error instanceof LexError) || error.status !== "server_error") throw error;
      this.#stopped = explain(error);
      return false;
    });
    if (batch.steps.size === 0) return tried || await this.#checker.settleDebts() || this.#stopTestingEarly();
    this.#proposer.learn(await this.#checker.check(batch));
    await this.#testEarly();
    // With no site left, the result is about to be saved anyway.
    if (this.#checker.sites.length > 0 && performance.now() >= this.#nextSave) {
      const startedAt = performance.now();
      await this.host.save(await this.#outcome());
      this.#nextSave = startedAt + (performance.now() - startedAt) / SAVING_SHARE;
    }
    return true;
  }

  /**
   * A wrong edit is copied, and shown as an example, until the tests find it out. So they also run on the way, as often
   * as is cheap beside the model's time. Edits that only work together fail that way, and then get a second chance.
   */
  async #testEarly(): Promise<void> {
    const asked = this.#proposer.seconds;
    const interval = Math.max(MIN_ASKING_SECONDS, ASKING_PER_TEST * this.#testSeconds);
    if (!this.#testsEarly || asked - this.#askedAtTest < interval) return;
    this.#askedAtTest = asked;
    const startedAt = performance.now();
    const kept = new Set(this.#tested);
    const passes = await this.#passesTests();
    this.#testSeconds = (performance.now() - startedAt) / 1000;
    const hasGained = this.#tested.difference(kept).size > 0;
    this.#fruitlessTests = passes || hasGained ? 0 : this.#fruitlessTests + 1;
    if (this.#fruitlessTests >= MAX_FRUITLESS_TESTS) this.#stopTestingEarly();
  }

  /** Says whether any edit gets a second chance. */
  #stopTestingEarly(): boolean {
    const wasOn = this.#testsEarly;
    this.#testsEarly = false;
    return wasOn && this.#proposer.pardon();
  }

  /** If the sum fails, takes out the edits that are to blame. */
  async #passesTests(): Promise<boolean> {
    await this.#checker.settleDebts();
    const suspects = this.files.steps.filter((step) => step.way !== "imports" && !this.#tested.has(step));
    const harm = suspects.length > 0 && await this.host.harmOf(await this.files.changes());
    if (!harm) {
      this.#tested = new Set(this.files.steps);
      return true;
    }
    const kins = [...Map.groupBy(suspects, (step) => step.kin ?? step).values()];
    const guilty = await culprits(
      kins,
      harm,
      async (without) => this.host.harmOf(await this.files.changes(without)),
    );
    await this.#checker.reject(
      [...guilty].map(([step, { names, feedback }]) => {
        const more = names.length > 1 ? ` and ${plural(names.length - 1, "other")}` : "";
        return [step, { why: `breaks ${names[0] ?? "the tests"}${more}`, feedback, byTests: true }];
      }),
    );
    // What is left is tested again, but a failure then is laid at the door of all of it.
    const rest = await this.host.harmOf(await this.files.changes());
    this.#tested = new Set(rest ? [] : this.files.steps);
    return false;
  }

  #report(): void {
    const { sites, found } = this.#checker;
    const event = {
      type: "sites",
      done: found - sites.length,
      found,
      ...this.#proposer.forecast(sites),
    } as const;
    this.host.emit(event).catch(() => {});
  }

  #whyUntried({ fixable, follows }: Site): string {
    if (this.input.dryRun) return fixable ? "rule" : follows ? "follows from the others" : "model";
    return follows && !this.#stopped ? "waits for the others in its file" : "not reached";
  }

  async #outcome(): Promise<SitesOutcome> {
    const { sites, found, cleared } = this.#checker;
    const done = found - sites.length;
    const left = sites.map((site: Placed) => {
      const { path, line, rule, message } = site;
      const why = site.closed ?? this.#proposer.whyLeft(site) ?? this.#whyUntried(site);
      return { path, line, rule, message: [rule, message].filter(Boolean).join(" "), why };
    });
    return {
      changes: await this.files.changes(),
      sites: {
        found,
        done,
        by: countByWay(done, this.files.steps.map((step) => [step, cleared.get(step) ?? 0])),
        left,
        ...this.hunt.fixer && { fixer: this.hunt.fixer },
      },
      digest: digestOf(this.files),
      stopped: this.#stopped,
    };
  }
}
