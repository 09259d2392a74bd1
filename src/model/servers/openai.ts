import { createParser } from "eventsource-parser";
import { parseJson } from "../../core/json.ts";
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

async function listModels(endpoint: Endpoint, signal?: AbortSignal): Promise<ModelInfo[]> {
  type Listed = { id: string; max_model_len?: number; meta?: { size?: number } };
  const answer = await askJson<{ data?: Listed[] }>(endpoint, "/v1/models", undefined, signal);
  if (!Array.isArray(answer.data)) throw nonsense(endpoint, JSON.stringify(answer));
  return answer.data.map(({ id, max_model_len, meta }) => ({
    name: id,
    sizeBytes: meta?.size ?? 0,
    capabilities: /embed/i.test(id) ? ["embedding"] : ["completion", "tools"],
    contextTokens: max_model_len,
    cloud: isCloudName(id),
  }));
}

/** The context that the model was loaded with, which llama-server and LM Studio each tell in their own place. */
async function loadedContext(
  endpoint: Endpoint,
  name: string,
  signal?: AbortSignal,
): Promise<number | undefined> {
  type Props = { default_generation_settings?: { n_ctx?: number } };
  const perSlot = (await getJsonIfServed<Props>(endpoint, "/props", signal))?.default_generation_settings
    ?.n_ctx;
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
      yield parseServerJson<Chunk>(endpoint, data);
    }
  }
}

async function* streamChat(
  model: Model,
  request: ChatRequest,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart> {
  const response = await send(model.endpoint, "/v1/chat/completions", chatBody(model, request), signal);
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
    return { ...info, contextTokens: info.contextTokens ?? await loadedContext(endpoint, name, signal) };
  },
  streamChat,
};
