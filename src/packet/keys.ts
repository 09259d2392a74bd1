import { MAX_ATTEMPTS } from "../core/config/limits.ts";
import { invalid } from "../core/errors.ts";
import { didYouMean } from "../core/nearest.ts";
import { clip } from "../core/text.ts";
import {
  ACCEPT_CHOICES,
  DEFAULT_TEST_TIMEOUT_SECONDS,
  type Packet,
  packetWith,
  type Target,
} from "./packet.ts";
import { parseTarget } from "./target.ts";
import { orderFrom, type OrderKeys, TASK_KEYS } from "./order.ts";

export const MAX_PACKET_BYTES = 1024 * 1024;
const MAX_ENTRIES = 200;
const MAX_TEST_TIMEOUT_SECONDS = 86400;

export const COMMAND_KEYS = ["fix", "test", "holdout", "format", "test_after"];
const KEYS = [
  ...new Set([...Object.entries(TASK_KEYS).flat(2), "read", ...COMMAND_KEYS]),
  ...["cwd", "test_timeout", "max_seconds", "model", "attempts"],
];

/** Reads the values of a packet's keys, and says where a wrong one stands. */
class KeyReader implements OrderKeys {
  constructor(
    private readonly values: Record<string, unknown>,
    private readonly locate: (key: string) => string,
  ) {}

  #wrong(key: string, wanted: string): Error {
    const value = clip(JSON.stringify(this.values[key]), 80);
    return invalid(`${this.locate(key)}: ${key} cannot be ${value}`, `It must be ${wanted}.`);
  }

  has(key: string): boolean {
    return [this.values[key] ?? []].flat().length > 0;
  }

  exact(key: string): string | undefined {
    this.text(key);
    const value = this.values[key] ?? undefined;
    if (value !== undefined && typeof value !== "string") {
      throw this.#wrong(key, "text; put it in single quotes");
    }
    return value;
  }

  choice<T extends string>(key: string, choices: readonly T[]): T | undefined {
    const value = this.text(key)?.toLowerCase() as T | undefined;
    if (value !== undefined && !choices.includes(value)) {
      throw this.#wrong(key, `one of ${choices.join(", ")}`);
    }
    return value;
  }

  flag(key: string): boolean {
    const value = String(this.values[key] ?? false).toLowerCase();
    if (value !== "true" && value !== "false") throw this.#wrong(key, "true or false");
    return value === "true";
  }

  list(key: string): string[] {
    const entries = [this.values[key] ?? []].flat();
    if (!entries.every((entry) => typeof entry === "string" && !entry.includes("\0"))) {
      throw this.#wrong(key, "text, or a list of texts; put quotes around one that holds `: `");
    }
    if (entries.length > MAX_ENTRIES) {
      throw this.#wrong(key, `at most ${MAX_ENTRIES} entries; use \`each\` for more`);
    }
    return (entries as string[]).map((entry) => entry.trim()).filter(Boolean);
  }

  text(key: string): string | undefined {
    const entries = this.list(key);
    if (entries.length > 1) throw this.#wrong(key, "one value");
    return entries[0];
  }

  targets(key: string): Target[] {
    const value = this.values[key];
    if (typeof value === "string" && /\.\w+(#\S+|:[\d-]+)?\s*,\s*\S+\.\w/.test(value)) {
      throw this.#wrong(key, `a list in brackets, such as [${clip(value, 80)}]`);
    }
    return this.list(key).map((entry) => parseTarget(entry, `${this.locate(key)}: ${key}`));
  }

  number(key: string, wanted: string, allowed: (value: number) => boolean): number | undefined {
    const value = this.values[key];
    if (value === undefined || value === null || value === "") return undefined;
    const number = typeof value === "number" || /^\d+(\.\d+)?$/.test(String(value)) ? Number(value) : NaN;
    if (!allowed(number)) throw this.#wrong(key, wanted);
    return number;
  }
}

/** A packet from its keys, whether they came from front matter, flags or a tool call. */
export function packetFromKeys(
  given: Record<string, unknown>,
  goal: string,
  source: string,
  locate: (key: string) => string = () => source,
): Packet {
  const spelled = new Map<string, string>();
  for (const written of Object.keys(given).filter((key) => given[key] !== undefined)) {
    const key = written.toLowerCase().replaceAll("-", "_");
    if (spelled.has(key)) throw invalid(`${locate(written)}: ${key} is given twice`, "Keep one of them.");
    if (!KEYS.includes(key)) {
      const fix = key === "goal"
        ? "Write the goal below the closing `---`."
        : didYouMean(key, KEYS).trimEnd() || `The keys are ${KEYS.join(", ")}.`;
      throw invalid(`${locate(written)}: unknown key "${clip(written, 60)}"`, fix);
    }
    spelled.set(key, written);
  }
  const values = Object.fromEntries([...spelled].map(([key, written]) => [key, given[written]]));
  const keys = new KeyReader(values, (key) => locate(spelled.get(key) ?? key));

  const order = orderFrom(keys, goal.trim() !== "", source);
  const each = keys.text("each");
  const files = keys.targets("files");
  if (!order && files.length === 0 && each === undefined) {
    throw invalid(
      `${source}: no files are named`,
      "List all that may change in `files`, such as [src/a.py#name].",
    );
  }
  if (!order && goal.trim() === "") {
    throw invalid(`${source}: there is no goal`, "Say what the change should do.");
  }
  if (goal.length > MAX_PACKET_BYTES) {
    throw invalid(`${source}: the goal is over 1 MB`, "Name files; do not paste them.");
  }
  const [remove, rewrite] = [keys.targets("remove"), keys.list("rewrite")];
  return packetWith({
    goal: goal.trim(),
    ...order && { order, within: keys.list("in") },
    maxSeconds: keys.number(
      "max_seconds",
      "seconds, above 0",
      (seconds) => seconds > 0 && seconds < Infinity,
    ),
    files: files.length > 0 || order ? files : [{ path: "{file}" }],
    read: keys.targets("read"),
    ...remove.length > 0 && { remove },
    ...rewrite.length > 0 && { rewrite },
    ...keys.flag("mutants") && { mutants: true },
    each,
    testAfter: keys.list("test_after"),
    model: keys.text("model"),
    attempts: keys.number(
      "attempts",
      `a whole number from 1 to ${MAX_ATTEMPTS}`,
      (count) => Number.isInteger(count) && count >= 1 && count <= MAX_ATTEMPTS,
    ),
  }, {
    test: keys.list("test"),
    holdout: keys.list("holdout"),
    format: keys.list("format"),
    cwd: keys.text("cwd") ?? ".",
    timeoutSeconds: keys.number(
      "test_timeout",
      `seconds, above 0 and up to ${MAX_TEST_TIMEOUT_SECONDS}`,
      (seconds) => seconds > 0 && seconds <= MAX_TEST_TIMEOUT_SECONDS,
    ) ?? DEFAULT_TEST_TIMEOUT_SECONDS,
    ...keys.has("test_timeout") && { isTimeoutSet: true },
    ...keys.has("accept") && { accept: keys.choice("accept", ACCEPT_CHOICES) },
  });
}
