import { loadConfig } from "../core/config/load.ts";
import type { Settings } from "../core/config/settings.ts";
import type { Job } from "../core/job.ts";
import { findRoot } from "../workspace/root.ts";
import { journalPath } from "./apply/journal/journal.ts";

export interface JobRequest extends Pick<Job, "env" | "signal" | "emit"> {
  cwd: string;
  root?: string;
  flags?: Partial<Settings>;
}

/** Where every front starts: finds the repository, loads its configuration, and settles a cut-off write. */
export async function openJob({ cwd, root: named, flags, env, signal, emit }: JobRequest): Promise<Job> {
  const root = await findRoot(cwd, named);
  const config = await loadConfig(root, env, flags);
  for (const message of config.warnings) emit({ type: "warning", message });
  const job = { root, config, env, signal, emit };
  // Loaded only when there is a journal, which keeps start-up short.
  if (await Deno.lstat(journalPath(root)).catch(() => null)) {
    await (await import("./apply/transaction.ts")).transact(job);
  }
  return job;
}
