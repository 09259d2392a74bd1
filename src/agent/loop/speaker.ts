import type { Remote } from "../../core/confined.ts";
import { isRecord, parseJson } from "../../core/json.ts";
import { clip, estimateTokens } from "../../core/text.ts";
import { chat } from "../../model/chat.ts";
import { hasCode } from "../../model/errors.ts";
import type { ChatRequest, Message, Model, Reply, ToolCall, ToolSpec } from "../../model/model.ts";
import { answerSoFar, asPlainMessages, describeTools, FINISH, replySchema } from "./described_tools.ts";
import { type History, tokensOf } from "./history.ts";
import type { LoopHost } from "./host.ts";
import { withoutReasoning } from "../../edit/reply/reasoning.ts";
import { looksLikeCall, recoverCalls } from "../../edit/reply/recover_calls.ts";

const MAX_OUTPUT_TOKENS = 8192;
const OUTPUT_SHARE = 0.3;
const SHRINK_ON_OVERFLOW = 0.7;
const MAX_CALLS_PER_REPLY = 12;
/** After this many, the server's parser is given up, and the tools are described in the prompt. */
const MAX_PARSE_ERRORS = 2;
/** Asked again in the same way, a small model gives the same reply. */
const UNSTICKING_TEMPERATURE = 0.6;

export type Move =
  | { kind: "move"; text: string; thinking: string; calls: ToolCall[]; answer?: string }
  | { kind: "unusable"; problem: string };

export interface Offer {
  /** What the prompt describes. */
  described: ToolSpec[];
  /** Those of them that a schema allows. */
  tools: ToolSpec[];
  /** Every name that counts as a tool when it is printed as text. */
  known: string[];
  /** Set when the last step went nowhere. A schema leaves the tool of this name out for one step. */
  futile?: string;
  /** A schema then allows nothing but `finish`. */
  mustFinish: boolean;
}

const unusable = (problem: string): Move => ({ kind: "unusable", problem });

const NOT_JSON = unusable("That tool call is not valid JSON. Send it again.");

const unreadable = (cause: string): Move =>
  unusable(`Your reply could not be read (${clip(cause, 200)}). Send one simple tool call.`);

function summaryOf({ arguments: args }: ToolCall): string {
  const given = typeof args === "string" ? parseJson(args) ?? args : args;
  const summary = isRecord(given) ? given.summary ?? Object.values(given)[0] : given;
  return typeof summary === "string" ? summary.trim() : JSON.stringify(summary) ?? "";
}

function interpret(reply: Reply, known: readonly string[]): Move {
  if (reply.fault) return unreadable(reply.fault);
  // A call that was cut off can still parse, and would write half a file.
  if (reply.stopReason === "length") return unusable("Your reply was too long. Take a smaller step.");
  if (reply.stopReason === "loop") return unusable("Your reply kept repeating itself. Take a smaller step.");
  const { text, calls: found } = reply.toolCalls.length > 0
    ? { text: reply.content.trim(), calls: reply.toolCalls }
    : recoverCalls(withoutReasoning(reply.content), known);
  if (found.length === 0 && looksLikeCall(text)) return NOT_JSON;
  const all = found.slice(0, MAX_CALLS_PER_REPLY).map((call) => ({
    id: `call_${crypto.randomUUID().slice(0, 13)}`,
    ...call,
  }));
  const finish = all.find(({ name }) => name === FINISH.name);
  const calls = all.filter(({ name }) => name !== FINISH.name);
  const summary = finish && summaryOf(finish);
  // Some models give the answer as text, and only a word of farewell to finish.
  const answer = calls.length > 0
    ? summary || undefined
    : [...new Set([text, summary])].filter(Boolean).join("\n\n");
  if (answer === "") return unusable("Your reply was empty. Call a tool, or finish with a summary.");
  return { kind: "move", text, thinking: reply.thinking, calls, answer };
}

/** Asks the model for its next move, in whichever way it can be made to name a tool. */
export class Speaker {
  #native: boolean;
  #hasCalled = false;
  #parseErrors = 0;
  #cuts = 0;
  /** The share of the context that the estimates may fill. It falls when the server counts more than they do. */
  #trust = 1;

  constructor(
    private readonly model: Model,
    public system: string,
    private readonly reminder: string,
    private readonly host: Remote<LoopHost>,
    private readonly signal: AbortSignal,
  ) {
    this.#native = model.capabilities.includes("tools");
  }

  /** Whether the model's own tool calling is in use. If not, the prompt describes the tools. */
  get isNative(): boolean {
    return this.#native;
  }

  /** Some models have tool calling, and yet only tell the user what to edit. A schema leaves them no such choice. */
  noteEarlyFinish(): void {
    this.#native &&= this.#hasCalled;
  }

