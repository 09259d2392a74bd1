import { setTimeout as sleep } from "node:timers/promises";
import { LexError } from "../core/errors.ts";
import { estimateTokens } from "../core/text.ts";
import { hasCode, serverError } from "./errors.ts";
import { SEE_LOG, streamCut } from "./servers/failures.ts";
import { apiOf, unloadModel } from "./servers/registry.ts";
import type { Alternative, ChatRequest, Message, Model, Reply, ToolCall, Usage } from "./model.ts";
import { movedOn, withOpening } from "./opening.ts";
import { repeatingTail, withoutCounting } from "./repetition.ts";
import { Watchdog } from "./watchdog.ts";

/** Holds even against a server that ignores the output cap. */
const MAX_REPLY_CHARS = 1024 * 1024;
const LOOP_CHECK_CHARS = 100;
const TOKENS_PER_MESSAGE = 5;
/** Ollama ends the stream, with no closing record, after this many identical tokens. */
const OLLAMA_REPEAT_LIMIT = 30;
const RETRY_PAUSES_MS = [250, 2000];
const MAX_FAULTS_IN_A_ROW = 4;

export const estimatePrompt = (messages: readonly Message[]): number =>
  messages.reduce((total, message) => total + estimateTokens(message.content) + TOKENS_PER_MESSAGE, 0);

/** Text that arrives in pieces, and notices when it starts going round in circles. */
class Transcript {
  text = "";
  #checkedLength = 0;

  /** Repetition that the prompt holds too is a copy, not a loop. */
  isLooping(prompt: readonly Message[]): boolean {
    if (this.text.length - this.#checkedLength < Math.max(LOOP_CHECK_CHARS, this.text.length / 64)) {
      return false;
    }
    this.#checkedLength = this.text.length;
    const tail = repeatingTail(withoutCounting(this.text));
    return tail !== undefined &&
      !prompt.some(({ role, content }) => role !== "assistant" && withoutCounting(content).includes(tail));
  }
}

/** Asks again after a fault that may pass: a busy server, or a connection that was dropped. */
async function withRetries<T>(
  ask: () => Promise<T>,
  signal?: AbortSignal,
  mayRetry = (): boolean => true,
): Promise<T> {
  for (const pauseMs of RETRY_PAUSES_MS) {
    try {
      return await ask();
    } catch (error) {
      if (!hasCode(error, "server_busy", "stream_cut") || !mayRetry()) throw error;
    }
    await sleep(pauseMs, undefined, { signal });
  }
  return await ask();
}

/** One reply that ends in a server's error is blamed on the model. When all of them do, the server is broken. */
export class FaultStreak {
  #length = 0;

