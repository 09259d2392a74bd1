import type { Emit } from "../../core/events/event.ts";
import type { Packet } from "../../packet/packet.ts";
import type { SitesRecord } from "../../run/record/record.ts";
import type { GrammarHost } from "../../syntax/worker_syntax.ts";
import type { Failing } from "./bisect.ts";
import type { FileChange } from "../../workspace/change.ts";
import type { ModelLoan } from "../model_loan.ts";
import type { Remembered } from "./memory.ts";

/** How a change does worse in the tests than the code before it. */
export interface Harm extends Failing {
  feedback: string;
}

export interface SitesInput {
  root: string;
  /** What `lex allow --read` has opened. */
  granted: string[];
  packet: Packet;
  /** The files that may change. */
  paths: string[];
  /** How often the model may try each site. */
  attempts: number;
  /** How many sites it is asked about at once. */
  jobs: number;
  /** No new work starts after this time, in milliseconds since 1970. */
  deadline: number;
  /** What earlier runs of the same task learnt. */
  remembered: Remembered[];
  /** What the packet's `read` names, as the model is shown it. The Worker fills it in. */
  context?: string;
  /** Only find the sites. */
  dryRun?: boolean;
}

/** The work so far. */
export interface SitesOutcome {
  changes: FileChange[];
  sites: SitesRecord;
  /** The edits for an auditor, each kind once. */
  digest: string;
  /** Why it ended before all was tried. */
  stopped?: string;
  filesRead?: number;
  /** What the receipt or a dry run must say of the search. */
  notes?: string[];
}

/** What the engine, which runs confined, is lent. */
export interface SitesHost extends GrammarHost, ModelLoan {
  emit: Emit;
  /** Called once there is work, before any is done. Gives the seconds that the tests take, or throws if they cannot run. */
  begin(): Promise<number>;
  /** Runs the tests on a change. Undefined when they do no worse than before. */
  harmOf(changes: FileChange[]): Promise<Harm | undefined>;
  remember(entry: Remembered): Promise<void>;
  save(outcome: SitesOutcome): Promise<void>;
}
