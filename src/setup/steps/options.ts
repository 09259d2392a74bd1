import type { Job } from "../../core/job.ts";
import type { Hardware } from "../../machine/hardware.ts";
import type { Endpoint } from "../../model/model.ts";
import type { Asker } from "../asker.ts";
import type { HostId } from "../hosts/hosts.ts";

export interface SetupOptions {
  asker: Asker;
  /** Whether sudo has a terminal to ask for a password on. */
  onTerminal?: boolean;
  dryRun?: boolean;
  model?: string;
  agents?: HostId[];
  /** Installs into the repository, not the home folder. */
  project?: boolean;
  skipOllama?: boolean;
  skipPull?: boolean;
  skipVerify?: boolean;
  /** Where no sandbox works: stop each run for review, or run its tests unconfined. */
  withoutSandbox?: "review" | "unconfined";
}

/** A setup that is under way: its options, and what it has found out. */
export interface Setup extends SetupOptions {
  job: Job;
  endpoint: Endpoint;
  hardware: Hardware;
}
