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
  /** A person at a terminal asks for it, so no cloud tokens are spent or spared. */
  byPerson?: boolean;
}
