import type { Checks, Packet } from "../../packet/packet.ts";
import type { TestResult, Verdict } from "../../verify/verdict.ts";
import type { Hashes } from "../../workspace/watched.ts";
import { type Ending, STATUS } from "../status.ts";
import {
  type AttemptRecord,
  changeDigest,
  type CoverRecord,
  type MutantsRecord,
  type SitesRecord,
} from "./record.ts";
import type { Run } from "./run.ts";

// How a task enters its work in a record. None of these saves it.

/** A change, and what came of it. `tests` is needed only where the status does not tell. */
export interface Judgement extends Ending, Pick<Verdict, "changes" | "log" | "tree"> {
  tests?: TestResult;
  /** The attempt that made it, counted from 1. */
  attempt?: number;
}

export function recordEnding({ record }: Run, { status, message }: Ending): void {
  Object.assign(record, { status, message });
}

export function recordModel({ record }: Run, model: string): void {
  record.model = model;
}

export function recordPacket({ record }: Run, packet: Packet): void {
  record.packet = packet;
}

/** What a verdict will rest on: how the tests stood, and the files that must not change meanwhile. */
export function recordBaseline({ record }: Run, before: TestResult, watched: Hashes): void {
  record.tests.before = before;
  record.watched = watched;
}

/** Enters the attempt with this number, counted from 1, or adds to what is known of it. */
export function recordAttempt({ record }: Run, number: number, known: Partial<AttemptRecord>): void {
  record.attempts[number - 1] = {
    model: record.model,
    status: "cancelled",
    tokens: { prompt: 0, output: 0 },
    modelSeconds: 0,
    testSeconds: 0,
    ...record.attempts.at(number - 1),
    ...known,
  };
}

/** Makes a judged change the run's result. */
export async function recordVerdict(run: Run, judgement: Judgement): Promise<void> {
  const { record } = run;
  const { changes, log, status, tests = STATUS[status].tests, attempt } = judgement;
  await run.propose(changes);
  if (log || attempt) await run.write("test.log", log);
  recordEnding(run, judgement);
  record.tests.after = tests;
  record.tree = judgement.tree;
  if (attempt) Object.assign(record, { best: attempt, model: record.attempts[attempt - 1]!.model });
}

/** For an agent, the whole of a task is one attempt, and its files are known only at the end. */
export function recordEffort(run: Run, effort: Omit<AttemptRecord, "status">, answer?: string): void {
  const { record } = run;
  const { model, tokens, modelSeconds, testSeconds } = effort;
  if (record.packet.files.length === 0) record.packet.files = record.files.map(({ path }) => ({ path }));
  Object.assign(record, { model, answer, best: record.files.length > 0 && model ? 1 : undefined });
  if (model) recordAttempt(run, 1, { model, status: record.status, tokens, modelSeconds, testSeconds });
}

/** `digest` shows the edits to an auditor, each kind once. It holds for the change that the run has now. */
export async function recordSites(run: Run, sites: SitesRecord, digest: string): Promise<void> {
  const { record } = run;
  record.sites = { ...sites, digestOf: changeDigest(record) };
  record.packet.files = record.files.map(({ path }) => ({ path }));
  await run.write("edits.diff", digest);
}

export function recordMutants({ record }: Run, mutants: MutantsRecord | undefined): void {
  record.mutants = mutants;
}

/** `checks` are the packet's, with the commands that were inferred. */
export function recordCover(
  { record }: Run,
  cover: CoverRecord,
  mutants: MutantsRecord,
  checks: Checks,
): void {
  Object.assign(record, { cover, mutants });
  Object.assign(record.packet, { checks, files: record.files.map(({ path }) => ({ path })) });
}
