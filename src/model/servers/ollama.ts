import { isRecord } from "../../core/json.ts";
import { catalogEntry, installedName, sameModel } from "../choice/catalog.ts";
import { sizeIn } from "../choice/size.ts";
import { hasCode } from "../errors.ts";
import { nonsense } from "./failures.ts";
import { askJson, getJsonIfServed, jsonLines, NO_TIMEOUT_MS, send } from "./http.ts";
import type {
  Alternative,
  Api,
  ChatRequest,
  Endpoint,
  Message,
  Model,
  ModelInfo,
  ReplyPart,
} from "../model.ts";

const EMBED_TIMEOUT_MS = 300_000;
/** What Ollama silently leaves an import with when it recognises no template. From 0.30 it runs the model's own. */
const BARE_TEMPLATE = "{{ .Prompt }}";
const JINJA_OLLAMA = "0.30.0";
const TOKENS_WEIGHED = 5;

interface Described {
  remote_host?: string;
  remote_model?: string;
  capabilities?: string[];
}

interface Tag extends Described {
  name: string;
  size?: number;
}

interface ChatRecord {
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments: unknown } }[];
  };
  logprobs?: { token: string; top_logprobs?: { token: string; logprob: number }[] }[];
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

export const isCloudName = (name: string): boolean => /[:-]cloud$/i.test(name.trim());

async function tags(endpoint: Endpoint, signal?: AbortSignal): Promise<Tag[]> {
  const answer = await askJson<{ models?: Tag[] | null }>(endpoint, "/api/tags", undefined, signal);
  if (answer.models !== null && !Array.isArray(answer.models)) {
    throw nonsense(endpoint, JSON.stringify(answer));
  }
  return answer.models ?? [];
}

const isRemote = (described: Described): boolean => Boolean(described.remote_host || described.remote_model);

async function describe(endpoint: Endpoint, tag: Tag, signal?: AbortSignal): Promise<ModelInfo> {
  const { name, size, capabilities } = tag;
  const listed = { name, sizeBytes: size ?? 0, capabilities: capabilities ?? ["completion"] };
  // Ollama would ask the cloud about a cloud model.
  if (isCloudName(tag.name) || isRemote(tag)) return { ...listed, cloud: true };
  type Shown = Described & { model_info?: Record<string, unknown>; details?: { parameter_size?: string } };
  const shown = await askJson<Shown>(endpoint, "/api/show", { model: tag.name }, signal);
  const context = shown.model_info?.[`${shown.model_info["general.architecture"]}.context_length`];
  return {
    ...listed,
    capabilities: shown.capabilities ?? listed.capabilities,
    contextTokens: typeof context === "number" ? context : undefined,
    parameters: Number(shown.model_info?.["general.parameter_count"]) ||
      sizeIn(shown.details?.parameter_size),
    cloud: isRemote(shown),
  };
}

function wireMessage(message: Message): Record<string, unknown> {
  const { role, content } = message;
  if (message.role === "tool") {
    return { role, content, tool_name: message.toolName, tool_call_id: message.toolCallId };
  }
  if (message.role !== "assistant") return { role, content };
  // Ollama refuses arguments that are not an object.
  const calls = message.toolCalls?.map(({ id, name, arguments: given }) => ({
    id,
    function: { name, arguments: isRecord(given) ? given : {} },
  }));
  return { role, content, thinking: message.thinking, tool_calls: calls };
}

/** The part of a request that decides how the model is loaded; any difference in it loads the model again. */
const loadSettings = (model: Model): Record<string, unknown> => ({
  model: model.name,
  keep_alive: /^-?\d+$/.test(String(model.keepAlive)) ? Number(model.keepAlive) : model.keepAlive,
  // Without these two, Ollama silently drops the start of a long prompt.
  truncate: false,
  shift: false,
  options: { num_ctx: model.contextTokens },
});

/** Every option is set, because a tag ships its own, and penalties for repeating a token spoil code. */
function chatBody(model: Model, request: ChatRequest): Record<string, unknown> {
  return {
    ...loadSettings(model),
    messages: request.messages.map(wireMessage),
    stream: true,
    think: model.think,
    format: request.format,
    ...request.weighs && { logprobs: true, top_logprobs: TOKENS_WEIGHED },
    tools: request.tools?.map((tool) => ({ type: "function", function: tool })),
    options: {
      num_ctx: model.contextTokens,
      num_predict: request.maxOutputTokens,
      temperature: request.temperature ?? model.temperature,
      top_p: 0.95,
      top_k: 40,
      min_p: 0,
      repeat_penalty: 1,
      presence_penalty: 0,
      frequency_penalty: 0,
      seed: request.seed ?? -1,
    },
  };
}

/** A record may hold several tokens, or part of one. Only one that is exactly a token is read. */
function alternativesIn({ message, logprobs }: ChatRecord): Alternative[] | undefined {
  const [only] = logprobs ?? [];
  if (!only || only.token !== message?.content) return undefined;
  return only.top_logprobs?.filter(({ token }) => token.trim() !== only.token.trim())
    .map(({ token, logprob }) => ({ at: 0, text: token, chance: Math.exp(logprob) }));
}

