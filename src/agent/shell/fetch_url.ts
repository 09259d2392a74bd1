import { setTimeout as sleep } from "node:timers/promises";
import type { Candidate } from "../../candidate/candidate.ts";
import { isLoopback } from "../../core/config/address.ts";
import { invalid } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { isBinary } from "../../text/encoding.ts";

const MAX_REDIRECTS = 5;
const MAX_BODY_BYTES = 64 * 1024;
const ANSWER_TIMEOUT_MS = 30_000;
/** A server that was only just started gets this long to begin listening. */
const STARTUP_MS = 20_000;
const RETRY_MS = 200;

export function loopbackUrl(written: string, base?: URL): URL {
  const url = URL.parse(base || written.includes("://") ? written : `http://${written}`, base);
  if (url?.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url?.protocol === "http:" && isLoopback(url.hostname)) return url;
  throw invalid(
    `${base ? "The redirect to " : ""}${clip(written, 200)} is refused: only http on loopback can be fetched`,
    "Fetch from a server that you started, as in http://127.0.0.1:8000/.",
  );
}

/** A stream that never ends, such as server-sent events, is shown as far as it came. */
async function startOf(response: Response): Promise<string> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      if ((size += chunk.length) >= MAX_BODY_BYTES) break;
    }
  } catch {
    chunks.push(new TextEncoder().encode("\n[The body did not end.]"));
  }
  const bytes = await new Blob(chunks).bytes();
  return isBinary(bytes)
    ? `[${response.headers.get("content-type") ?? "Binary"} data]`
    : new TextDecoder().decode(bytes);
}

export interface FetchOptions {
  candidate: Candidate;
  /** Whether a process is running that may yet begin to listen. */
  mayStart(): boolean;
  signal: AbortSignal;
}

async function get(url: URL, port: number, { mayStart, signal }: FetchOptions): Promise<Response> {
  for (const deadline = Date.now() + STARTUP_MS;; await sleep(RETRY_MS, undefined, { signal })) {
    try {
      return await fetch(`http://127.0.0.1:${port}${url.pathname}${url.search}`, {
        redirect: "manual",
        signal: AbortSignal.any([signal, AbortSignal.timeout(ANSWER_TIMEOUT_MS)]),
      });
    } catch {
      signal.throwIfAborted();
      if (mayStart() && Date.now() < deadline) continue;
      throw invalid(
        `Nothing answers at ${url.host}`,
        "Start the server with start_background, and check its port.",
      );
    }
  }
}

/** GETs `url` from the candidate's own loopback. Every redirect has to stay there. */
export async function fetchUrl(url: URL, options: FetchOptions): Promise<{ status: number; body: string }> {
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const port = await options.candidate.reach(Number(url.port || 80));
    const response = await get(url, port, options);
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location) return { status: response.status, body: await startOf(response) };
    await response.body?.cancel();
    const next = loopbackUrl(location, url);
    // A server that builds its redirect from the Host header names the relay's port.
    if (next.port === String(port)) next.port = url.port;
    url = next;
  }
  throw invalid(`${url.href} redirects more than ${MAX_REDIRECTS} times`, "Fetch another path.");
}
