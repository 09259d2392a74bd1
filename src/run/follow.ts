import { setTimeout as sleep } from "node:timers/promises";
import { invalid } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import type { Run } from "./record/run.ts";
import { cancelPath, findRun, isHeld, loadRun } from "./record/store.ts";
import { recoverWrites } from "./apply/transaction.ts";

const POLL_MS = 100;
const CANCEL_PATIENCE_MS = 45_000;

/** Waits until no process is at work on the run. If the time runs out first, it comes back as `running`. */
export async function waitForRun(job: Job, ref: string, timeoutMs = Infinity): Promise<Run> {
  const deadline = performance.now() + timeoutMs;
  const run = await findRun(job.root, ref);
  while (await isHeld(run)) {
    if (performance.now() >= deadline) {
      const busy = await findRun(job.root, run.id);
      if (busy.record.status !== "running") Object.assign(busy.record, { status: "running", message: "" });
      return busy;
    }
    await sleep(POLL_MS, undefined, { signal: job.signal });
  }
  await recoverWrites(job);
  return await findRun(job.root, run.id);
}

/**
 * Asks the process that holds a run to stop it, and waits until it has. A member stops with its whole batch.
 * The request is a file, not a signal: it works on every system, and spares a server that hosts other runs.
 */
export async function cancelRun(job: Job, ref: string): Promise<Run> {
  const run = await findRun(job.root, ref);
  if (!await isHeld(run)) return run;
  const batch = run.record.batch && await loadRun(job.root, run.record.batch);
  const requests = (batch ? [run, batch] : [run]).map(cancelPath);
  for (const path of requests) await Deno.writeTextFile(path, "");
  const stopped = await waitForRun(job, run.id, CANCEL_PATIENCE_MS);
  if (stopped.record.status === "running") {
    throw invalid(`Run ${run.id} was asked to stop, but has not yet`, `Run: lex wait ${run.id}`);
  }
  for (const path of requests) await ifExists(Deno.remove(path));
  return stopped;
}

/** For the process at work on `run`: the job, which now also aborts when `cancelRun` asks. */
export function cancellable(job: Job, run: Run): Job & Disposable {
  const controller = new AbortController();
  const timer = setInterval(async () => {
    if (await Deno.lstat(cancelPath(run)).catch(() => null)) controller.abort();
  }, POLL_MS);
  Deno.unrefTimer(timer);
  return {
    ...job,
    signal: AbortSignal.any([job.signal, controller.signal]),
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
