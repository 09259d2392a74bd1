import { hasTests, type Packet } from "../../packet/packet.ts";
import { storedChanges } from "../../run/apply/apply.ts";
import { standingAudit } from "../../run/record/record.ts";
import type { Run } from "../../run/record/run.ts";
import { listRuns } from "../../run/record/store.ts";
import { hashFiles } from "../../workspace/watched.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import { readFile } from "../../workspace/read.ts";

/** What an earlier run of the same packet left: a change to take over, which is empty if it is on disk already. */
export interface Done {
  run: Run;
  changes: FileChange[];
}

/** The same for packets that ask for the same thing, whichever model or however many attempts they allow. */
const taskOf = ({ goal, notes, files, read, remove, rewrite, checks, pastedTests }: Packet): string =>
  JSON.stringify([
    goal,
    notes ?? "",
    rewrite ?? [],
    [files, read, remove ?? []].map((targets) =>
      targets.map(({ path, symbol, lines }) => [path, symbol, lines])
    ),
    [checks.test, checks.holdout, checks.format, checks.cwd],
    pastedTests,
  ]);

/** The runs that passed, by which a batch that is run again skips what is done. */
export class DoneBefore {
  readonly #byTask: Map<string, Run[]>;

  private constructor(private readonly root: string, private readonly runs: readonly Run[]) {
    const passed = runs.filter(({ record }) =>
      record.kind === "packet" &&
      (record.status === "verified" ||
        (record.status === "drafted" && (record.applied || !hasTests(record.packet.checks)))) &&
      record.files.length > 0 &&
      record.outcome?.outcome !== "rejected" && standingAudit(record)?.accepted !== false
    );
    this.#byTask = Map.groupBy(passed, ({ record }) => taskOf(record.packet));
  }

  static async open(root: string): Promise<DoneBefore> {
    return new DoneBefore(root, (await listRuns(root)).runs);
  }

  /** `earlier` is what the batch has changed so far. */
  async find(packet: Packet, earlier: readonly FileChange[]): Promise<Done | undefined> {
    const onDisk = (path: string): Promise<Uint8Array | null> => readFile(this.root, path);
    for (const run of this.#byTask.get(taskOf(packet)) ?? []) {
      const { applied, files, batch } = run.record;
      const whole = this.runs.find(({ id, record }) => id === batch && record.applied)?.record.files ?? [];
      const matches = await Promise.all(files.map(async ({ path, before, after }) => {
        if (!applied) {
          return before ===
            fingerprint(earlier.find((change) => change.path === path)?.after ?? await onDisk(path));
        }
        // A later run of its batch may have changed the file further.
        return [after, whole.find((file) => file.path === path)?.after].includes(
          fingerprint(await onDisk(path)),
        );
      }));
      if (!matches.every(Boolean)) continue;
      // A run counts only while its tests are the same.
      const watched = Object.keys(run.record.watched).filter((path) =>
        !whole.some((file) => file.path === path)
      );
      const now = await hashFiles(this.root, watched);
      if (Object.keys(now).some((path) => now[path] !== run.record.watched[path])) continue;
      const changes = applied ? [] : await storedChanges(run).catch(() => undefined);
      if (changes?.every(({ after }, index) => fingerprint(after) === files[index]!.after)) {
        return { run, changes };
      }
    }
  }
}
