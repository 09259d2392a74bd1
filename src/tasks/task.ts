import type { Job } from "../core/job.ts";
import type { Order, Packet } from "../packet/packet.ts";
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

const TASKS: Partial<Record<Order["kind"], () => Promise<{ default: OrderedTask }>>> = {
  sweep: () => import("./sweep/sweep.ts"),
};

export const taskFor = async ({ kind }: Order): Promise<OrderedTask> => (await TASKS[kind]!()).default;
