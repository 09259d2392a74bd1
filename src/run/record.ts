import type { Status } from "../core/status.ts";
import type { Usage } from "../model/model.ts";
import type { Packet } from "../packet/packet.ts";

export const RECORD_VERSION = 1;

export type TestResult = "passed" | "failed" | "not_run";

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

export interface AuditRecord {
  /** The program that was run, or `verdict` for an answer that was handed in. */
  auditor: string;
  accepted: boolean;
  issues: { severity: "blocker" | "major" | "minor"; text: string }[];
  missingTests: string[];
  tokens: Usage;
}

/** Estimated tokens that the planner wrote (packets, feedback) and read (receipts, diffs), and its turns. */
export interface PlannerLedger {
  written: number;
  read: number;
  turns: number;
  /** The planner's own count, from `lex finish --planner-tokens`. */
  reported?: number;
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
  watched: Record<string, string | null>;
  tests: { before: TestResult; after: TestResult };
  applied: boolean;
  /** Whether the proposed files were corrected by hand. */
  corrected?: boolean;
  audits: AuditRecord[];
  outcome?: { outcome: Outcome; reason: string; at: string };
  planner: PlannerLedger;
  /** The agent's final answer. */
  answer?: string;
}
