import type { Job } from "../../core/job.ts";
import { APPLICABLE, applicableChanges, applyRun } from "../apply.ts";
import type { Run } from "../run.ts";
import { refreshRun } from "../verify/reverify.ts";

/** `lex apply`: refuses a run that has not passed, tests again if the repository has moved on, then applies. */
export async function acceptRun(job: Job, run: Run): Promise<void> {
  if (run.record.applied) return;
  await applicableChanges(run);
  await refreshRun(job, run);
  if (APPLICABLE.includes(run.record.status)) await applyRun(job, run);
}
