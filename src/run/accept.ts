import { join } from "node:path";
import { invalid, toLexError } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { lock } from "../core/lock.ts";
import type { Status } from "../core/status.ts";
import { hashOf } from "../workspace/change.ts";
import { applicableChanges, applyRun } from "./apply/apply.ts";
import type { Run } from "./record/run.ts";
import { refreshRun } from "./recheck/refresh.ts";
import { mayApply, STATUS } from "./status.ts";
import { verifyRun } from "./recheck/reverify.ts";

const passed = (status: Status): boolean => STATUS[status].applies === "always";

/** One at a time, so that each run is spliced onto, and tested with, what the one before it wrote. */
async function refreshAndApply(job: Job, run: Run, takes: (status: Status) => boolean): Promise<void> {
  const turn = join(job.config.folders.cache, "locks", `apply-${hashOf(job.root).slice(0, 16)}`);
  using _turn = await lock(turn, job.signal, () => job.emit({ type: "waiting", for: "another apply" }));
  await refreshRun(job, run);
  if (takes(run.record.status)) await applyRun(job, run);
}

/** `lex apply`: refuses a run that has not passed, tests again if the repository has moved on, then applies. */
export async function acceptRun(job: Job, run: Run): Promise<void> {
  if (run.record.applied) return;
  // What a `fix` or a `sweep` had done when it was stopped is still to be tested, as is a change that could not be written.
  const { status, sites, files } = run.record;
  if ((status === "invalid" || (status === "cancelled" && sites)) && files.length > 0) {
    await verifyRun(job, run);
  }
  // A drifted run gets another look, since its file may have been restored.
  if (run.record.status !== "drifted") await applicableChanges(run);
  await refreshAndApply(job, run, mayApply);
}

/** `--apply`: leaves alone a run that has not passed, and holds back one that is, or turns out, unproven. */
export async function applyIfPassed(job: Job, run: Run): Promise<void> {
  const { status, files } = run.record;
  if (!passed(status) || files.length === 0) return;
  await refreshAndApply(job, run, passed).catch((thrown) => {
    const { status, message, fix } = toLexError(thrown);
    throw status === "invalid"
      ? invalid(message, `${fix} The change is kept: \`lex apply ${run.id}\` writes it.`)
      : thrown;
  });
}