  /** Throws once the run should stop. */
  note(reply: Reply): void {
    this.#length = reply.fault ? this.#length + 1 : 0;
    if (this.#length >= MAX_FAULTS_IN_A_ROW) throwOnFault(reply);
  }
}

/** For a caller that has no second attempt. */
export function throwOnFault(reply: Reply): Reply {
  if (reply.fault) throw serverError(undefined, reply.fault, SEE_LOG);
  return reply;
}

/** Streams one reply. What spoils only this reply is in its `stopReason`; what needs another remedy is thrown. */
export async function chat(model: Model, request: ChatRequest, signal?: AbortSignal): Promise<Reply> {
  let begun = false;
  const onDelta: ChatRequest["onDelta"] = (delta) => {
    begun = true;
    request.onDelta?.(delta);
  };
  // A conversation has shown the start of its reply already, and goes on from there by itself.
  const isConversation = Boolean(request.onDelta && (request.tools ?? request.format));
  const ask = (): Promise<Reply> =>
    withOpening(model, { ...request, onDelta }, (started) => streamReply(model, started, signal), signal);
  const reply = await withRetries(ask, signal, () => !(begun && isConversation));
  if (reply.stopReason === "fault") {
    // Before 0.32.15, Ollama hangs on the next request unless the model is unloaded.
    await unloadModel(model.endpoint, model.name, signal).catch(() => signal?.throwIfAborted());
  }
  return reply;
}

async function streamReply(model: Model, request: ChatRequest, signal?: AbortSignal): Promise<Reply> {
  using watchdog = new Watchdog(model.endpoint, model.timeoutSeconds, signal);
  const startedAt = performance.now();
  const [content, thinking] = [new Transcript(), new Transcript()];
  const toolCalls: ToolCall[] = [];
  const alternatives: Alternative[] = [];
  let replyChars = 0;
  let firstTokenAt: number | undefined;
  const reply = (stopReason: Reply["stopReason"], counted?: Usage): Reply => ({
    content: content.text,
    thinking: thinking.text,
    toolCalls,
    stopReason,
    ...alternatives.length > 0 && { alternatives },
    tokens: {
      prompt: counted?.prompt || estimatePrompt(request.messages),
      output: counted?.output || estimateTokens(thinking.text + content.text),
    },
    seconds: (performance.now() - startedAt) / 1000,
    readSeconds: ((firstTokenAt ?? performance.now()) - startedAt) / 1000,
  });

  try {
    for await (const part of apiOf(model.endpoint).streamChat(model, request, watchdog.signal)) {
      const delta = { content: part.content ?? "", thinking: part.thinking ?? "" };
      alternatives.push(...movedOn(part.alternatives, content.text.length));
      content.text += delta.content;
      thinking.text += delta.thinking;
      for (const { id, name, arguments: given } of part.toolCalls ?? []) {
        toolCalls.push({ id: id || `call_${crypto.randomUUID().slice(0, 8)}`, name, arguments: given });
      }
      const callChars = (part.pendingChars ?? 0) +
        (part.toolCalls?.length ? JSON.stringify(part.toolCalls).length : 0);
      const chars = delta.content.length + delta.thinking.length + callChars;
      replyChars += chars;
      // An empty piece shows that the server is up, but not that the model is getting anywhere.
      if (chars > 0) watchdog.heard();
      if (delta.content || delta.thinking) {
        firstTokenAt ??= performance.now();
        request.onDelta?.(delta);
      }
      if (part.end) return reply(part.end, part.tokens);
      if (replyChars > MAX_REPLY_CHARS) return reply("length");
      if (delta.content.includes("\n") && request.isComplete?.(content.text)) return reply("stop");
      if (content.isLooping(request.messages) || thinking.isLooping(request.messages)) return reply("loop");
    }
  } catch (error) {
    if (!hasCode(error, "bad_reply", "reply_loop")) throw error;
    return error.code === "reply_loop" ? reply("loop") : { ...reply("fault"), fault: error.message };
  }
  if (repeatingTail(thinking.text + content.text, OLLAMA_REPEAT_LIMIT, OLLAMA_REPEAT_LIMIT)) {
    return reply("loop");
  }
  throw streamCut(model.endpoint);
}

/** Brings the model into memory, on a server that loads models when asked, and gives it as it was loaded. */
export async function loadModel(model: Model, signal?: AbortSignal): Promise<Model> {
  using watchdog = new Watchdog(model.endpoint, model.timeoutSeconds, signal);
  const load = async (): Promise<number | void> => await apiOf(model.endpoint).load?.(model, watchdog.signal);
  const tokens = await withRetries(load, watchdog.signal).catch((error) => {
    if (!(error instanceof LexError) || error.code !== undefined) throw error;
    const message = `${model.name} will not load. ${error.message}`;
    throw serverError("model_unloadable", message, "Choose another with `lex models`.");
  });
  return tokens && tokens < model.contextTokens ? { ...model, contextTokens: tokens } : model;
}

/** A reply, charged with the output and the time of the one that led up to it. */
export const withCostOf = (earlier: Reply, reply: Reply): Reply => ({
  ...reply,
  tokens: { ...reply.tokens, output: earlier.tokens.output + reply.tokens.output },
  seconds: earlier.seconds + reply.seconds,
});
