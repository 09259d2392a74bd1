import { createParser } from "eventsource-parser";
import { parseJson } from "../../core/json.ts";
import { sizeIn } from "../choice/size.ts";
import { hasCode } from "../errors.ts";
import { modelMissing, nonsense } from "./failures.ts";
import { askJson, getJsonIfServed, parseServerJson, send, textChunks } from "./http.ts";
import type { Api, ChatRequest, Endpoint, Message, Model, ModelInfo, ReplyPart, ToolCall } from "../model.ts";
import { isCloudName } from "./ollama.ts";

const MAX_EVENT_CHARS = 16 * 1024 * 1024;

interface Chunk {
  choices?: {
    delta?: {
      content?: string | null;
      reasoning?: string | null;
      reasoning_content?: string | null;
      tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: string } }[];
    };
    finish_reason?: string | null;
  }[];
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
}

export interface ListedModel {
  id: string;
  max_model_len?: number;
  context_length?: number;
  meta?: { size?: number; n_params?: number };
}

export interface ServerProps {
  default_generation_settings?: { n_ctx?: number };
  total_slots?: number;
}

export async function modelListing<T extends ListedModel>(
  endpoint: Endpoint,
  signal?: AbortSignal,
): Promise<T[]> {
  const answer = await askJson<{ data?: T[] | null }>(endpoint, "/v1/models", undefined, signal);
  if (answer.data !== null && !Array.isArray(answer.data)) throw nonsense(endpoint, JSON.stringify(answer));
  return answer.data ?? [];
}

export const listedInfo = ({ id, max_model_len, context_length, meta }: ListedModel): ModelInfo => ({
  name: id,
  sizeBytes: meta?.size ?? 0,
  capabilities: /embed/i.test(id) ? ["embedding"] : ["completion", "tools"],
  contextTokens: max_model_len ?? context_length,
  parameters: meta?.n_params ?? sizeIn(id),
  cloud: isCloudName(id),
});

const listModels = async (endpoint: Endpoint, signal?: AbortSignal): Promise<ModelInfo[]> =>
  (await modelListing(endpoint, signal)).map(listedInfo);

/** The context that the model was loaded with, which llama-server and LM Studio each tell in their own place. */
async function loadedContext(
  endpoint: Endpoint,
  name: string,
  props: ServerProps | undefined,
  signal?: AbortSignal,
): Promise<number | undefined> {
  const perSlot = props?.default_generation_settings?.n_ctx;
  if (perSlot) return perSlot;
  type Studio = {
    models?: { key?: string; loaded_instances?: { config?: { context_length?: number } }[] }[];
  };
  const studio = await getJsonIfServed<Studio>(endpoint, "/api/v1/models", signal);
  return studio?.models?.find(({ key }) => key === name)?.loaded_instances?.[0]?.config?.context_length;
}

function wireMessage(message: Message): Record<string, unknown> {
  const { role, content } = message;
  if (message.role === "tool") return { role, content, tool_call_id: message.toolCallId };
  const calls = message.role === "assistant" ? message.toolCalls : undefined;
  const wireCall = ({ id, name, arguments: given }: ToolCall): unknown => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(typeof given === "object" ? given : {}) },
  });
  return { role, content, tool_calls: calls?.length ? calls.map(wireCall) : undefined };
}

const chatBody = (model: Model, request: ChatRequest): Record<string, unknown> => ({
  model: model.name,
  messages: request.messages.map(wireMessage),
  stream: true,
  stream_options: { include_usage: true },
  max_tokens: request.maxOutputTokens,
  temperature: request.temperature ?? model.temperature,
  top_p: 0.95,
  presence_penalty: 0,
  frequency_penalty: 0,
  seed: request.seed,
  chat_template_kwargs: { enable_thinking: model.think !== false },
  tools: request.tools?.map((tool) => ({ type: "function", function: tool })),
  response_format: request.format &&
    { type: "json_schema", json_schema: { name: "reply", schema: request.format } },
});

/** Some servers switch thinking by `reasoning_effort` alone, and some refuse a request that has it. */
async function sendChat(model: Model, request: ChatRequest, signal: AbortSignal): Promise<Response> {
  const post = (more?: object): Promise<Response> =>
    send(model.endpoint, "/v1/chat/completions", { ...chatBody(model, request), ...more }, signal);
  if (model.think === true) return await post();
  return await post({ reasoning_effort: model.think || "none" }).catch((error) => {
    if (!hasCode(error, "thinking_refused")) throw error;
    return post();
  });
}

async function* chunks(endpoint: Endpoint, response: Response, signal: AbortSignal): AsyncGenerator<Chunk> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data) });
  let unparsedChars = 0;
  for await (const text of textChunks(endpoint, response, signal)) {
    parser.feed(text);
    unparsedChars = events.length > 0 ? 0 : unparsedChars + text.length;
    if (unparsedChars > MAX_EVENT_CHARS) throw nonsense(endpoint, text);
    for (const data of events.splice(0)) {
      if (data === "[DONE]") return;
      yield parseServerJson<Chunk>(endpoint, data, { midReply: true });
    }
  }
}

async function* streamChat(
  model: Model,
  request: ChatRequest,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart> {
  const response = await sendChat(model, request, signal);
  const calls = new Map<number, { id: string; name: string; text: string }>();
  const closing: ReplyPart = {};
  for await (const { choices, usage } of chunks(model.endpoint, response, signal)) {
    const { delta = {}, finish_reason: reason } = choices?.[0] ?? {};
    let pendingChars = 0;
    for (const { index = 0, id, function: piece } of delta.tool_calls ?? []) {
      const call = calls.get(index) ?? { id: id ?? "", name: "", text: "" };
      call.name += piece?.name ?? "";
      call.text += piece?.arguments ?? "";
      calls.set(index, call);
      pendingChars += (piece?.name?.length ?? 0) + (piece?.arguments?.length ?? 0);
    }
    if (reason) closing.end = reason === "stop" || reason === "tool_calls" ? "stop" : "length";
    if (usage) closing.tokens = { prompt: usage.prompt_tokens ?? 0, output: usage.completion_tokens ?? 0 };
    yield {
      pendingChars,
      content: delta.content ?? undefined,
      thinking: delta.reasoning_content ?? delta.reasoning ?? undefined,
    };
  }
  const toolCalls = [...calls.values()].map(({ id, name, text }) => ({
    id,
    name,
    arguments: parseJson(text || "{}") ?? text,
  }));
  yield { ...closing, toolCalls };
}

/** llama-server, LM Studio, vLLM and others that speak OpenAI's chat API. */
export const openai: Api = {
  anyModelMayThink: true,
  listModels,
  async describeModel(endpoint, name, signal) {
    const info = (await listModels(endpoint, signal)).find((model) => model.name === name);
    if (!info) throw modelMissing(endpoint, name);
    const props = info.contextTokens
      ? undefined
      : await getJsonIfServed<ServerProps>(endpoint, "/props", signal);
    const contextTokens = info.contextTokens ?? await loadedContext(endpoint, name, props, signal);
    return { ...info, contextTokens, ...props?.total_slots && { slots: props.total_slots } };
  },
  streamChat,
  /** Only llama-server has this. */
  async render(model, messages, signal) {
    const body = chatBody(model, { messages, maxOutputTokens: 1 });
    return model.slots
      ? (await askJson<{ prompt?: string }>(model.endpoint, "/apply-template", body, signal)).prompt
      : undefined;
  },
};