async function* streamChat(
  model: Model,
  request: ChatRequest,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart> {
  const response = await send(model.endpoint, "/api/chat", chatBody(model, request), signal);
  for await (const record of jsonLines<ChatRecord>(model.endpoint, response, signal, { midReply: true })) {
    const { content, thinking, tool_calls: calls } = record.message ?? {};
    if (typeof (content ?? "") !== "string") throw nonsense(model.endpoint, JSON.stringify(record));
    const toolCalls = calls?.map((call) => ({ id: call.id ?? "", ...call.function }));
    yield { content, thinking, toolCalls, alternatives: alternativesIn(record) };
    if (!record.done) continue;
    const tokens = { prompt: Number(record.prompt_eval_count) || 0, output: Number(record.eval_count) || 0 };
    return yield { end: record.done_reason === "length" ? "length" : "stop", tokens };
  }
}

async function render(model: Model, messages: Message[], signal?: AbortSignal): Promise<string | undefined> {
  type Shown = { template?: string; modelfile?: string };
  const { template = "", modelfile = "" } = await askJson<Shown>(model.endpoint, "/api/show", {
    model: model.name,
  }, signal);
  // Without a template for whole conversations there is nothing to find out, and the request would be taken for a chat.
  if (!/\.Messages|\.Response|\{%/.test(template) && !/^RENDERER /m.test(modelfile)) return undefined;
  const body = {
    ...chatBody(model, { messages, maxOutputTokens: 1 }),
    stream: false,
    _debug_render_only: true,
  };
  type Rendered = { _debug_info?: { rendered_template?: string } };
  return (await askJson<Rendered>(model.endpoint, "/api/chat", body, signal))._debug_info?.rendered_template;
}

export async function versionAt(
  endpoint: Endpoint,
  signal: AbortSignal,
  timeoutMs?: number,
): Promise<string | undefined> {
  const answer = await getJsonIfServed<{ version?: unknown }>(endpoint, "/api/version", signal, timeoutMs);
  return typeof answer?.version === "string" ? answer.version : undefined;
}

/** A build from source calls itself 0.0.0, and is taken to be new. */
export function isOlder(version: string | undefined, required: string | undefined): boolean {
  const release = version?.replace(/^v|-.*$/g, "");
  if (!release || !required || release === "0.0.0") return false;
  return release.localeCompare(required, "en", { numeric: true }) < 0;
}

async function cautions(
  endpoint: Endpoint,
  tag: string,
  signal: AbortSignal,
  info?: ModelInfo,
): Promise<string[]> {
  type Shown = { requires?: string; template?: string };
  const shown = info && await askJson<Shown>(endpoint, "/api/show", { model: info.name }, signal);
  const required = shown?.requires ?? catalogEntry(tag)?.minOllama;
  const version = await versionAt(endpoint, signal);
  const isBare = shown?.template?.trim() === BARE_TEMPLATE && installedName(tag).startsWith("hf.co/");
  return [
    isOlder(version, required) && `${tag} needs Ollama ${required} or later, and ${version} is too old.`,
    isBare && isOlder(version, JINJA_OLLAMA) &&
    `Ollama ${version} knows no chat template for ${tag}, so its replies may be poor.`,
  ].filter(Boolean).map((caution) => `${caution} Upgrade Ollama.`);
}

export const ollama: Api = {
  async listModels(endpoint, signal) {
    const described = (await tags(endpoint, signal)).map((tag) =>
      describe(endpoint, tag, signal).catch((error): ModelInfo => {
        signal?.throwIfAborted();
        if (hasCode(error, "server_down")) throw error;
        // One damaged model must not hide the rest.
        return { name: tag.name, sizeBytes: tag.size ?? 0, capabilities: [], cloud: false };
      })
    );
    return await Promise.all(described);
  },
  async describeModel(endpoint, name, signal) {
    const listed = (await tags(endpoint, signal)).find((tag) => sameModel(tag.name, name));
    return await describe(endpoint, { ...listed, name }, signal);
  },
  streamChat,
  render,
  async identify(endpoint, signal, timeoutMs) {
    const version = await versionAt(endpoint, signal, timeoutMs);
    // Other servers tell their version at the same path.
    const listed = version && await getJsonIfServed<object>(endpoint, "/api/tags", signal, timeoutMs);
    return listed && "models" in listed ? `Ollama ${version}` : undefined;
  },
  async load(model, signal) {
    const body = { ...loadSettings(model), messages: [], stream: false };
    await askJson(model.endpoint, "/api/chat", body, signal, NO_TIMEOUT_MS);
  },
  unload: (endpoint, model, signal) =>
    askJson(endpoint, "/api/chat", { model, messages: [], keep_alive: 0, stream: false }, signal),
  async loaded(endpoint, signal) {
    type Running = { models?: { name: string; size: number; size_vram?: number }[] };
    const models = (await getJsonIfServed<Running>(endpoint, "/api/ps", signal))?.models ?? [];
    return models.map(({ name, size, size_vram = 0 }) => ({ name, sizeBytes: size, gpuBytes: size_vram }));
  },
  async embed(endpoint, model, input, signal) {
    type Embedded = { embeddings?: number[][] };
    const body = { model, input, truncate: true };
    const answer = await askJson<Embedded>(endpoint, "/api/embed", body, signal, EMBED_TIMEOUT_MS);
    if (answer.embeddings?.length !== input.length) throw nonsense(endpoint, JSON.stringify(answer));
    return answer.embeddings;
  },
  async *pull(...given) {
    yield* (await import("./ollama_library.ts")).pullModel(...given);
  },
  cautions,
};
