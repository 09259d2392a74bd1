import type { Job } from "../core/job.ts";
import type { Packet } from "../packet/packet.ts";
import type { Run } from "../run/record/run.ts";

export interface TaskOptions {
  /** False skips the tests. */
  verify?: boolean;
  attempts?: number;
  jobs?: number;
}

/** A kind of task in which lex finds the work itself. */
export interface OrderedTask {
  /** Does the work, and enters its result in the run. The user's files are only read. */
  run(job: Job, run: Run, options: TaskOptions): Promise<void>;
  /** What `--dry-run` prints. */
  preview(job: Job, packet: Packet): Promise<{ json: unknown; text: string }>;
}
