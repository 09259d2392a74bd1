import type { Command } from "@commander-js/extra-typings";
import type { Settings } from "../core/config/settings.ts";
import type { Emit } from "../core/events/event.ts";
import type { Job } from "../core/job.ts";
import type { Env } from "../core/platform.ts";

/** What a command has to say. The program prints `json` or `text`, as the user asked. */
export interface Result {
  json: unknown;
  /** Control characters are spelled out before it is printed. Bytes are printed as they are. */
  text: string | Uint8Array;
  exitCode?: number;
}

export interface Context {
  env: Env;
  json: boolean;
  /** Whether a person can answer a question. */
  interactive: boolean;
  /** Whether a person reads the answer, and not a planner. */
  byPerson?: boolean;
  /** Aborts on Ctrl-C and on a request to terminate. */
  signal: AbortSignal;
  /** Draws progress on stderr. */
  emit: Emit;
  /** Finds the root and loads the configuration, with the command's flags on top. */
  job(root?: string, flags?: Partial<Settings>): Promise<Job>;
  finish(result: Result): void;
}

/** A command's module adds its arguments, flags and action to `command`, which has its name and `--json`. */
export type DefineCommand = (command: Command, context: Context) => void;
