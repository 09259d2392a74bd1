import type { Auditor } from "../../core/config/review_settings.ts";
import type { Job } from "../../core/job.ts";
import { plural } from "../../core/text.ts";
import { pathsOf } from "../../packet/packet.ts";
import type { Run } from "../../run/record/run.ts";
import { attemptUntilDone } from "../../attempt/search.ts";
import { openWorkbench, type WorkbenchOptions } from "../../attempt/workbench.ts";
import { recordBaseline, recordEnding } from "../../run/record/enter.ts";
import { abortsAt, deadlineFor } from "../task.ts";
import { refuseSecrets } from "./resolve_packet.ts";

export interface RunOptions extends WorkbenchOptions {
  attempts?: number;
  audit?: Auditor;
  /** How many samples may be written at once. */
  jobs?: number;
}

/** With `max_seconds` and no `attempts`, only a model that answers at once and always wrongly gets this far. */
const MAX_TIMED_ATTEMPTS = 200;

/** From a packet to a judged change, in the run's folder. The user's files are only read. */
export async function runPacket(job: Job, run: Run, options: RunOptions): Promise<void> {
  const { packet } = run.record;
  job.emit({ type: "run_started", run: run.id, files: pathsOf(packet.files) });
  await refuseSecrets(job, packet);
  const { maxSeconds } = packet;
  const timeUp = abortsAt(deadlineFor(packet));
  await using workbench = await openWorkbench(job, run, options);
  recordBaseline(run, workbench.before, workbench.brief.watched);
  await run.save();
  const best = await attemptUntilDone(workbench, {
    attempts: options.attempts ?? packet.attempts ??
      (maxSeconds ? MAX_TIMED_ATTEMPTS : job.config.settings.attempts),
    timeUp,
    // A batch has given the server's slots to its runs.
    slots: options.slot === undefined ? options.jobs ?? workbench.model.slots ?? 1 : 1,
    auditor: options.audit,
  });
  if (!best) {
    const message = `The model finished no reply in ${plural(maxSeconds!, "second")}. Raise \`max_seconds\`.`;
    return recordEnding(run, { status: "no_code", message });
  }
  const hints = best.status === "failed"
    ? await workbench.judge!.explainFailure({ ...best, status: "failed" })
    : [];
  for (const message of [...hints, ...best.warnings]) run.warn(message);
}
