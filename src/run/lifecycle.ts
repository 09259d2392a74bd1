import { explain, toLexError } from "../core/errors.ts";
import type { Emit } from "../core/events/event.ts";
import type { Job } from "../core/job.ts";
import type { Packet } from "../packet/packet.ts";
import { cancellable } from "./follow.ts";
import { recordEnding } from "./record/enter.ts";
import type { RunRecord } from "./record/record.ts";
import { rememberRepository } from "./record/repositories.ts";
import { Run } from "./record/run.ts";

export interface RunSpec {
  kind: RunRecord["kind"];
  packet: Packet;
  /** The task as it was written. A batch's member has none of its own. */
  text?: string;
  /** Of a member: its batch, and its place there. */
  memberOf?: { batch: Run; index: number };
  /** Write the change to the user's files, if it passes. */
  apply?: boolean;
  /** Called once the run has an id and a record. */
  onStart?(run: Run): void;
}

/** The members that each batch has started so far, by their places. */
const started = new WeakMap<Run, string[]>();

/** Makes a run that other processes can see, and holds it until `held` is disposed of. */
export async function openRun(job: Job, spec: RunSpec, held: DisposableStack): Promise<Run> {
  const { kind, packet, text, memberOf } = spec;
  const run = await Run.create(job.root, {
    kind,
    packet,
    batch: memberOf?.batch.id,
    byPerson: job.byPerson ?? false,
  });
  held.use(await run.hold());
  if (text !== undefined) await run.write("packet.md", text);
  await run.save();
  if (memberOf) {
    const { batch, index } = memberOf;
    const ids = started.get(batch) ?? started.set(batch, []).get(batch)!;
    ids[index] = run.id;
    batch.record.members = ids.filter(Boolean);
    await batch.save();
  } else await rememberRepository(job.config.folders, job.root);
  spec.onStart?.(run);
  return run;
}

/** A run from start to end. Whatever `work` throws becomes the run's status. */
export async function startRun(
  given: Job,
  spec: RunSpec,
  work: (job: Job, run: Run) => Promise<void>,
): Promise<Run> {
  using held = new DisposableStack();
  const run = await openRun(given, spec, held);
  await workOn(held.use(cancellable(given, run)), run, spec, (job) => work(job, run));
  return run;
}

/** Does `work` on a held run, and applies the result if asked. However it ends, the record says how, and is saved. */
export async function workOn(
  job: Job,
  run: Run,
  { apply }: Pick<RunSpec, "apply">,
  work: (job: Job) => Promise<void>,
): Promise<void> {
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
    if (apply) await (await import("./accept.ts")).applyIfPassed(job, run);
  } catch (thrown) {
    const error = toLexError(job.signal.aborted ? job.signal.reason : thrown);
    if (job.env.LEX_DEBUG) job.emit({ type: "warning", message: String((thrown as Error).stack) });
    recordEnding(run, { status: error.status, message: explain(error) });
  }
  record.seconds += (performance.now() - startedAt) / 1000;
  await saving;
  await run.save();
}
