import type { Job } from "../../core/job.ts";
import { EXIT_CODES, type Status } from "../../core/status.ts";
import { hasTests, type Packet, pathsOf } from "../../packet/packet.ts";
import { recordSum, untestedPaths } from "../../run/record/batch_members.ts";
import type { Run } from "../../run/record/run.ts";
import { fixturesOf } from "../../verify/fixtures.ts";
import { Judge } from "../../verify/judge.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { combinedPacket } from "./batch_packet.ts";
import { whyIdle } from "./idle.ts";
import { DoneBefore } from "./done_before.ts";
import { type RunOptions, runPacket } from "../exec/run_packet.ts";
import { startRun } from "../../run/lifecycle.ts";
import { recordBaseline, recordEnding, recordModel, recordVerdict } from "../../run/record/enter.ts";
import { mayApply, STATUS } from "../../run/status.ts";

export interface BatchOptions extends RunOptions {
  jobs?: number;
}

/** Whether `later` must wait for `earlier`, because one changes a file that the other reads or changes. */
function dependsOn(later: Packet, earlier: Packet): boolean {
  const touches = (a: Packet, b: Packet): boolean =>
    pathsOf(a.files).some((path) => pathsOf([...b.files, ...b.read]).includes(path));
  return touches(later, earlier) || touches(earlier, later);
}

class Batch {
  readonly members: Run[] = [];
  changes: FileChange[] = [];

  constructor(
    private readonly job: Job,
    private readonly run: Run,
    private readonly options: BatchOptions,
    private readonly done: DoneBefore,
  ) {}

  async runAll(packets: readonly Packet[]): Promise<void> {
    const active = new Map<Packet, Promise<void>>();
    const queue = packets.entries();
    const work = async (slot: number): Promise<void> => {
      for (const [index, packet] of queue) {
        if (this.job.signal.aborted) return;
        const blockers = [...active].filter(([other]) => dependsOn(packet, other)).map(([, finished]) =>
          finished
        );
        const finished = Promise.all(blockers).then(() => this.#runMember(packet, index, slot));
        active.set(packet, finished);
        await finished;
        active.delete(packet);
      }
    };
    const endings = await Promise.allSettled(
      Array.from({ length: this.options.jobs ?? 1 }, (_, slot) => work(slot)),
    );
    for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
    this.job.signal.throwIfAborted();
  }

  async #runMember(packet: Packet, index: number, slot: number): Promise<void> {
    const spec = { kind: "packet", packet, memberOf: { batch: this.run, index } } as const;
    const member = await startRun(this.job, spec, async (job, member) => {
      const earlier = this.changes;
      const idle = this.run.record.packet.each && await whyIdle(job, packet, earlier);
      if (idle) return recordEnding(member, { status: "clean", message: idle });
      const done = await this.done.find(packet, earlier);
      if (!done) return await runPacket(job, member, { ...this.options, audit: undefined, earlier, slot });
      const { id, status, model, tests, watched } = done.run.record;
      const message = `Done before, by run ${id}.`;
      recordModel(member, model);
      recordBaseline(member, tests.before, watched);
      await recordVerdict(member, { status, message, changes: done.changes, log: "", tests: tests.after });
    });
    this.members[index] = member;
    if (!STATUS[member.record.status].joinsBatch) return;
    const changes = await member.changes();
    this.changes = combine(this.changes, changes);
  }

  /** Makes the sum of the changes the batch's own, and judges it. */
  async conclude(): Promise<void> {
    const { job, run, changes } = this;
    const end = (status: Status): void => recordEnding(run, { status, message: "" });
    const records = this.members.map(({ record }) => record);
    const taken = records.filter(({ status }) => STATUS[status].joinsBatch);
    const changed = taken.filter(({ files }) => files.length > 0);
    const { goal, each } = run.record.packet;
    const packet = { ...combinedPacket(taken.map((record) => record.packet)), goal, each };
    await run.propose(changes);
    recordModel(run, records.find(({ model }) => model)?.model ?? "");
    if (changed.length === 0) {
      return end((records.find(({ status }) => EXIT_CODES[status] !== 0) ?? records[0]!).status);
    }
    recordSum(run, packet, changed);
    if (this.options.verify === false || !hasTests(packet.checks)) {
      return end(changed.some(({ status }) => status === "needs_review") ? "needs_review" : "drafted");
    }
    const fixtures = await fixturesOf(await PathGuard.open(job.root), packet);
    const untested = untestedPaths(changed);
    const given = { checks: packet.checks, targets: packet.files, fixtures, asked: packet, untested };
    await using judge = await Judge.open(job, given);
    if (judge.needsReview) return end("needs_review");
    recordBaseline(run, (await judge.baseline()).result, run.record.watched);
    const verdict = await judge.verify(changes);
    await recordVerdict(run, { ...verdict, changes });
    if (verdict.status === "verified" && untested.length > 0) {
      recordEnding(run, { ...verdict, status: "drafted" });
    }
  }
}

/** Runs each packet on top of those before it. One that fails is left out, and does not stop the rest. */
export async function runBatch(
  job: Job,
  run: Run,
  packets: readonly Packet[],
  options: BatchOptions,
): Promise<void> {
  const batch = new Batch(job, run, options, await DoneBefore.open(job.root));
  await batch.runAll(packets);
  await batch.conclude();
  if (options.audit && run.record.files.length > 0 && mayApply(run.record.status)) {
    await (await import("../../run/audit/audit.ts")).auditRuns(job, [run], options.audit);
  }
}
