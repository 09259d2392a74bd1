import type { Auditor } from "../../core/config/review_settings.ts";
import type { Job } from "../../core/job.ts";
import { pathsOf } from "../../packet/packet.ts";
import type { Run } from "../../run/record/run.ts";
import { attemptUntilDone } from "../../attempt/search.ts";
import { openWorkbench, type WorkbenchOptions } from "../../attempt/workbench.ts";
import { recordBaseline } from "../../run/record/enter.ts";
import { refuseSecrets } from "./resolve_packet.ts";

export interface RunOptions extends WorkbenchOptions {
  attempts?: number;
  audit?: Auditor;
}

/** From a packet to a judged change, in the run's folder. The user's files are only read. */
export async function runPacket(job: Job, run: Run, options: RunOptions): Promise<void> {
  const { packet } = run.record;
  job.emit({ type: "run_started", run: run.id, files: pathsOf(packet.files) });
  await refuseSecrets(job, packet);
  await using workbench = await openWorkbench(job, run, options);
  recordBaseline(run, workbench.before, workbench.brief.watched);
  await run.save();
  const limit = options.attempts ?? packet.attempts ?? job.config.settings.attempts;
  const best = await attemptUntilDone(workbench, limit, options.audit);
  const hints = best.status === "failed"
    ? await workbench.judge!.explainFailure({ ...best, status: "failed" })
    : [];
  for (const message of [...hints, ...best.warnings]) run.warn(message);
}
