import { LexError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { serverError } from "../errors.ts";
import type { Endpoint } from "../model.ts";

const SEE_LOG = "Look at the server's log, then run it again.";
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

/** Sorts an error that the server reported, in a body or inside a stream, into the kinds that callers tell apart. */
export function reportedError(
  endpoint: Endpoint,
  error: unknown,
  httpStatus?: number,
  model?: string,
): LexError {
  const text = typeof error === "string" ? error : JSON.stringify(error);
  const detail = clip(String((error as { message?: unknown } | null)?.message ?? text), 300);
  const said = `${serverName(endpoint)} reported: ${detail}`;
  if (/context (length|size)|exceed_context_size/i.test(text)) {
    const fix = "Name symbols in place of whole files, split the task, or raise num_ctx.";
    return new LexError(
      "invalid",
      `The prompt does not fit the model's context. ${said}`,
      fix,
      "context_overflow",
    );
  }
  if (httpStatus === 404 && model !== undefined && /model/i.test(text)) return modelMissing(endpoint, model);
  if (/XML syntax error|pars(e|ing) tool call/i.test(text)) return serverError("tool_parse", said, SEE_LOG);
  if (
    /more (system )?memory|out of memory|(unable|failed) to load|error loading model|runner.* terminated/i
      .test(text)
  ) {
    return serverError(
      "model_unloadable",
      said,
      "Choose a smaller model with `lex models`, or lower num_ctx.",
    );
  }
  if (BUSY_STATUSES.includes(httpStatus ?? 0)) return serverError("server_busy", said, SEE_LOG);
  if (httpStatus === 401 || httpStatus === 403) {
    return serverError(
      undefined,
      said,
      "If it wants a token, set `server_token_env` to the variable that holds it.",
    );
  }
  return serverError(undefined, said, SEE_LOG);
}
