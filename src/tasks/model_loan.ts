import { join } from "node:path";
import type { Job } from "../core/job.ts";
import { chooseModel, loadChoice } from "../model/choice/choose.ts";
import type { Model, Reply } from "../model/model.ts";
import { takeTurn } from "../model/turn.ts";
import { recordAttempt, recordModel } from "../run/record/enter.ts";
import type { Run } from "../run/record/run.ts";

/** The model, as a task in the Worker borrows it. */
export interface ModelLoan {
  /** Loads the model at the first call, and waits for a turn at the server. */
  takeModel(slot: number): Promise<Model>;
  /** Ends the turn, and records the exchange. Without one, the model did not answer. */
  releaseModel(slot: number, exchange?: { prompt: string; reply: Reply }): Promise<void>;
}

/** Loads the model that a run is to use, and enters it in the record. */
export async function loadModelFor(job: Job, run: Run): Promise<Model> {
  const { model, warnings } = await loadChoice(
    await chooseModel(job, { model: run.record.packet.model }),
    job.signal,
  );
  for (const message of warnings) run.warn(message);
  recordModel(run, model.name);
  return model;
}

/** Turns that are still open end when `held` is disposed of. */
export function lendModel(job: Job, run: Run, held: AsyncDisposableStack): ModelLoan {
  const turns = new Map<number, Disposable>();
  held.defer(() => turns.forEach((turn) => turn[Symbol.dispose]()));
  let loading: Promise<Model> | undefined;
  return {
    async takeModel(slot) {
      const model = await (loading ??= loadModelFor(job, run));
      turns.set(slot, await takeTurn(job, model.endpoint, slot));
      return model;
    },
    async releaseModel(slot, exchange) {
      turns.get(slot)?.[Symbol.dispose]();
      turns.delete(slot);
      if (!exchange) return;
      const { prompt, reply: { content, tokens, seconds } } = exchange;
      const number = run.record.attempts.length + 1;
      recordAttempt(run, number, { status: "drafted", tokens, modelSeconds: seconds });
      await run.write(join(`attempt-${number}`, "prompt.md"), prompt);
      await run.write(join(`attempt-${number}`, "reply.md"), content);
    },
  };
}
