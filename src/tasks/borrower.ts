import { transcriptOf } from "../context/prompt.ts";
import type { Remote } from "../core/confined.ts";
import { chat, FaultStreak } from "../model/chat.ts";
import { hasCode } from "../model/errors.ts";
import type { ChatRequest, Reply } from "../model/model.ts";
import type { ModelLoan } from "./model_loan.ts";
import { abortsAt } from "./task.ts";

const RETRY_TEMPERATURE = 0.7;
/** Thinking counts against the limit on a reply. */
const THINKING_TOKENS = 4096;

/** Puts questions from the Worker to the model that its host lends. */
export class Borrower {
  readonly #faults = new FaultStreak();

  /** `deadline` is in milliseconds since 1970. */
  constructor(
    private readonly host: Remote<ModelLoan>,
    private readonly deadline: number,
    private readonly signal: AbortSignal,
  ) {}

  /** `isRetry`: the model has had its say on this before, and should now say something else. */
  async ask(
    question: ChatRequest,
    isRetry: boolean,
    slot = 0,
  ): Promise<Reply | "out_of_time" | "unanswerable"> {
    const { host, deadline, signal } = this;
    const model = await host.takeModel(slot);
    const request = {
      ...question,
      maxOutputTokens: question.maxOutputTokens + (model.think ? THINKING_TOKENS : 0),
      temperature: isRetry ? Math.max(RETRY_TEMPERATURE, model.temperature) : undefined,
    };
    const timeUp = abortsAt(deadline);
    const reply = await chat(model, request, AbortSignal.any([signal, timeUp])).catch(async (error) => {
      await host.releaseModel(slot);
      if (!timeUp.aborted && !hasCode(error, "context_overflow")) throw error;
    });
    if (!reply) return timeUp.aborted ? "out_of_time" : "unanswerable";
    await host.releaseModel(slot, { prompt: transcriptOf(question.messages), reply });
    this.#faults.note(reply);
    return reply;
  }
}
