import { explain, toLexError } from "../core/errors.ts";
import type { Emit } from "../core/events/event.ts";
import type { Job } from "../core/job.ts";
import { cancellable } from "./follow.ts";
import type { Run } from "./record/run.ts";

/** Does `work` on a held run, which `lex cancel` can stop. However it ends, the record says how, and is saved. */
export async function workOn(given: Job, run: Run, work: (job: Job) => Promise<void>): Promise<void> {
  using job = cancellable(given, run);
  const { record } = run;
  const startedAt = performance.now();
  // A detached run has nobody to hear its events, so its record says what it waits for.
  let saving = Promise.resolve();
  const emit: Emit = (event) => {
    job.emit(event);
    if (record.status !== "running" || (event.type !== "waiting" && event.type !== "attempt_started")) return;
    const message = event.type === "waiting" ? `Waiting for ${event.for}.` : "";
    if (message === record.message) return;
    record.message = message;
    saving = saving.then(() => run.save()).catch(() => {});
  };
  try {
    await work({ ...job, emit });
  } catch (thrown) {
    const error = toLexError(job.signal.aborted ? job.signal.reason : thrown);
    if (job.env.LEX_DEBUG) job.emit({ type: "warning", message: String((thrown as Error).stack) });
    Object.assign(record, { status: error.status, message: explain(error) });
  }
  record.seconds += (performance.now() - startedAt) / 1000;
  await saving;
  await run.save();
}
