import type { ChatRequest, Message, Model } from "../model/model.ts";
import { isSmall } from "../model/choice/size.ts";
import type { FileChange } from "../workspace/change.ts";
import { fits, outputCap } from "../context/budget.ts";
import type { Brief, Framing } from "../context/gather.worker.ts";
import { withoutReasoning } from "../edit/reply/reasoning.ts";
import { openingFor, replyInstructions } from "../context/prompt.ts";
import type { Fork } from "./forks.ts";

const FRESH_TEMPERATURE = 0.7;
/** Each answer that repeats an earlier one raises the temperature by a step. */
const TEMPERATURE_STEP = 0.15;
const MAX_TEMPERATURE = 1.2;
/** So many wrong answers are taken to one way of asking, before the next has its turn. */
const ANSWERS_TO_A_TURN = 2;
const FORKS_TO_A_TURN = 12;

/** One request for a change. */
export interface Asking {
  request: Pick<ChatRequest, "messages" | "maxOutputTokens" | "opening" | "weighs"> & {
    temperature: number;
    seed: number;
  };
  /** The change made by the reply that the model is asked to correct. */
  previous: FileChange[];
  isCorrection: boolean;
  diagnoses?: boolean;
  fork?: Fork;
}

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
  /** How often the model has been asked to correct its reply, since it last started afresh. */
  corrections = 0;
  #previous: FileChange[] = [];
  #followUp: Message[] = [];
  #question: Framing;
  #restarts = 0;
  #answersThisTurn = 0;
  /** The likeliest first. */
  #forks: Fork[] = [];
  #forksLeft = FORKS_TO_A_TURN;
  #repeats = 0;
  #stretch = 1;

  /** `standing` is a reviewer's feedback, which must outlive a restart. */
  constructor(private readonly brief: Brief, readonly model: Model, public standing = "") {
    this.#question = brief;
  }

  /** The next request: a correction, if one is due. */
  next(): Asking {
    if (this.#followUp.length === 0) return this.fresh(this.#restarts > 0);
    const request = this.#request([...this.#question.messages, ...this.#followUp], this.#restarts > 0);
    // What is to be corrected may be the signature.
    const opening = openingFor(
      this.#question.targets.map((target) => ({ ...target, head: undefined })),
      isSmall(this.model),
    );
    return { request: { ...request, opening }, previous: this.#previous, isCorrection: true };
  }

  /** A request that holds no feedback on the model's replies: the likeliest fork, or else a new start. */
  fresh(samplesFreely = true): Asking {
    const { messages } = this.#question;
    const content = [messages.at(-1)!.content, this.standing].filter(Boolean).join("\n\n");
    const fork = this.#forks.shift();
    const request = {
      ...this.#request(messages.with(-1, { role: "user", content }), samplesFreely && !fork),
      weighs: this.#mayFork,
    };
    const asking = { request, previous: [], isCorrection: false };
    if (!fork) return { ...asking, diagnoses: this.#question.diagnoses };
    this.#forksLeft--;
    return { ...asking, request: { ...request, opening: fork.opening }, fork };
  }

  get #mayFork(): boolean {
    const { isFaulty, targets: [only, ...others] } = this.brief;
    return isFaulty && isSmall(this.model) && only?.form === "definitions" && others.length === 0;
  }

  /** Takes in the forks of a reply, as soon as it is written. */
  offer(forks: readonly Fork[]): void {
    this.#forks = [...this.#forks, ...forks].sort((a, b) => b.chance - a.chance).slice(0, this.#forksLeft);
  }

  #request(messages: Message[], samplesFreely: boolean): Asking["request"] {
    const { model, brief } = this;
    const free = Math.min(MAX_TEMPERATURE, FRESH_TEMPERATURE + this.#repeats * TEMPERATURE_STEP);
    return {
      messages,
      maxOutputTokens: outputCap(model, messages, brief.targets, this.#stretch),
      opening: openingFor(this.#question.targets, isSmall(model)),
      temperature: samplesFreely ? Math.max(free, model.temperature + 0.2) : model.temperature,
      seed: Math.floor(Math.random() * 2 ** 31),
    };
  }

  /** Shows the model its reply and what was wrong, if there is room; otherwise starts afresh. */
  correct(reply: string, problem: string, changes: FileChange[] = this.#previous): void {
    const { messages, targets } = this.#question;
    this.#previous = changes;
    this.corrections++;
    this.#followUp = [
      { role: "assistant", content: codeOf(reply) },
      { role: "user", content: `${problem}\n\nCorrect your code. ${replyInstructions(targets)}` },
    ];
    if (!fits([...messages, ...this.#followUp], targets, this.model.contextTokens)) this.restart();
  }

  /**
   * Drops the model's earlier replies, which it would only copy, and samples more freely. A small model that copies
   * the faulty code, or keeps getting it wrong, is asked in the next way once no fork is left.
   */
  restart({ longer = false, repeated = false } = {}): void {
    this.#previous = [];
    this.corrections = 0;
    this.#followUp = [];
    this.#restarts++;
    if (longer) this.#stretch *= 2;
    if (this.#forks.length > 0) return;
    if (repeated) this.#repeats++;
    if (!isSmall(this.model) || !(repeated || ++this.#answersThisTurn >= ANSWERS_TO_A_TURN)) return;
    const ways = [this.brief, ...this.brief.alternatives];
    this.#question = ways[(ways.indexOf(this.#question) + 1) % ways.length]!;
    this.#answersThisTurn = 0;
    this.#forksLeft = FORKS_TO_A_TURN;
  }

  get isForkNext(): boolean {
    return this.isFirstPrompt && this.#forks.length > 0;
  }

  get isFirstPrompt(): boolean {
    return this.#followUp.length === 0;
  }
}
