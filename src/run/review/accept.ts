import { join } from "node:path";
import type { Job } from "../../core/job.ts";
import { lock } from "../../core/lock.ts";
import { hashOf } from "../../workspace/change.ts";
import { APPLICABLE, applicableChanges, applyRun } from "../apply.ts";
import type { Run } from "../run.ts";
import { refreshRun } from "../verify/reverify.ts";

/** `lex apply`: refuses a run that has not passed, tests again if the repository has moved on, then applies. */
export async function acceptRun(job: Job, run: Run): Promise<void> {
  if (run.record.applied) return;
  // A drifted run gets another look, since its file may have been restored.
  if (run.record.status !== "drifted") await applicableChanges(run);
  // One at a time, so that each run is spliced onto, and tested with, what the one before it wrote.
  const turn = join(job.config.folders.cache, "locks", `apply-${hashOf(job.root).slice(0, 16)}`);
  using _turn = await lock(turn, job.signal, () => job.emit({ type: "waiting", for: "another apply" }));
  await refreshRun(job, run);
  if (APPLICABLE.includes(run.record.status)) await applyRun(job, run);
}
