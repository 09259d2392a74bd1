import { Confined } from "../../core/confined.ts";
import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { readGrammar } from "../../core/runtime.ts";
import { plural } from "../../core/text.ts";
import { configuredEndpoint } from "../../model/servers/endpoint.ts";
import { recordBaseline, recordCover, recordEnding, recordVerdict } from "../../run/record/enter.ts";
import type { CoverRecord, MutantsRecord } from "../../run/record/record.ts";
import type { Run } from "../../run/record/run.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { guardCase, Judge } from "../../verify/judge.ts";
import { type Mutant, survivorOf } from "../../verify/mutants/mutate.ts";
import {
  type MutantScene,
  testsReaching,
  textIn,
  tryMutants,
  withTexts,
} from "../../verify/mutants/survey.ts";
import { Testbed, testsRun } from "../../verify/mutants/testbed.ts";
import { ranCount, readReport } from "../../verify/output/report.ts";
import { lendModel, type ModelLoan } from "../model_loan.ts";
import { attemptsFor, deadlineFor, type TaskOptions } from "../task.ts";
import { openStand, type Stand } from "./canary.ts";
import type coverSubject from "./cover.worker.ts";
import type { TestDesk } from "./desk.ts";
import type { CodeVersion, CoverOutcome } from "./host.ts";
import { brokenText, type CoverPlan, faultsOf } from "./plan.ts";
import type { CoverSubject } from "./subjects.ts";

/** A run of code that should be sound is given this many times as long as a mutant's. */
const PATIENCE = 4;

/** The unconfined side of `lex cover`: it runs the tests, and lends the Worker the model for one function at a time. */
export class CoverRun implements AsyncDisposable {
  readonly #held = new AsyncDisposableStack();
  readonly #cover: CoverRecord;
  readonly #mutants: Required<MutantsRecord> = { total: 0, killed_before: 0, killed: 0, survivors: [] };
  readonly #deadline: number;
  readonly #loan: ModelLoan;
  #confined: Confined | undefined;
  #scene!: MutantScene;
  /** The functions that there was time for. */
  #done = 0;