  /** How many tokens of messages a prompt has room for. */
  room(offer: Offer, outputTokens = this.#maxOutputTokens): number {
    return Math.floor((this.model.contextTokens - outputTokens) * this.#trust) - this.fixedTokens(offer);
  }

  /** What the system prompt and the tools cost. */
  fixedTokens(offer: Offer): number {
    return estimateTokens(this.#systemFor(offer)) +
      estimateTokens(this.#native ? JSON.stringify(offer.described) : this.reminder);
  }

  /** Undefined when the server found the prompt too long. There is less room from then on. */
  async next(history: History, offer: Offer): Promise<Move | undefined> {
    const messages = history.within(this.room(offer));
    await this.host.noteShown(this.system, messages);
    const request = { ...this.#request(messages, offer, this.#maxOutputTokens), onDelta: this.#streamer() };
    let reply: Reply;
    try {
      reply = await this.#ask(request);
    } catch (error) {
      if (this.#givesUpNative(error)) return await this.next(history, offer);
      if (!hasCode(error, "context_overflow", "stream_cut")) throw error;
      if (error.code === "context_overflow") {
        this.#trust = SHRINK_ON_OVERFLOW * (this.fixedTokens(offer) + tokensOf(messages)) /
          (this.model.contextTokens - this.#maxOutputTokens);
        return undefined;
      }
      // A second cut in a row is the server's fault, not the reply's.
      if (this.#cuts++ > 0) throw error;
      return unreadable(error.message);
    }
    if (reply.fault && ++this.#parseErrors >= MAX_PARSE_ERRORS) this.#native = false;
    this.#hasCalled ||= reply.toolCalls.length > 0 || messages.some(({ role }) => role === "tool");
    this.#cuts = 0;
    const { prompt, output } = reply.tokens;
    await this.host.countReply(reply.tokens, reply.seconds);
    await this.host.emit({ type: "context_used", tokens: prompt + output, of: this.model.contextTokens });
    const move = interpret(reply, offer.known);
    // A model that cannot quote its code makes the same mistake again, unless a schema prevents it.
    if (move === NOT_JSON) this.#native = false;
    return move;
  }

  /** An answer in words that is no step of the task, and is not streamed. Empty when the model gives none. */
  async aside(history: History, offer: Offer, outputTokens: number): Promise<string> {
    const messages = history.within(this.room(offer, outputTokens));
    try {
      const reply = await this.#ask(this.#request(messages, { ...offer, mustFinish: true }, outputTokens));
      await this.host.countReply(reply.tokens, reply.seconds);
      // Unlike a call, an answer that was cut off is of use.
      const move = interpret({ ...reply, stopReason: "stop" }, offer.known);
      return (move.kind === "move" && move.answer) || answerSoFar(reply.content);
    } catch (error) {
      if (this.#givesUpNative(error)) return await this.aside(history, offer, outputTokens);
      if (!hasCode(error, "context_overflow", "stream_cut")) throw error;
      return "";
    }
  }

  /** A server that refuses `tools` gets them described in the prompt. */
  #givesUpNative(error: unknown): boolean {
    if (!this.#native || !hasCode(error, "tools_refused")) return false;
    this.#native = false;
    return true;
  }

  async #ask(request: ChatRequest): Promise<Reply> {
    const { model, signal } = this;
    await this.host.takeServer();
    try {
      return await chat(model, request, signal);
    } finally {
      await this.host.releaseServer();
    }
  }

  get #maxOutputTokens(): number {
    return Math.min(MAX_OUTPUT_TOKENS, Math.floor(this.model.contextTokens * OUTPUT_SHARE));
  }

  #systemFor({ described }: Offer): string {
    return this.#native ? this.system : `${this.system}\n\n${describeTools(described)}`;
  }

  #request(messages: Message[], offer: Offer, maxOutputTokens: number): ChatRequest {
    const { described, tools, futile, mustFinish } = offer;
    const native = this.#native;
    return {
      messages: [
        { role: "system", content: this.#systemFor(offer) },
        ...native ? messages : asPlainMessages(messages, this.reminder),
      ],
      maxOutputTokens,
      temperature: (native ? futile !== undefined : futile === "")
        ? Math.max(this.model.temperature, UNSTICKING_TEMPERATURE)
        : undefined,
      ...native
        ? { tools: described }
        : { format: replySchema(mustFinish ? [FINISH] : tools.filter(({ name }) => name !== futile)) },
    };
  }

  #streamer(): ChatRequest["onDelta"] {
    const native = this.#native;
    let [whole, shown] = ["", 0];
    return ({ content, thinking }) => {
      if (thinking) this.host.emit({ type: "reasoning_delta", text: thinking });
      whole += content;
      const text = (native && !/^\s*\{/.test(whole) ? whole : answerSoFar(whole)).slice(shown);
      shown += text.length;
      if (text) this.host.emit({ type: "text_delta", text });
    };
  }
}
