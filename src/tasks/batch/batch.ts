import type { Job } from "../../core/job.ts";
import { EXIT_CODES } from "../../core/status.ts";
import { hasTests, type Packet, pathsOf } from "../../packet/packet.ts";
import { APPLICABLE } from "../../run/apply/apply.ts";
import { TAKEN } from "../../run/record/batch_members.ts";
import { Run } from "../../run/record/run.ts";
import { fixturesOf } from "../../verify/fixtures.ts";
import { Judge } from "../../verify/judge.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { combinedPacket } from "./batch_packet.ts";
import { DoneBefore } from "./done_before.ts";
import { type RunOptions, runPacket } from "../exec/run_packet.ts";
import { workOn } from "../../run/lifecycle.ts";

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
    const member = await Run.create(this.job.root, { kind: "packet", packet, batch: this.run.id });
    using _held = await member.hold();
    await member.save();
    this.members[index] = member;
    this.run.record.members = this.members.flatMap(({ id }) => [id]);
    await this.run.save();
    await workOn(this.job, member, async (job) => {
      const earlier = this.changes;
      const done = await this.done.find(packet, earlier);
      if (!done) return await runPacket(job, member, { ...this.options, audit: undefined, earlier, slot });
      const { status, model, tests, watched } = done.run.record;
      await member.propose(done.changes);
      Object.assign(member.record, {
        status,
        model,
        tests,
        watched,
        message: `Done before, by run ${done.run.id}.`,
      });
    });
    if (!TAKEN.includes(member.record.status)) return;
    const changes = await member.changes();
    this.changes = combine(this.changes, changes);
  }

  /** Makes the sum of the changes the batch's own, and judges it. */
  async conclude(): Promise<void> {
    const { job, run, changes } = this;
    const records = this.members.map(({ record }) => record);
    const taken = records.filter(({ status }) => TAKEN.includes(status));
    const changed = taken.filter(({ files }) => files.length > 0);
    const { goal, each } = run.record.packet;
    const packet = { ...combinedPacket(taken.map((record) => record.packet)), goal, each };
    const watched = changed.flatMap((record) => Object.entries(record.watched))
      .filter(([path]) => !changes.some((change) => change.path === path));
    await run.propose(changes);
    run.record.model = records.find(({ model }) => model)?.model ?? "";
    if (changed.length === 0) {
      run.record.status = (records.find(({ status }) => EXIT_CODES[status] !== 0) ?? records[0]!).status;
      return;
    }
    Object.assign(run.record, { packet, watched: Object.fromEntries(watched) });
    if (this.options.verify === false || !hasTests(packet.checks)) {
      run.record.status = changed.some(({ status }) => status === "needs_review")
        ? "needs_review"
        : "drafted";
      return;
    }
    const fixtures = await fixturesOf(await PathGuard.open(job.root), packet);
    await using judge = await Judge.open(job, { checks: packet.checks, targets: packet.files, fixtures });
    if (judge.needsReview) return void (run.record.status = "needs_review");
    run.record.tests.before = (await judge.baseline()).result;
    const verdict = await judge.verify(changes);
    await run.write("test.log", verdict.log);
    const untested = changed.some((record) =>
      record.status === "drafted" && record.packet.testAfter.length === 0
    );
    run.record.status = verdict.status === "verified" && untested ? "drafted" : verdict.status;
    run.record.message = verdict.message;
    run.record.tests.after = verdict.status === "failed" ? "failed" : "passed";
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
  if (options.audit && run.record.files.length > 0 && APPLICABLE.includes(run.record.status)) {
    await (await import("../../run/audit/audit.ts")).auditRuns(job, [run], options.audit);
  }
}
