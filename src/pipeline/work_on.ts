import { explain, toLexError } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { cancelSignal } from "../run/follow.ts";
import type { Run } from "../run/run.ts";

/** Does `work` on a held run, which `lex cancel` can stop. However it ends, the record says how, and is saved. */
export async function workOn(job: Job, run: Run, work: (job: Job) => Promise<void>): Promise<void> {
  using cancel = cancelSignal(run);
  const signal = AbortSignal.any([job.signal, cancel.signal]);
  const startedAt = performance.now();
  try {
    await work({ ...job, signal });
  } catch (thrown) {
    const error = toLexError(signal.aborted ? signal.reason : thrown);
    if (job.env.LEX_DEBUG) job.emit({ type: "warning", message: String((thrown as Error).stack) });
    Object.assign(run.record, { status: error.status, message: explain(error) });
  }
  run.record.seconds += (performance.now() - startedAt) / 1000;
  await run.save();
}
