import { isRecord } from "../../core/json.ts";
import type { ToolCall } from "../../model/model.ts";

/** Waiting on a process is the one good reason to make the same call again and again. */
const POLLING_TOOL = "check_process";

/** Counts how often each call was made with nothing new done in between. */
export class Repeats {
  readonly #everMade = new Set<string>();
  readonly #counts = new Map<string, number>();

  /** How many times this call has now been made. */
  count(call: Omit<ToolCall, "id">): number {
    if (call.name === POLLING_TOOL) return 1;
    const key = keyOf(call);
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    return this.#counts.get(key)!;
  }

  /** After a change, an old call may give a new result; but going back and forth between two edits is no news. */
  changedBy(call: ToolCall): void {
    const key = keyOf(call);
    if (this.#everMade.has(key)) return;
    this.#everMade.add(key);
    this.#counts.clear();
    this.#counts.set(key, 1);
  }
}

const keyOf = ({ name, arguments: args }: Omit<ToolCall, "id">): string =>
  JSON.stringify([name, isRecord(args) ? Object.entries(args).sort(([a], [b]) => a < b ? -1 : 1) : args]);
