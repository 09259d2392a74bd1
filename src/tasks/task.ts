import type { Job } from "../core/job.ts";
import type { Packet } from "../packet/packet.ts";
import type { Run } from "../run/record/run.ts";

export interface TaskOptions {
  /** False skips the tests. */
  verify?: boolean;
  attempts?: number;
  jobs?: number;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

export const attemptsFor = (job: Job, packet: Packet, { attempts }: TaskOptions): number =>
  attempts ?? packet.attempts ?? job.config.settings.attempts;

/** When `max_seconds` are over, in milliseconds since 1970. Without that key it is Infinity. */
export const deadlineFor = ({ maxSeconds = Infinity }: Packet, startedAt = Date.now()): number =>
  startedAt + maxSeconds * 1000;

export const abortsAt = (deadline: number): AbortSignal =>
  deadline === Infinity
    ? new AbortController().signal
    : AbortSignal.timeout(Math.ceil(Math.max(0, Math.min(deadline - Date.now(), MAX_TIMER_MS))));

/** A kind of task in which lex finds the work itself. */
export interface OrderedTask {
  /** Does the work, and enters its result in the run. The user's files are only read. */
  run(job: Job, run: Run, options: TaskOptions): Promise<void>;
  /** What `--dry-run` prints. */
  preview(job: Job, packet: Packet): Promise<{ json: unknown; text: string }>;
}
