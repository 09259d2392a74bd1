import type { ChatRequest, Message, Model } from "../model/model.ts";
import type { FileChange } from "../workspace/change.ts";
import { fits, outputCap } from "../context/budget.ts";
import type { Brief } from "../context/gather.worker.ts";
import { withoutReasoning } from "../edit/reply/reasoning.ts";
import { replyInstructions } from "../context/prompt.ts";

const FRESH_TEMPERATURE = 0.7;

/** A reply without the reasoning before it and the prose after it, which the model need not read again. */
function codeOf(reply: string): string {
  const answer = withoutReasoning(reply).trimStart();
  return /^ *```[^]*^ *```+/m.exec(answer)?.[0] ?? answer;
}

/**
 * What the model is told at each attempt. The first prompt stays, so the server has it cached; after it
 * comes only the latest reply and what was wrong with it.
 */
export class Dialogue {
  /** The change made by the reply that the model is being asked to correct. */
  previous: FileChange[] = [];
  /** How often it has been asked to, since it last started afresh. */
  corrections = 0;
  #followUp: Message[] = [];
  #restarts = 0;
  #stretch = 1;

  /** `standing` is a reviewer's feedback, which must outlive a restart. */
  constructor(private readonly brief: Brief, private readonly model: Model, public standing = "") {}

  get request(): Pick<ChatRequest, "messages" | "maxOutputTokens" | "temperature" | "seed"> {
    const messages = this.#messages();
    const maxOutputTokens = outputCap(this.model, messages, this.brief.targets, this.#stretch);
    if (this.#restarts === 0) return { messages, maxOutputTokens };
    const isRestated = this.#restarts === 1 && this.brief.restated;
    const temperature = Math.max(isRestated ? 0 : FRESH_TEMPERATURE, this.model.temperature + 0.2);
    return { messages, maxOutputTokens, temperature, seed: Math.floor(Math.random() * 2 ** 31) };
  }

  #messages(): Message[] {
    const messages = this.#restarts > 0 && this.brief.restated || this.brief.messages;
    if (this.#followUp.length > 0 || !this.standing) return [...messages, ...this.#followUp];
    return [...messages.slice(0, -1), {
      role: "user",
      content: `${messages.at(-1)!.content}\n\n${this.standing}`,
    }];
  }

  /** Shows the model its reply and what was wrong, if there is room; otherwise starts afresh. */
  correct(reply: string, problem: string, changes: FileChange[] = this.previous): void {
    this.previous = changes;
    this.corrections++;
    this.#followUp = [
      { role: "assistant", content: codeOf(reply) },
      { role: "user", content: `${problem}\n\nCorrect your code. ${replyInstructions(this.brief.targets)}` },
    ];
    if (!fits(this.#messages(), this.brief.targets, this.model.contextTokens)) this.restart();
  }

  /** Drops the model's earlier replies, which it would only copy, and samples more freely. */
  restart({ longer = false } = {}): void {
    this.previous = [];
    this.corrections = 0;
    this.#followUp = [];
    this.#restarts++;
    if (longer) this.#stretch *= 2;
  }

  get isFirstPrompt(): boolean {
    return this.#followUp.length === 0;
  }
}
