import { explain, invalid, LexError } from "../core/errors.ts";
import { sameModel } from "../model/choice/catalog.ts";
import { modelNamed } from "../model/choice/choose.ts";
import type { Model } from "../model/model.ts";
import { loadModel } from "../model/chat.ts";
import { takeTurn } from "../model/turn.ts";
import type { Workbench } from "./attempt.ts";
import { fits } from "../context/budget.ts";

/** The model that `last_attempt_model` names, loaded. One that cannot be used costs the run only a warning. */
export async function lastAttemptModel(
  { job, run, model, brief, slot }: Workbench,
): Promise<Model | undefined> {
  const name = job.config.settings.last_attempt_model;
  if (!name || sameModel(name, model.name)) return undefined;
  try {
    const last = await modelNamed(job, model.endpoint, name);
    if (!fits(brief.messages, brief.targets, last.contextTokens)) {
      throw invalid(`The packet is too big for ${name}`, "Choose one with a longer context.");
    }
    // Loading it may unload the model that another run is using.
    using _turn = await takeTurn(job, last.endpoint, slot);
    await loadModel(last, job.signal);
    return last;
  } catch (error) {
    if (job.signal.aborted || !(error instanceof LexError)) throw error;
    run.warn(`last_attempt_model was not used: ${explain(error)}`);
  }
}
