import { LexError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { serverError } from "../errors.ts";
import type { Endpoint, ModelErrorCode } from "../model.ts";

export const SEE_LOG = "Look at the server's log, then run it again.";
const BUSY_STATUSES = [429, 502, 503, 504];

export const serverName = ({ api, url }: Endpoint): string =>
  `${api === "ollama" ? "Ollama" : "The server"} at ${url}`;

export const serverDown = (endpoint: Endpoint, how = "is not running"): LexError =>
  serverError(
    "server_down",
    `${serverName(endpoint)} ${how}`,
    endpoint.api === "ollama"
      ? "Start it with `ollama serve`, or run `lex setup`."
      : "Start it, or correct `server`.",
  );

export const modelMissing = (endpoint: Endpoint, name: string): LexError =>
  serverError(
    "model_missing",
    `${serverName(endpoint)} has no model "${name}"`,
    endpoint.api === "ollama"
      ? `Run \`lex switch ${name}\` to get it.`
      : "Name one that it serves with --model.",
  );

export const nonsense = (endpoint: Endpoint, text: string): LexError =>
  serverError(
    undefined,
    `${serverName(endpoint)} sent something that is not a model server's answer: ${
      JSON.stringify(clip(text, 120))
    }`,
    "Check that the address names a model server.",
  );

export const streamCut = (endpoint: Endpoint): LexError =>
  serverError("stream_cut", `${serverName(endpoint)} ended the reply without finishing it`, SEE_LOG);

/** What is known of the request that an error answers. With no status, the error came inside a stream. */
export interface Occasion {
  httpStatus?: number;
  body?: Record<string, unknown>;
  /** The server had accepted a chat request, and begun its answer. */
  midReply?: boolean;
}

/** Servers have no codes for these. The first match counts, and those that quote the model's text come first. */
const KNOWN_WORDS: [ModelErrorCode, RegExp][] = [
  [
    "bad_reply",
    /XML syntax error|pars(e|ing) tool call|invalid tool call arguments|Failed to parse input at/i,
  ],
  ["reply_loop", /token repeat limit/],
  ["context_overflow", /context (length|size)|exceed_context_size/i],
  ["tools_refused", /requires --(jinja|enable-auto-tool-choice)|does not support tools/],
  ["thinking_refused", /reasoning_effort|does not support thinking/],
];

const CANNOT_LOAD = new RegExp(
  [
    "more (system )?memory|out.of.memory|model requires .+ but only",
    "(unable|failed) to load|error loading model|incompatible with your version",
    "(runner|llama-server).* terminated|error starting llama-server|waiting for llama.(server|runner) to start",
    "upstream command exited|failed to start command|health check timed out",
  ].join("|"),
  "i",
);

/** Says what to do about an error: from its words where they are known, and else from when it came. */
function codeOf(text: string, { httpStatus = 0, body, midReply }: Occasion): ModelErrorCode | undefined {
  const known = KNOWN_WORDS.find(([, words]) => words.test(text));
  if (known) return known[0];
  // Each model has a parser of its own, with its own words. And a model that has begun to write did load.
  if (midReply) return "bad_reply";
  if (CANNOT_LOAD.test(text)) return "model_unloadable";
  if (httpStatus === 404 && body?.model && /model/i.test(text)) return "model_missing";
  if (BUSY_STATUSES.includes(httpStatus)) return "server_busy";
  if (!body?.tools) return undefined;
  // A reply that starts with a bad tool call fails before the server has sent a byte.
  if (httpStatus === 500) return "bad_reply";
  return httpStatus === 400 || httpStatus === 422 ? "tools_refused" : undefined;
}

/** An error that the server reported, in a body or inside a stream. */
export function reportedError(endpoint: Endpoint, error: unknown, occasion: Occasion = {}): LexError {
  const text = typeof error === "string" ? error : JSON.stringify(error);
  const detail = clip(String((error as { message?: unknown } | null)?.message ?? text), 300);
  const said = `${serverName(endpoint)} reported: ${detail}`;
  const code = codeOf(text, occasion);
  switch (code) {
    case "context_overflow": {
      const fix = "Name symbols in place of whole files, split the task, or raise num_ctx.";
      return new LexError("invalid", `The prompt does not fit the model's context. ${said}`, fix, code);
    }
    case "model_missing":
      return modelMissing(endpoint, String(occasion.body?.model));
    case "model_unloadable":
      return serverError(code, said, "Choose a smaller model with `lex models`, or lower num_ctx.");
  }
  const wantsToken = occasion.httpStatus === 401 || occasion.httpStatus === 403;
  const tokenFix = "If it wants a token, set `server_token_env` to the variable that holds it.";
  return serverError(code, said, wantsToken ? tokenFix : SEE_LOG);
}
