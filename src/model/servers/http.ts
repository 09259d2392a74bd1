import { LexError } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { serverError } from "../errors.ts";
import { nonsense, type Occasion, reportedError, serverDown, serverName, streamCut } from "./failures.ts";
import type { Endpoint } from "../model.ts";

/** For one JSON answer, and for one line of a stream. */
const MAX_RECORD_CHARS = 16 * 1024 * 1024;
const QUERY_TIMEOUT_MS = 30_000;
/** For a request that a watchdog looks after. */
export const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** A response's text as it arrives. A broken connection is a cut stream, and an abort throws its reason. */
export async function* textChunks(
  endpoint: Endpoint,
  response: Response,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  if (!response.body) return;
  const decoder = new TextDecoder();
  try {
    for await (const bytes of response.body) yield decoder.decode(bytes, { stream: true });
  } catch {
    signal?.throwIfAborted();
    throw streamCut(endpoint);
  }
}

async function boundedText(endpoint: Endpoint, response: Response, signal?: AbortSignal): Promise<string> {
  let text = "";
  for await (const chunk of textChunks(endpoint, response, signal)) {
    text += chunk;
    if (text.length > MAX_RECORD_CHARS) throw nonsense(endpoint, text);
  }
  return endpoint.token ? text.replaceAll(endpoint.token, "***") : text;
}

/** One JSON object from the server; one that holds `error` throws it. */
export function parseServerJson<T>(endpoint: Endpoint, text: string, occasion?: Occasion): T {
  const record = parseJson(text);
  if (typeof record !== "object" || record === null) throw nonsense(endpoint, text);
  if ("error" in record && record.error) throw reportedError(endpoint, record.error, occasion);
  return record as T;
}

/** One request. Redirects are not followed, since they could lead a prompt off this machine. */
export async function dial(endpoint: Endpoint, path: string, request: RequestInit): Promise<Response> {
  const headers = new Headers(typeof request.body === "string" ? { "content-type": "application/json" } : {});
  if (endpoint.token) headers.set("authorization", `Bearer ${endpoint.token}`);
  try {
    return await fetch(endpoint.url + path, { ...request, headers, redirect: "manual" });
  } catch (error) {
    request.signal?.throwIfAborted();
    if (error instanceof Deno.errors.NotCapable) throw error;
    const cause = `${(error as Error).message} ${(error as Error).cause}`;
    if (/certificate/i.test(cause)) {
      const fix = "Set DENO_CERT to its authority's certificate file.";
      throw serverError("server_down", `${serverName(endpoint)} has a certificate that is not trusted`, fix);
    }
    // It took the request, so it is there. A GET only asks whether it is.
    if (request.method === "POST" && /closed before|connection reset|forcibly closed/i.test(cause)) {
      throw streamCut(endpoint);
    }
    throw serverDown(endpoint, /refused/i.test(cause) ? "is not running" : "cannot be reached, or hung up");
  }
}

/** Posts `body` as JSON, or with none gets the path. An answer that is no success throws. */
export async function send(
  endpoint: Endpoint,
  path: string,
  body?: Record<string, unknown>,
  signal?: AbortSignal,
): Promise<Response> {
  const response = await dial(endpoint, path, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    signal,
  });
  if (response.ok) return response;
  const text = await boundedText(endpoint, response, signal);
  const occasion = { httpStatus: response.status, body };
  if (text.startsWith("{")) parseServerJson(endpoint, text, occasion);
  throw reportedError(endpoint, `HTTP ${response.status} ${text}`.trim(), occasion);
}

/** As `send`, for an answer that is one JSON object. */
export async function askJson<T>(
  endpoint: Endpoint,
  path: string,
  body?: Record<string, unknown>,
  cancel?: AbortSignal,
  timeoutMs = QUERY_TIMEOUT_MS,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(serverDown(endpoint, "does not answer")), timeoutMs);
  const signal = AbortSignal.any([deadline.signal, ...cancel ? [cancel] : []]);
  try {
    const response = await send(endpoint, path, body, signal);
    return parseServerJson<T>(endpoint, await boundedText(endpoint, response, signal));
  } finally {
    clearTimeout(timer);
  }
}

/** Gets a path that only some servers have. */
export async function getJsonIfServed<T>(
  endpoint: Endpoint,
  path: string,
  signal?: AbortSignal,
  timeoutMs?: number,
): Promise<T | undefined> {
  try {
    return await askJson<T>(endpoint, path, undefined, signal, timeoutMs);
  } catch (error) {
    if (error instanceof LexError && error.code !== "server_down") return undefined;
    throw error;
  }
}

/** The records of a stream that has one JSON object a line. */
export async function* jsonLines<T>(
  endpoint: Endpoint,
  response: Response,
  signal?: AbortSignal,
  occasion?: Occasion,
): AsyncGenerator<T> {
  let pending = "";
  for await (const chunk of textChunks(endpoint, response, signal)) {
    const lines = chunk.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop()!;
    for (const line of lines) if (line.trim()) yield parseServerJson<T>(endpoint, line, occasion);
    if (pending.length > MAX_RECORD_CHARS) throw nonsense(endpoint, pending);
  }
  if (pending.startsWith("{") && !pending.trimEnd().endsWith("}")) throw streamCut(endpoint);
  if (pending.trim()) yield parseServerJson<T>(endpoint, pending, occasion);
}
