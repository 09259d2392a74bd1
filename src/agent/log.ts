import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Folders } from "../core/config/folders.ts";
import type { LexEvent } from "../core/events/event.ts";
import { ifExists } from "../core/files.ts";
import type { Job } from "../core/job.ts";
import { isRecord, parseJson } from "../core/json.ts";
import { clip } from "../core/text.ts";

const VERSION = 1;
/** A full log replaces the one older file, so the two together stay under twice this. */
const MAX_LOG_BYTES = 4 * 1024 * 1024;
const MAX_TEXT_CHARS = 2000;
const POLL_MS = 200;
const UNLOGGED: LexEvent["type"][] = ["text_delta", "reasoning_delta", "tool_output"];

export type LogEntry = LexEvent & {
  version: typeof VERSION;
  at: string;
  root: string;
  /** A run's id, or `chat`. */
  source: string;
};

export const logPath = (folders: Folders): string => join(folders.data, "logs", "agent.jsonl");
const olderPath = (path: string): string => `${path}.1`;

function append(path: string, entry: LogEntry): void {
  const line = JSON.stringify(
    entry,
    (_, value) => typeof value === "string" ? clip(value, MAX_TEXT_CHARS) : value,
  );
  try {
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(path, `${line}\n`, { append: true, mode: 0o600 });
    if (Deno.statSync(path).size > MAX_LOG_BYTES) Deno.renameSync(path, olderPath(path));
  } catch {
    // A task must not fail for want of its log.
  }
}

/** `job`, with its events also written to the log. */
export const logged = (job: Job, source: string): Job => ({
  ...job,
  emit(event) {
    if (!UNLOGGED.includes(event.type)) {
      const at = new Date().toISOString();
      append(logPath(job.config.folders), { version: VERSION, at, root: job.root, source, ...event });
    }
    job.emit(event);
  },
});

/** A damaged line costs only itself. */
const parseEntries = (bytes: Uint8Array): LogEntry[] =>
  new TextDecoder().decode(bytes).split("\n").map(parseJson).filter((entry): entry is LogEntry =>
    isRecord(entry) && entry.version === VERSION && typeof entry.at === "string" &&
    typeof entry.type === "string"
  );

/** Reads the log in whole lines, going on each time from where it stopped. */
export class LogReader {
  /** Of the current file. Undefined before the first read. */
  #offset: number | undefined;
  #size = 0;
  /** Tells the file from the one that replaces it. */
  #firstLine = "";

  constructor(private readonly path: string) {}

  async readOn(): Promise<LogEntry[]> {
    const size = (await ifExists(Deno.stat(this.path)))?.size ?? 0;
    if (this.#offset !== undefined && size === this.#size) return [];
    const read = async (path: string): Promise<Uint8Array> =>
      await ifExists(Deno.readFile(path)) ?? new Uint8Array();
    const bytes = await read(this.path);
    const firstLine = new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0x0a) + 1));
    const rotated = this.#offset === undefined || !firstLine.startsWith(this.#firstLine);
    this.#firstLine = firstLine;
    const older = rotated ? parseEntries((await read(olderPath(this.path))).subarray(this.#offset ?? 0)) : [];
    const start = rotated ? 0 : this.#offset;
    this.#offset = bytes.lastIndexOf(0x0a) + 1;
    this.#size = bytes.length;
    return [...older, ...parseEntries(bytes.subarray(start, this.#offset))];
  }

  /** Yields new entries until `signal` aborts. */
  async *follow(signal: AbortSignal): AsyncGenerator<LogEntry> {
    while (!signal.aborted) {
      yield* await this.readOn();
      await sleep(POLL_MS);
    }
  }
}
