import type { TestResult } from "../../verify/verdict.ts";
import type { Hashes } from "../../workspace/watched.ts";
import { mayApply } from "../status.ts";
import { type Judgement, recordBaseline, recordEnding, recordVerdict } from "./enter.ts";
import { type RunRecord, standingAudit } from "./record.ts";
import type { Run } from "./run.ts";

/** A failed repair gives the run its status, so the kept attempt is asked as well. */
function hasPassed({ status, repairs, tests, attempts, best = 0 }: RunRecord): boolean {
  return mayApply(status) ||
    (status !== "rejected" && repairs > 0 &&
      (tests.after === "passed" || attempts[best - 1]?.status === "drafted"));
}

/**
 * Enters a repair's attempt, with the baseline that it was judged on. A change that passed is not given up for one
 * that does not. Says whether the attempt became the run's change.
 */
export async function recordRepair(
  run: Run,
  repair: Judgement & { attempt: number },
  before: TestResult,
  watched: Hashes,
): Promise<boolean> {
  const { record } = run;
  const keptPassed = hasPassed(record);
  const { modelSeconds, testSeconds } = record.attempts[repair.attempt - 1]!;
  record.repairs++;
  record.seconds += modelSeconds + testSeconds;
  if (
    record.files.length > 0 && (repair.changes.length === 0 || (repair.status === "failed" && keptPassed))
  ) {
    const way = keptPassed ? `; \`lex verify ${run.id}\` goes on with it` : "";
    recordEnding(run, { ...repair, message: `${repair.message}\nThe earlier change is kept${way}.` });
    return false;
  }
  await recordVerdict(run, repair);
  recordBaseline(run, before, watched);
  // It was made on the files as they are now, so it no longer belongs to a batch's sum.
  Object.assign(record, { corrected: undefined, outcome: undefined, batch: undefined });
  if (standingAudit(record)?.accepted === false) {
    recordEnding(run, { status: "rejected", message: "The reply is the change that the auditor rejected." });
  }
  return true;
}
