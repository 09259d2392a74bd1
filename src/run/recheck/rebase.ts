import { Confined } from "../../core/confined.ts";
import type { Job } from "../../core/job.ts";
import { readGrammar } from "../../core/runtime.ts";
import type { Target } from "../../packet/packet.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { readFile } from "../../workspace/read.ts";
import type respliceTask from "./resplice.worker.ts";

export interface Rebased {
  /** The change, against the files as they are now. */
  changes: FileChange[];
  /** The files that changed on disk and took the change again. */
  spliced: string[];
  /** The files that changed on disk and cannot. */
  drifted: string[];
}

/** Carries a change over to the files as they are now, where they changed outside its symbols. */
export async function rebase(
  job: Job,
  guard: PathGuard,
  changes: readonly FileChange[],
  allTargets: readonly Target[],
  corrected = false,
): Promise<Rebased> {
  const rebased: Rebased = { changes: [], spliced: [], drifted: [] };
  using resources = new DisposableStack();
  let confined: Confined | undefined;
  for (const change of changes) {
    const { path, before: base, after: proposed } = change;
    const moved = await guard.resolve(path) !== path;
    const current = moved ? undefined : await readFile(job.root, path).catch(() => undefined);
    if (current !== undefined && fingerprint(current) === fingerprint(base)) {
      rebased.changes.push(change);
      continue;
    }
    const targets = allTargets.filter((target) => target.path === path);
    let after: Uint8Array | null = null;
    if (base && proposed && current && targets.length > 0 && targets.every((target) => target.symbol)) {
      confined ??= resources.use(new Confined(job.root));
      const input = { path, targets, base, proposed, current, corrected };
      after = await confined.run<typeof respliceTask>("resplice", input, { readGrammar }, job.signal);
    }
    if (after && current) rebased.changes.push({ ...change, before: current, after });
    (after ? rebased.spliced : rebased.drifted).push(path);
  }
  return rebased;
}
