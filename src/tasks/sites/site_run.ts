import { Confined, type Task, type TaskName } from "../../core/confined.ts";
import type { Job } from "../../core/job.ts";
import { readGrammar } from "../../core/runtime.ts";
import { configuredEndpoint } from "../../model/servers/endpoint.ts";
import { hasTests, type Packet } from "../../packet/packet.ts";
import { recordBaseline, recordSites, recordVerdict } from "../../run/record/enter.ts";
import type { Run } from "../../run/record/run.ts";
import { siteStatus } from "../../run/status.ts";
import { guardCase, Judge } from "../../verify/judge.ts";
import type { Verdict } from "../../verify/verdict.ts";
import { type FileChange, fingerprint, hashOf } from "../../workspace/change.ts";
import { grantedReads, Snapshot } from "../../workspace/snapshot.ts";
import { lendModel } from "../model_loan.ts";
import { attemptsFor, deadlineFor, type TaskOptions } from "../task.ts";
import type { SitesHost, SitesInput, SitesOutcome } from "./host.ts";
import { earlierAnswers, rememberAnswer } from "./memory.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { pathsInReach } from "./reach.ts";

type SitesTask = Task<SitesInput, SitesOutcome, object>;

async function inputFor(job: Job, packet: Packet, options: TaskOptions): Promise<SitesInput> {
  return {
    root: job.root,
    granted: grantedReads(job),
    packet,
    paths: await pathsInReach(new Snapshot(await PathGuard.open(job.root), []), packet.within),
    attempts: attemptsFor(job, packet, options),
    jobs: options.jobs ?? 1,
    deadline: deadlineFor(packet),
    remembered: [],
  };
}

/** The sites that a task would work on. Nothing is changed, and no model is asked. */
export async function findSites(
  job: Job,
  packet: Packet,
  task: TaskName,
  lent: object = {},
): Promise<SitesOutcome> {
  using confined = new Confined(job.root);
  const input = { ...await inputFor(job, packet, {}), dryRun: true };
  return await confined.run<SitesTask>(
    task,
    input,
    { readGrammar, emit: job.emit, ...lent },
    job.signal,
  );
}

/** The unconfined side of a task on sites: lends the engine the model, the tests and the run's folder. */
export class SiteRun implements AsyncDisposable {
  readonly #held = new AsyncDisposableStack();
  /** The last change that passed, which is the only one to be asked about again. */
  #passed: { key: string; verdict: Verdict } | undefined;
  #judge: Judge | undefined;

  constructor(private readonly job: Job, private readonly run: Run, private readonly options: TaskOptions) {}

  /** Runs the engine in the Worker's `task`, which is also lent the functions of `lent`. */
  async work(task: TaskName, lent: object = {}, needsModel = true): Promise<SitesOutcome> {
    const { job, run } = this;
    const { packet } = run.record;
    using confined = new Confined(job.root, needsModel ? configuredEndpoint(job).url : undefined);
    const input = {
      ...await inputFor(job, packet, this.options),
      remembered: needsModel ? await earlierAnswers(run) : [],
    };
    return await confined.run<SitesTask>(task, input, { ...this.#host(), ...lent }, job.signal);
  }

  /** Makes the outcome the run's result. `notes` follow the count of sites in its message. */
  async conclude(outcome: SitesOutcome, notes: string[] = []): Promise<void> {
    const { changes, sites, stopped } = outcome;
    const { packet } = this.run.record;
    await this.#save(outcome);
    const mustWait = this.#judge?.needsReview && changes.length > 0;
    const verdict = changes.length > 0 && !mustWait ? await this.#verdictOn(changes) : undefined;
    const isTested = verdict !== undefined && verdict.status !== "drafted";
    const tests = mustWait
      ? "No OS sandbox works here, so the tests were not run."
      : isTested
      ? verdict.message
      : changes.length > 0 && (hasTests(packet.checks) && verdict?.message || "No tests ran.");
    await recordVerdict(this.run, {
      status: mustWait ? "needs_review" : siteStatus(packet, sites, verdict?.status ?? "drafted"),
      message: [...notes, tests, stopped].filter(Boolean).join(" "),
      changes: verdict?.changes ?? changes,
      log: verdict?.log ?? "",
      tree: verdict?.tree,
      tests: !isTested ? "not_run" : verdict.status === "failed" ? "failed" : "passed",
    });
  }

  #host(): SitesHost {
    const { job, run } = this;
    return {
      readGrammar,
      emit: job.emit,
      begin: async () => {
        const startedAt = performance.now();
        await this.#begin();
        return (performance.now() - startedAt) / 1000;
      },
      ...lendModel(job, run, this.#held),
      harmOf: async (changes) => {
        const verdict = this.#judge?.needsReview || changes.length === 0
          ? undefined
          : await this.#verdictOn(changes);
        return verdict?.status === "failed"
          ? { names: verdict.broke ?? [], feedback: verdict.feedback }
          : undefined;
      },
      remember: (entry) => rememberAnswer(run, entry),
      save: (outcome) => this.#save(outcome),
    };
  }

  async #begin(): Promise<void> {
    const { job, run } = this;
    const { checks } = run.record.packet;
    if (this.options.verify === false || !(hasTests(checks) || checks.format.length > 0)) return;
    this.#judge = this.#held.use(await Judge.open(job, guardCase(checks, [])));
    const baseline = await this.#judge.baseline();
    if (baseline.log) await run.write("before.log", baseline.log);
    recordBaseline(run, baseline.result, {});
    for (const message of baseline.warnings) run.warn(message);
  }

  async #verdictOn(changes: readonly FileChange[]): Promise<Verdict | undefined> {
    if (!this.#judge) return undefined;
    const key = hashOf(JSON.stringify(changes.map(({ path, after }) => [path, fingerprint(after)]).sort()));
    if (this.#passed?.key === key) return this.#passed.verdict;
    const verdict = await this.#judge.verify(changes, guardCase(this.run.record.packet.checks, changes));
    if (verdict.status !== "failed") this.#passed = { key, verdict };
    return verdict;
  }

  async #save({ changes, sites, digest }: SitesOutcome): Promise<void> {
    await this.run.propose(changes);
    await recordSites(this.run, sites, digest);
    await this.run.save();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#held.disposeAsync();
  }
}
