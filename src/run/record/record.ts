import type { Status } from "../../core/status.ts";
import type { Usage } from "../../model/model.ts";
import type { Packet } from "../../packet/packet.ts";
import type { TestResult } from "../../verify/verdict.ts";
import { hashOf } from "../../workspace/change.ts";
import type { Hashes } from "../../workspace/watched.ts";

export const RECORD_VERSION = 1;
export const MAX_REPAIRS = 2;

export const OUTCOMES = ["accepted", "accepted_with_changes", "rejected", "escalated"] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface AttemptRecord {
  model: string;
  status: Status;
  tokens: Usage;
  /** Spent by the model, and by the tests. */
  modelSeconds: number;
  testSeconds: number;
}

export interface FileRecord {
  path: string;
  added: number;
  removed: number;
  /** Hashes of the file when the run read it, and as it was judged. Null: it does not exist. */
  before: string | null;
  after: string | null;
  mode?: number;
}

export const SEVERITIES = ["blocker", "major", "minor"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface AuditRecord {
  /** The program that was run, or `verdict` for an answer that was handed in. */
  auditor: string;
  accepted: boolean;
  /** The answer held no verdict: it cost tokens, and decided nothing. */
  unreadable?: boolean;
  /** In a run's record: the `changeDigest` of what was judged, and the status that the run had. */
  judged?: { change: string; status: Status };
  issues: { severity: Severity; text: string }[];
  missingTests: string[];
  /** In a run's record: that run's share, when several were audited together. */
  tokens: Usage;
}

/** What undo needs besides the original bytes, as apply found it. */
export interface Restore {
  /** Permission bits of the files that were replaced or removed. */
  modes: { path: string; mode: number }[];
  /** The folders that apply made. */
  folders: string[];
  /** Of a batch: the runs that were applied with it. */
  members: string[];
}

/** `run.json`. A batch is a run too: its change is the sum of its members' changes. */
export interface RunRecord {
  version: typeof RECORD_VERSION;
  id: string;
  kind: "packet" | "batch" | "agent" | "chat";
  /** Of a batch: its runs, in order. */
  members?: string[];
  /** Of a member: its batch. */
  batch?: string;
  startedAt: string;
  seconds: number;
  status: Status;
  /** The cause and the next step, or what there is to say about a success. */
  message: string;
  warnings: string[];
  model: string;
  packet: Packet;
  attempts: AttemptRecord[];
  /** The attempt, counted from 1, whose change is kept. */
  best?: number;
  repairs: number;
  files: FileRecord[];
  /** Hashes of the tests and context that the verdict rests on. */
  watched: Hashes;
  tests: { before: TestResult; after: TestResult };
  applied: boolean;
  restore?: Restore;
  /** Whether the proposed files were corrected by hand. */
  corrected?: boolean;
  audits: AuditRecord[];
  outcome?: { outcome: Outcome; reason: string; at: string };
  /** The planner's own count of the tokens that it wrote for this run. */
  plannerTokens?: number;
  /** The agent's final answer. */
  answer?: string;
}

export const isAccepted = ({ outcome }: RunRecord): boolean =>
  outcome?.outcome === "accepted" || outcome?.outcome === "accepted_with_changes";

export const changeDigest = ({ files }: RunRecord): string =>
  hashOf(JSON.stringify(files.map(({ path, after }) => [path, after])));

/** The latest verdict on the change as it is now. */
export const standingAudit = (record: RunRecord): AuditRecord | undefined =>
  record.audits.findLast((audit) => !audit.unreadable && audit.judged?.change === changeDigest(record));
