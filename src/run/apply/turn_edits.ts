import type { Job } from "../../core/job.ts";
import { type Checks, packetWith } from "../../packet/packet.ts";
import type { AttemptRecord, Restore } from "../record/record.ts";
import { restoreFor } from "./restore.ts";
import type { Run } from "../record/run.ts";
import { writeChanges } from "./transaction.ts";
import { combine, type FileChange, fingerprint, isChange } from "../../workspace/change.ts";
import { openRun } from "../lifecycle.ts";
import { recordEffort } from "../record/enter.ts";

/** Writes one turn's edits to the user's files, and keeps them as an applied run so that undo takes them back. */
export class TurnEdits implements Disposable {
  changes: FileChange[] = [];
  /** Made at the first write, and saved after each. */
  run: Run | undefined;
  readonly #held = new DisposableStack();
  readonly #restore: Restore = { modes: [], folders: [], members: [] };

  constructor(private readonly job: Job, private readonly goal: string, private readonly checks?: Checks) {}

  async write(changes: readonly FileChange[]): Promise<void> {
    const { job, goal } = this;
    const { modes, folders } = await restoreFor(job.root, changes);
    await writeChanges(job, changes);
    const known = this.#restore.modes.map(({ path }) => path);
    this.#restore.modes.push(...modes.filter(({ path }) => !known.includes(path)));
    this.#restore.folders.push(...folders);

    // Where the user edited a file between two writes, undo goes back only as far as the user's version.
    const unbroken = this.changes.filter(({ path, after }) =>
      changes.every((change) => change.path !== path || fingerprint(change.before) === fingerprint(after))
    );
    this.changes = combine(unbroken, changes).filter(isChange);
    this.run ??= await openRun(
      job,
      { kind: "chat", packet: packetWith({ goal }, this.checks), text: `${goal}\n` },
      this.#held,
    );
    await this.run.propose(this.changes);
    const { record } = this.run;
    record.packet.files = this.changes.map(({ path }) => ({ path }));
    record.applied = this.changes.length > 0;
    record.status = record.applied ? "drafted" : "unchanged";
    record.restore = record.applied ? this.#restore : undefined;
    await this.run.save();
  }

  /** Enters what the turn cost, if it wrote anything. */
  async end(effort: Omit<AttemptRecord, "status" | "testSeconds">): Promise<void> {
    if (!this.run) return;
    recordEffort(this.run, { ...effort, testSeconds: 0 });
    this.run.record.seconds = (Date.now() - Date.parse(this.run.record.startedAt)) / 1000;
    await this.run.save();
  }

  [Symbol.dispose](): void {
    this.#held.dispose();
  }
}
