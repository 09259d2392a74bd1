import { invalid, LexError } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { EXIT_CODES } from "../../core/status.ts";
import { pathsOf } from "../../packet/packet.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import { overlappingMembers } from "../record/batch_members.ts";
import type { Transaction } from "./journal/commit.ts";
import { damagedRun } from "../record/parse_record.ts";
import { mayRepair, type RunRecord, standingAudit } from "../record/record.ts";
import { restoreFor } from "./restore.ts";
import type { Run } from "../record/run.ts";
import { driftMessage, transact, writeOf } from "./transaction.ts";
import { mayApply } from "../status.ts";

/** A transaction, and the run's record as it leaves it. */
export interface ApplyPlan {
  transaction: Transaction;
  record: RunRecord;
}

export const recordTexts = (records: readonly RunRecord[]): Transaction["records"] =>
  records.map((record) => ({ id: record.id, text: JSON.stringify(record, null, 2) + "\n" }));

export const listedPaths = (runs: readonly Run[]): string[] =>
  runs.flatMap((run) => pathsOf(run.record.packet.files));

export const reviewStep = (id: string): string =>
  `Read \`lex show ${id} --diff\`, then run: lex verify ${id} --reviewed`;
export const driftStep = (id: string): string =>
  `Run its packet again, or restore the file and run: lex verify ${id}`;

function wayOn(record: RunRecord): string {
  const { id, status, kind } = record;
  if (kind === "batch") {
    return `\`lex show ${id}\` lists its runs; those that passed can be applied one by one.`;
  }
  switch (status) {
    case "needs_review":
      return reviewStep(id);
    case "drifted":
      return driftStep(id);
    case "failed":
    case "rejected":
      return mayRepair(record)
        ? `Run \`lex repair ${id} --feedback TEXT\`, or correct the files in \`lex show ${id} --path\` and verify.`
        : `Correct the files in \`lex show ${id} --path\` and verify.`;
    case "server_error":
    case "cancelled":
      return `If it has a change, \`lex verify ${id}\` goes on with that.`;
    default:
      return `See \`lex show ${id}\`.`;
  }
}

/** The run's change, as it stands in its folder. A lost or altered backup is an error. */
export async function storedChanges(run: Run): Promise<FileChange[]> {
  const changes = await ifExists(run.changes());
  if (changes?.every(({ before }, index) => fingerprint(before) === run.record.files[index]!.before)) {
    return changes;
  }
  throw damagedRun(run.id, "a backup in before/ is missing or altered");
}

/** The paths whose proposed content is not what was last verified. */
export const correctedPaths = (run: Run, changes: readonly FileChange[]): string[] =>
  changes.filter(({ after }, index) => fingerprint(after) !== run.record.files[index]!.after)
    .map(({ path }) => path);

/** The run's change, unless it was corrected by hand since it was last tested. */
export async function verifiedChanges(run: Run): Promise<FileChange[]> {
  const changes = await storedChanges(run);
  const corrected = correctedPaths(run, changes);
  if (corrected.length === 0) return changes;
  throw invalid(
    `The correction to ${corrected.join(", ")} has not been verified`,
    `Run: lex verify ${run.id}`,
  );
}

/** The change, if it may be applied. Otherwise throws, with the exit code of the run's status. */
export async function applicableChanges(run: Run): Promise<FileChange[]> {
  const { id, outcome, files } = run.record;
  // Passing the tests again does not answer an auditor who rejected this very change.
  const status = standingAudit(run.record)?.accepted === false ? "rejected" : run.record.status;
  const fix = wayOn({ ...run.record, status });
  if (!mayApply(status) && EXIT_CODES[status] !== 0) {
    throw new LexError(status, `Run ${id} cannot be applied: its status is ${status}`, fix);
  }
  if (!mayApply(status) || files.length === 0) {
    throw invalid(`Run ${id} has no change to apply`, fix);
  }
  if (outcome?.outcome === "rejected") {
    throw new LexError(
      "rejected",
      `Run ${id} cannot be applied: it was finished as rejected`,
      `To take it after all, first run: lex finish ${id} --outcome accepted`,
    );
  }
  return await verifiedChanges(run);
}

function accepted(record: RunRecord): RunRecord {
  const byHand = record.corrected || record.outcome?.outcome === "accepted_with_changes";
  const outcome = byHand ? "accepted_with_changes" : "accepted";
  const reason = record.outcome?.outcome === outcome ? record.outcome.reason : "";
  const at = new Date().toISOString();
  return { ...record, applied: true, undone: undefined, outcome: { outcome, reason, at } };
}

/** What was done to one member since its batch was put together must not be lost in the whole. */
async function checkMember(batch: Run, member: Run): Promise<void> {
  await applicableChanges(member);
  const { corrected, repairs, files } = member.record;
  const isCurrent = files.every(({ path, after }) =>
    batch.record.files.some((file) => file.path === path && file.after === after)
  );
  if (isCurrent || (!corrected && repairs === 0)) return;
  throw invalid(`Run ${member.id} has changed since batch ${batch.id} was put together`, wayOn(batch.record));
}

export async function planApply(run: Run): Promise<ApplyPlan> {
  const changes = await applicableChanges(run);
  const taken = (await overlappingMembers(run)).filter(({ record }) => !record.applied);
  for (const member of taken) await checkMember(run, member);
  const record = { ...accepted(run.record), restore: await restoreFor(run.root, changes, taken) };
  const transaction: Transaction = {
    writes: changes.map(writeOf),
    listed: listedPaths([run, ...taken]),
    records: recordTexts([...taken.map((member) => accepted(member.record)), record]),
    emptied: [],
  };
  return { transaction, record };
}

/**
 * Writes the run's change to the user's files, all or none, and records it as accepted. If a file changed
 * meanwhile, the run becomes `drifted` instead. It takes an `unproven` run: holding one back is for the caller.
 */
export async function applyRun(job: Job, run: Run): Promise<void> {
  if (run.record.applied) return;
  const { transaction, record } = await planApply(run);
  const drifted = await transact(job, transaction);
  if (drifted.length === 0) return void Object.assign(run.record, record);
  run.record.status = "drifted";
  run.record.message = `${driftMessage(drifted, "the run began")}. ${wayOn(run.record)}`;
  await run.save();
}
