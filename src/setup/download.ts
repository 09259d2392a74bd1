import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { LexError, messageOf, networkCause } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import { transferMeter } from "./transfer_meter.ts";

/** For the first small request, which tells whether a host can be reached at all. */
const ANSWER_MS = 15_000;
/** A caching proxy may fetch a whole file before it sends the first byte. */
const FIRST_BYTE_MS = 300_000;
const SILENCE_MS = 60_000;
const MAX_FRUITLESS_TRIES = 3;

const UNREACHABLE = "unreachable";
export const isUnreachable = (error: unknown): error is LexError =>
  error instanceof LexError && error.code === UNREACHABLE;

export function unreachable(url: string, cause: unknown): LexError {
  const detail = messageOf((cause as Error)?.cause ?? cause).replace(
    /^error sending request.*?\): (client error .*?: )?/,
    "",
  );
  const fix = /certificate/i.test(detail)
    ? "Set DENO_CERT to the certificate file of your network's authority."
    : "Check the network and HTTPS_PROXY, or name a mirror (`lex config` shows the addresses).";
  return new LexError("server_error", `${url} cannot be reached: ${networkCause(detail)}`, fix, UNREACHABLE);
}

/** A company's own authority is in the system's store, which Deno reads only if told to before the first fetch. */
export function trustSystemAuthorities(): void {
  if (!Deno.env.has("DENO_TLS_CA_STORE")) Deno.env.set("DENO_TLS_CA_STORE", "mozilla,system");
}

/** A request for something small, read whole. */
export async function fetchSmall(
  url: string,
  signal: AbortSignal,
  request: RequestInit = {},
  timeoutMs = ANSWER_MS,
): Promise<{ status: number; headers: Headers; text: string }> {
  try {
    const response = await fetch(url, {
      ...request,
      signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
    });
    return { status: response.status, headers: response.headers, text: await response.text() };
  } catch (error) {
    signal.throwIfAborted();
    throw unreachable(url, error);
  }
}

export interface Download {
  url: string;
  /** Must be particular to this content, since a part of it that lies there is resumed. */
  path: string;
  name: string;
  sha256?: string;
  headers?: Record<string, string>;
}

const partOf = (path: string): string => `${path}.part`;
const sizeOf = async (path: string): Promise<number> => (await ifExists(Deno.stat(path)))?.size ?? 0;

/** How much of a download is on the disk already. */
export const bytesHeld = async (path: string): Promise<number> =>
  await sizeOf(path) || await sizeOf(partOf(path));

async function hashFile(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  using file = await Deno.open(path);
  const buffer = new Uint8Array(1 << 20);
  for (let count; (count = await file.read(buffer)) !== null;) {
    signal.throwIfAborted();
    hash.update(buffer.subarray(0, count));
  }
  return hash.digest("hex");
}

/** Asks for what the part lacks. Returns what broke the transfer, or nothing when the part is whole. */
async function fetchRest(job: Job, { url, path, name, headers }: Download): Promise<unknown> {
  const held = await sizeOf(partOf(path));
  const silent = new AbortController();
  const giveUp = (): void => silent.abort(new Error("it went silent"));
  let timer = setTimeout(giveUp, FIRST_BYTE_MS);
  using file = await Deno.open(partOf(path), { create: true, write: true });
  try {
    const response = await fetch(url, {
      headers: { ...headers, "accept-encoding": "identity", ...held > 0 && { range: `bytes=${held}-` } },
      signal: AbortSignal.any([job.signal, silent.signal]),
    });
    if (response.status === 416 && held > 0) return undefined;
    if (!response.ok) return new Error(`HTTP ${response.status}`);
    // A server that ignores the range sends the file from its start.
    const [, start = 0, whole] =
      /^bytes (\d+)-\d+\/(\d+)/.exec(response.headers.get("content-range") ?? "") ?? [];
    let completed = Number(start);
    const total = Number(whole ?? response.headers.get("content-length"));
    await file.truncate(completed);
    await file.seek(completed, Deno.SeekMode.Start);
    const show = transferMeter(job.emit, name);
    for await (const chunk of response.body ?? []) {
      for (let written = 0; written < chunk.length;) written += await file.write(chunk.subarray(written));
      show(completed += chunk.length, total);
      clearTimeout(timer);
      timer = setTimeout(giveUp, SILENCE_MS);
    }
    return completed < total ? new Error("it ended early") : undefined;
  } catch (error) {
    job.signal.throwIfAborted();
    // fetch reports every fault of the network as a TypeError; anything else is the disk's.
    if (error instanceof TypeError || silent.signal.aborted) return error;
    throw error;
  } finally {
    clearTimeout(timer);
    silent.abort();
  }
}

async function fetchAll(job: Job, wanted: Download): Promise<void> {
  for (let fruitless = 0, most = await bytesHeld(wanted.path);;) {
    const problem = await fetchRest(job, wanted);
    if (!problem) return;
    const held = await bytesHeld(wanted.path);
    fruitless = held > most ? 0 : fruitless + 1;
    most = Math.max(most, held);
    if (fruitless < MAX_FRUITLESS_TRIES) continue;
    if (most === 0) throw unreachable(wanted.url, problem);
    const message = `The download of ${wanted.url} was cut off: ${messageOf(problem)}`;
    throw new LexError("server_error", message, "Run it again: it resumes.");
  }
}

/** Brings a file to `path`, resuming what an earlier run left, and returns its SHA-256. */
export async function download(job: Job, wanted: Download): Promise<string> {
  const { url, path, sha256 } = wanted;
  await Deno.mkdir(dirname(path), { recursive: true });
  if (!await ifExists(Deno.stat(path))) {
    await fetchAll(job, wanted);
    await Deno.rename(partOf(path), path);
  }
  const actual = await hashFile(path, job.signal);
  if (sha256 === undefined || actual === sha256.toLowerCase()) return actual;
  await Deno.remove(path);
  throw new LexError(
    "server_error",
    `${url} does not match its published SHA-256 checksum, and was deleted`,
    "Run it again. If that fails too, the mirror or a proxy is changing the file.",
  );
}
