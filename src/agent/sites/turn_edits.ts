import type { Job } from "../../core/job.ts";
import { packetWith } from "../../packet/packet.ts";
import type { Restore } from "../../run/record/record.ts";
import { rememberRepository } from "../../run/record/repositories.ts";
import { restoreFor } from "../../run/apply/restore.ts";
import { Run } from "../../run/record/run.ts";
import { writeChanges } from "../../run/apply/transaction.ts";
import { combine, type FileChange, fingerprint, isChange } from "../../workspace/change.ts";

/** Writes one turn's edits to the user's files, and keeps them as an applied run so that undo takes them back. */
export class TurnEdits implements Disposable {
  changes: FileChange[] = [];
  /** Made at the first write, and saved after each. */
  run: Run | undefined;
  #lock: Disposable | undefined;
  readonly #restore: Restore = { modes: [], folders: [], members: [] };

  constructor(private readonly job: Job, private readonly goal: string) {}

  async write(changes: readonly FileChange[]): Promise<void> {
    const { root, config } = this.job;
    const { modes, folders } = await restoreFor(root, changes);
    await writeChanges(this.job, changes);
    const known = this.#restore.modes.map(({ path }) => path);
    this.#restore.modes.push(...modes.filter(({ path }) => !known.includes(path)));
    this.#restore.folders.push(...folders);

    // Where the user edited a file between two writes, undo goes back only as far as the user's version.
    const unbroken = this.changes.filter(({ path, after }) =>
      changes.every((change) => change.path !== path || fingerprint(change.before) === fingerprint(after))
    );
    this.changes = combine(unbroken, changes).filter(isChange);
    if (!this.run) {
      this.run = await Run.create(root, { kind: "chat", packet: packetWith({ goal: this.goal }) });
      this.#lock = await this.run.hold();
      await this.run.write("packet.md", `${this.goal}\n`);
      await rememberRepository(config.folders, root);
    }
    await this.run.propose(this.changes);
    const { record } = this.run;
    record.packet.files = this.changes.map(({ path }) => ({ path }));
    record.applied = this.changes.length > 0;
    record.status = record.applied ? "drafted" : "unchanged";
    record.restore = record.applied ? this.#restore : undefined;
    await this.run.save();
  }

  [Symbol.dispose](): void {
    this.#lock?.[Symbol.dispose]();
  }
}
