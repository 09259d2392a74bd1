import { join } from "node:path";
import { invalid, LexError } from "../../core/errors.ts";
import { Confined, type Task } from "../../core/confined.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { lock } from "../../core/lock.ts";
import { clip } from "../../core/text.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import type { Transaction, Write } from "./journal/commit.ts";
import { journalPath } from "./journal/journal.ts";
import { prepareRunsFolder } from "../record/run.ts";
import type write from "./write.worker.ts";

type WriteTask = Task<Parameters<typeof write>[0], string[], { warn(message: string): void }>;

/** Runs one transaction at a time, in the confined Worker. Returns the paths that were not as expected. */
export async function transact(job: Job, transaction?: Transaction): Promise<string[]> {
  await prepareRunsFolder(job.root);
  const lockPath = join(job.root, ".lex", "write.lock");
  if ((await ifExists(Deno.lstat(lockPath)))?.isFile === false) {
    throw invalid(`${lockPath} is not a plain file`, "Remove it; lex will make it again.");
  }
  using confined = new Confined(job.root);
  using _lock = await lock(lockPath, job.signal);
  job.signal.throwIfAborted();
  const warn = (message: string): void => job.emit({ type: "warning", message });
  return await confined.run<WriteTask>("write", { root: job.root, transaction }, { warn });
}

/** Settles a write whose process died, or waits for one that is under way. With neither, it costs one `lstat`. */
export async function recoverWrites(job: Job): Promise<void> {
  if (await Deno.lstat(journalPath(job.root)).catch(() => null)) await transact(job);
}

export const writeOf = ({ path, before, after, mode }: FileChange): Write => ({
  path,
  expected: fingerprint(before),
  content: after,
  mode: mode === undefined ? undefined : mode & 0o777,
});

export const driftMessage = (paths: readonly string[], since: string): string =>
  `${clip(paths.join(", "), 300)} changed on disk since ${since}; nothing was written`;

/** Writes all of `changes` or none. Throws `drifted` when a file no longer holds its `before`. */
export async function writeChanges(job: Job, changes: readonly FileChange[]): Promise<void> {
  const drifted = await transact(job, { writes: changes.map(writeOf), listed: [], records: [], emptied: [] });
  if (drifted.length > 0) {
    throw new LexError(
      "drifted",
      driftMessage(drifted, "it was read"),
      "Read it again, and redo the change.",
    );
  }
}
