import type { Config } from "./config/load.ts";
import type { Emit } from "./events/event.ts";
import type { Env } from "./platform.ts";

/** What a front hands to every piece of work. */
export interface Job {
  /** The repository's real, absolute path. */
  root: string;
  config: Config;
  env: Env;
  signal: AbortSignal;
  emit: Emit;
}
