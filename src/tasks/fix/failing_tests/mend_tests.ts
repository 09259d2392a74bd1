import { Confined } from "../../../core/confined.ts";
import { invalid, type LexError } from "../../../core/errors.ts";
import type { Job } from "../../../core/job.ts";
import type { Packet } from "../../../packet/packet.ts";
import type { Run } from "../../../run/record/run.ts";
import type { Trial } from "../../../verify/trial.ts";
import { loadModelFor } from "../../model_loan.ts";
import type { SitesOutcome } from "../../sites/host.ts";
import { abortsAt, attemptsFor, deadlineFor, type TaskOptions } from "../../task.ts";
import { Inquiry } from "./inquiry.ts";
import { Rounds } from "./rounds.ts";
import { describeRanking, NO_COVERAGE } from "./report.ts";
import { type Desk, SuspectSearch } from "./try_suspects.ts";

const nothingToSuspect = ({ command, excerpt }: Trial): LexError =>
  invalid(
    `\`${command}\` fails, but nothing points to code that could be at fault:\n${excerpt}`,
    "Name the file to change, with `lex exec`.",
  );

async function openDesk(job: Job, run: Run, held: DisposableStack): Promise<Desk> {
  const model = await loadModelFor(job, run);
  return { job, run, model, confined: held.use(new Confined(job.root, model.endpoint.url)) };
}

/** One round for each fault: rank the places afresh, and try them until some of the tests pass. */
async function mendInRounds(job: Job, run: Run, rounds: Rounds, attempts: number): Promise<void> {
  using held = new DisposableStack();
  let desk: Promise<Desk> | undefined;
  for (let goesOn = true; goesOn;) {
    await using inquiry = await Inquiry.open(job, run.record.packet, rounds.changes);
    await rounds.begin(inquiry);
    if (!inquiry.failure) return;
    const { suspects, hasCoverage } = await inquiry.locate();
    if (suspects.length === 0 && rounds.changes.length === 0) throw nothingToSuspect(inquiry.failure);
    if (!hasCoverage) run.warn(NO_COVERAGE);
    const search = new SuspectSearch(inquiry, suspects, rounds.changes, attempts);
    try {
      await rounds.note(suspects, search);
      await search.run(() => desk ??= openDesk(job, run, held));
    } finally {
      await rounds.note(suspects, search);
    }
    goesOn = search.cure?.stillFails !== undefined;
  }
}

/** Makes a command's failing tests pass, on top of the `earlier` changes, and enters the whole result in the run. */
export async function mendTests(
  job: Job,
  run: Run,
  options: TaskOptions,
  earlier?: SitesOutcome,
): Promise<void> {
  const { packet, startedAt } = run.record;
  const signal = AbortSignal.any([job.signal, abortsAt(deadlineFor(packet, Date.parse(startedAt)))]);
  const rounds = new Rounds(job, run, earlier);
  try {
    await mendInRounds({ ...job, signal }, run, rounds, attemptsFor(job, packet, options));
    await rounds.conclude();
  } catch (error) {
    if (job.signal.aborted || !signal.aborted) throw error;
    await rounds.conclude("The time ran out.");
  }
}

/** The ranking alone. No model is asked. */
export async function previewTests(job: Job, packet: Packet): Promise<{ json: unknown; text: string }> {
  await using inquiry = await Inquiry.open(job, packet, []);
  const { failure } = inquiry;
  const located = failure ? await inquiry.locate() : { suspects: [], hasCoverage: true };
  if (failure && located.suspects.length === 0) throw nothingToSuspect(failure);
  return describeRanking(located, failure);
}
