import { invalid } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { clip, estimateTokens } from "../../core/text.ts";
import type { Message } from "../../model/model.ts";
import { isDigest } from "./digest.ts";

const TOKENS_PER_MESSAGE = 8;
const MAX_OLD_ARGUMENT_CHARS = 200;
/** Shortening goes well below the limit, because each change to the start makes the server read it all again. */
const REFILL_SHARE = 0.7;
export const DROPPED = "[Dropped to save room.]";

function messageTokens(message: Message): number {
  const extra = message.role === "assistant"
    ? `${message.thinking ?? ""} ${JSON.stringify(message.toolCalls ?? "")}`
    : "";
  return TOKENS_PER_MESSAGE + estimateTokens(message.content) + estimateTokens(extra);
}

export const tokensOf = (messages: readonly Message[]): number =>
  messages.reduce((sum, message) => sum + messageTokens(message), 0);

function shortened(message: Message): Message {
  if (message.role === "tool") {
    return message.content.length > MAX_OLD_ARGUMENT_CHARS ? { ...message, content: DROPPED } : message;
  }
  if (message.role !== "assistant") return message;
  const short = (value: unknown): unknown =>
    typeof value === "string" ? clip(value, MAX_OLD_ARGUMENT_CHARS) : value;
  const toolCalls = message.toolCalls?.map((call) => ({
    ...call,
    arguments: isRecord(call.arguments)
      ? Object.fromEntries(Object.entries(call.arguments).map(([name, value]) => [name, short(value)]))
      : call.arguments,
  }));
  return { role: "assistant", content: message.content, toolCalls };
}

/** The messages that the model sees. The task and a digest stay whole, however much else has to go. */
export class History {
  readonly #messages: Message[];
  readonly #task: Message | undefined;

  /** The task is the last of the user's messages. */
  constructor(messages: readonly Message[]) {
    this.#messages = [...messages];
    this.#task = messages.findLast(({ role }) => role === "user");
  }

  add(...messages: Message[]): void {
    this.#messages.push(...messages);
  }

  get messages(): readonly Message[] {
    return this.#messages;
  }

  replaceFirst(count: number, messages: readonly Message[]): void {
    this.#messages.splice(0, count, ...messages);
  }

  /** Gives up old results first, then the oldest exchanges, and only then the latest results. */
  within(maxTokens: number): Message[] {
    const messages = this.#messages;
    let tokens = tokensOf(messages);
    if (tokens <= maxTokens) return [...messages];
    const latest = (): number => messages.findLastIndex(({ role }) => role === "assistant");
    const shorten = (end: number, target: number): void => {
      for (let at = 0; at < end && tokens > target; at++) {
        tokens -= messageTokens(messages[at]!);
        tokens += messageTokens(messages[at] = shortened(messages[at]!));
      }
    };
    const dropOldest = (end: () => number, target: number): void => {
      for (let at = 0; at < end() && tokens > target;) {
        if (messages[at] === this.#task || isDigest(messages[at])) at++;
        // A result cannot stay without its call.
        else do tokens -= messageTokens(messages.splice(at, 1)[0]!); while (messages[at]?.role === "tool");
      }
    };
    shorten(latest(), maxTokens * REFILL_SHARE);
    if (tokens > maxTokens) dropOldest(latest, maxTokens * REFILL_SHARE);
    shorten(messages.length, maxTokens);
    dropOldest(() => messages.length, maxTokens);
    if (tokens <= maxTokens) return [...messages];
    throw invalid(
      `The task is about ${tokens} tokens, and the model's context has room for ${Math.max(0, maxTokens)}`,
      "Shorten it, load fewer skills and MCP servers, or raise num_ctx.",
    );
  }
}