  constructor(
    private readonly job: Job,
    private readonly run: Run,
    private readonly plan: CoverPlan,
    private readonly syntax: Syntax,
    private readonly options: TaskOptions,
  ) {
    this.#deadline = deadlineFor(run.record.packet);
    this.#cover = {
      kept: 0,
      suspects: [],
      regressions: [],
      ...plan.isInferred && { inferred: plan.checks.test },
    };
    this.#loan = lendModel(job, run, this.#held);
  }

  async work(): Promise<void> {
    const { job, run, plan: { checks, desks, subjects } } = this;
    await this.#save();
    if (subjects.length === 0) {
      return recordEnding(run, { status: "clean", message: "No function changed since HEAD." });
    }
    const targets = desks.map(({ into }) => ({ path: into }));
    const judge = this.#held.use(await Judge.open(job, { ...guardCase(checks, []), targets }));
    if (judge.needsReview) {
      throw invalid(
        "No OS sandbox works here, and lex cover must run the model's tests to choose among them",
        "Run `lex doctor` to get one, or add --no-sandbox.",
      );
    }
    const baseline = await judge.baseline();
    const usual = await judge.trialsBefore();
    if (baseline.log) await run.write("before.log", baseline.log);
    recordBaseline(run, baseline.result, {});
    for (const message of baseline.warnings) run.warn(message);
    this.#scene = { rig: judge.rig, changes: [] };
    for (const desk of desks) await this.#coverFile(desk, new Testbed(judge.rig, usual));
    await this.#conclude(judge, testsRun(usual));
  }

  async #coverFile(desk: TestDesk, all: Testbed): Promise<void> {
    const { syntax, job } = this;
    const subjects = this.plan.subjects.filter(({ path }) => path === desk.source);
    let stand: Stand | undefined;
    for (const subject of subjects) {
      if (Date.now() > this.#deadline) return;
      // Slow tests must leave the model some of the time.
      const halfTime = (Date.now() + this.#deadline) / 2;
      job.emit({ type: "covering", subject: subject.symbol, kept: this.#cover.kept });
      const source = (await textIn(this.#scene, desk.source))!;
      const broken = await brokenText(syntax, source, [subject]);
      const reaching = await testsReaching(this.#scene, all, [[desk.source, broken]]);
      const { killed, alive, untried } = await tryMutants(
        this.#scene,
        reaching,
        await faultsOf(syntax, source, subject),
        this.#deadline,
        halfTime,
      );
      if (untried > 0) {
        this.run.warn(
          `There was no time to run the existing tests on ${
            plural(untried, "more mutant")
          } of ${subject.symbol}. Give a quicker --test, or raise --max-seconds.`,
        );
      }
      this.#mutants.killed_before += killed.length;
      const hasWork = alive.length + subject.cases.length > 0 ||
        (subject.isChanged && this.plan.head.get(desk.source));
      if (Date.now() <= this.#deadline) this.#done++;
      if (!hasWork || Date.now() > this.#deadline) {
        await this.#count(killed.length, alive);
        continue;
      }
      stand ??= await openStand(this.#scene, syntax, desk, subject);
      const outcome = await this.#ask(stand, subject, {
        source,
        broken,
        alive,
        isPartlyCovered: killed.length > 0,
      });
      if (outcome.into) {
        this.#scene = { ...this.#scene, changes: await withTexts(this.#scene, [[desk.into, outcome.into]]) };
      }
      this.#cover.kept += outcome.kept;
      this.#cover.suspects.push(...outcome.suspects);
      this.#cover.regressions.push(...outcome.regressions);
      for (const message of outcome.warnings) this.run.warn(message);
      await this.#count(killed.length + outcome.killed, outcome.alive);
    }
  }

  async #ask(
    stand: Stand,
    subject: CoverSubject,
    known: { source: string; broken: string; alive: Mutant[]; isPartlyCovered: boolean },
  ): Promise<CoverOutcome> {
    const { job, run, plan } = this;
    const { desk } = stand;
    const input = {
      ...known,
      root: job.root,
      desk,
      subject,
      briefing: plan.briefing,
      into: await textIn(this.#scene, desk.into),
      head: subject.isChanged && plan.head.get(desk.source) || undefined,
      attempts: attemptsFor(job, run.record.packet, this.options),
      deadline: this.#deadline,
    };
    const sample = async ({ source, into, atHead, isSound, repeated }: CodeVersion) => {
      const texts = new Map(
        [...atHead ? plan.head : []].filter((entry): entry is [string, string] => entry[1] !== null),
      );
      if (source !== undefined) texts.set(desk.source, source);
      const changes = await withTexts(this.#scene, texts.set(desk.into, into));
      return await stand.testbed.sample(
        changes,
        isSound ? PATIENCE : 1,
        repeated ? stand.repeating : undefined,
      );
    };
    this.#confined ??= this.#held.use(new Confined(job.root, configuredEndpoint(job).url));
    const host = { ...this.#loan, readGrammar, emit: job.emit, sample };
    return await this.#confined.run<typeof coverSubject>("cover", input, host, job.signal);
  }

  async #count(killed: number, alive: readonly Mutant[]): Promise<void> {
    this.#mutants.killed += killed;
    this.#mutants.total += killed + alive.length;
    this.#mutants.survivors.push(...alive.map(survivorOf));
    await this.run.propose([...this.#scene.changes]);
    await this.#save();
  }

  async #save(): Promise<void> {
    recordCover(this.run, this.#cover, this.#mutants, this.plan.checks);
    await this.run.save();
  }

  async #conclude(judge: Judge, ranBefore: number): Promise<void> {
    const { job, run, plan } = this;
    const { changes } = this.#scene;
    const left = plan.subjects.length - this.#done;
    const isLate = Date.now() > this.#deadline;
    const stopped = isLate &&
      `Stopped at the time limit${left > 0 ? `, with ${plural(left, "function")} to go` : ""}.`;
    if (changes.length === 0) {
      const isClean = !isLate && this.#mutants.survivors.length === 0 &&
        plan.subjects.every(({ cases }) => cases.length === 0);
      const message = stopped ? `${stopped} Raise --max-seconds.` : "";
      return recordEnding(run, { status: isClean ? "clean" : "failed", message });
    }
    const verdict = await judge.verify(changes, guardCase(plan.checks, changes));
    const { tally } = readReport(verdict.log, job.root);
    const isUnseen = verdict.status === "verified" && tally !== undefined && ranCount(tally) <= ranBefore;
    const message = isUnseen
      ? "The test command does not run the new tests: widen it, or choose another file with --into."
      : verdict.status !== "verified" && verdict.message;
    await recordVerdict(run, {
      ...verdict,
      status: isUnseen ? "unproven" : verdict.status,
      message: [message, stopped].filter(Boolean).join(" "),
    });
    await this.#save();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#held.disposeAsync();
  }
}
