import { createHash } from "node:crypto";
import { OLLAMA_LIBRARY } from "../../core/config/settings.ts";
import { invalid, LexError, networkCause } from "../../core/errors.ts";
import { serverError } from "../errors.ts";
import { serverName, streamCut } from "./failures.ts";
import { dial, jsonLines, send } from "./http.ts";
import type { Endpoint, PullStatus } from "../model.ts";

// How models get into Ollama, and out again.

/** A network that drops packets shows only as silence, and Ollama itself would wait for minutes. */
const MANIFEST_MS = 20_000;
/** Checking a large model's digest on a slow disk is silent too. */
const SILENCE_MS = 15 * 60_000;

const unreachable = (name: string, cause: string): LexError =>
  serverError(
    "library_unreachable",
    `Ollama's library cannot be reached to pull ${name}: ${networkCause(cause)}`,
    "Import a model with `lex switch hf:OWNER/NAME`, or name a mirror in ollama_library_url.",
  );

function pullError(name: string, error: unknown): unknown {
  if (!(error instanceof LexError) || ![undefined, "model_missing"].includes(error.code)) return error;
  const cause = error.message.replace(/^.*? reported: /, "");
  if (error.code || /file does not exist|manifest unknown|invalid model name/i.test(cause)) {
    return serverError(
      "model_missing",
      `Ollama's library has no model "${name}"`,
      "See `lex models` for tags.",
    );
  }
  if (/\b412\b|newer version/i.test(cause)) {
    return serverError(
      undefined,
      `This Ollama is too old for ${name}`,
      "Upgrade it, or choose another model.",
    );
  }
  if (/no space left|not enough space/i.test(cause)) {
    return invalid(`The disk filled up while ${name} was pulled`, "Free some space, then run it again.");
  }
  return /manifest|max retries|dial tcp|tls|timeout/i.test(cause) ? unreachable(name, cause) : error;
}

/** The name that makes Ollama pull from a mirror of its library. A name with a host of its own stays. */
function atLibrary(name: string, libraryUrl: string): string {
  const parts = name.split("/");
  if (libraryUrl === OLLAMA_LIBRARY || parts.length > 2) return name;
  return [new URL(libraryUrl).origin, ...parts.length === 1 ? ["library"] : [], name].join("/");
}

/** Failure can be an error line inside a 200, or a stream that just ends: only `success` counts. */
async function* untilSuccess(
  endpoint: Endpoint,
  path: string,
  body: Record<string, unknown>,
  signal: AbortSignal,
): AsyncGenerator<PullStatus> {
  const response = await send(endpoint, path, body, signal);
  for await (const line of jsonLines<PullStatus>(endpoint, response, signal)) {
    if (line.status === "success") return;
    yield line;
  }
  throw streamCut(endpoint);
}

/** Pulls a model, yielding its progress. A pull that was stopped resumes. */
export async function* pullModel(
  endpoint: Endpoint,
  name: string,
  libraryUrl: string,
  signal: AbortSignal,
  manifestMs = MANIFEST_MS,
): AsyncGenerator<PullStatus> {
  const source = atLibrary(name, libraryUrl);
  const ended = new AbortController();
  const stalled = serverError("stalled", `The pull of ${name} has stalled`, "Run it again: it resumes.");
  let timer = setTimeout(() => ended.abort(unreachable(name, "it does not answer")), manifestMs);
  try {
    const body = { model: source, ...source.startsWith("http://") && { insecure: true } };
    for await (
      const line of untilSuccess(endpoint, "/api/pull", body, AbortSignal.any([signal, ended.signal]))
    ) {
      if (line.status !== "pulling manifest") {
        clearTimeout(timer);
        timer = setTimeout(() => ended.abort(stalled), SILENCE_MS);
      }
      yield line;
    }
  } catch (error) {
    throw pullError(name, error);
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
  if (source === name) return;
  await (await send(endpoint, "/api/copy", { source, destination: name }, signal)).body?.cancel();
  await deleteModel(endpoint, source, signal);
}

async function statusOf(endpoint: Endpoint, path: string, request: RequestInit): Promise<number> {
  const response = await dial(endpoint, path, request);
  await response.body?.cancel();
  return response.status;
}

function expectOk(endpoint: Endpoint, status: number, action: string): void {
  if (status < 300) return;
  const message = `${serverName(endpoint)} answered HTTP ${status} when asked to ${action}`;
  throw serverError(undefined, message, "Look at the server's log, and at its free disk space.");
}

export async function deleteModel(endpoint: Endpoint, name: string, signal: AbortSignal): Promise<void> {
  const body = JSON.stringify({ model: name });
  const status = await statusOf(endpoint, "/api/delete", { method: "DELETE", body, signal });
  if (status !== 404) expectOk(endpoint, status, `delete ${name}`);
}

/** Hands Ollama one file of a model, by its path or its bytes. It breaks the connection on a file that it already has, so that is asked first. */
export async function uploadBlob(
  endpoint: Endpoint,
  content: string | Uint8Array<ArrayBuffer>,
  sha256: string,
  signal: AbortSignal,
): Promise<void> {
  const blob = `/api/blobs/sha256:${sha256}`;
  if (await statusOf(endpoint, blob, { method: "HEAD", signal }) === 200) return;
  const body = typeof content === "string" ? (await Deno.open(content)).readable : content;
  expectOk(endpoint, await statusOf(endpoint, blob, { method: "POST", body, signal }), "take a file");
}

/** Makes a model from uploaded files. */
export function createModel(
  endpoint: Endpoint,
  { name, files, quantize }: { name: string; files: { name: string; sha256: string }[]; quantize?: string },
  signal: AbortSignal,
): AsyncGenerator<PullStatus> {
  const digests = Object.fromEntries(files.map((file) => [file.name, `sha256:${file.sha256}`]));
  return untilSuccess(endpoint, "/api/create", { model: name, files: digests, quantize }, signal);
}

const TRIAL_MODEL = "lex-import-trial";
/** A safetensors file with no tensors: the length of its header in eight bytes, and the header. */
const NO_WEIGHTS = "\x02\0\0\0\0\0\0\0{}";

/**
 * Why this Ollama cannot convert safetensors that have this `config.json`, found by an import with no weights.
 * One that can starts converting, accepts the architecture, and then stops for want of a tokenizer.
 */
export async function conversionObstacle(
  endpoint: Endpoint,
  config: string,
  quantize: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const texts = Object.entries({ "config.json": config, "model.safetensors": NO_WEIGHTS });
  const files = await Array.fromAsync(texts, async ([name, text]) => {
    const sha256 = createHash("sha256").update(text).digest("hex");
    await uploadBlob(endpoint, new TextEncoder().encode(text), sha256, signal);
    return { name, sha256 };
  });
  let converts = false;
  try {
    for await (const { status } of createModel(endpoint, { name: TRIAL_MODEL, files, quantize }, signal)) {
      converts ||= status === "converting model";
    }
    await deleteModel(endpoint, TRIAL_MODEL, signal);
  } catch (error) {
    if (!(error instanceof LexError) || error.code !== undefined) throw error;
    const refusal = /\w+ architecture.*/.exec(error.message)?.[0];
    if (refusal) return refusal;
  }
  return converts ? undefined : "it imports only GGUF files";
}
