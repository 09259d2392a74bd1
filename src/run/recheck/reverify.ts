import { invalid, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { hasNoTests, takenMembers } from "../record/batch_members.ts";
import { cancellable } from "../follow.ts";
import { changeDigest, standingAudit } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { driftMessage } from "../apply/transaction.ts";
import { proposalOf } from "./corrections.ts";
import { rebase } from "./rebase.ts";
import { caseOf, driftEnding, end, hashesOf, judged, needsReview, testAgain } from "./test_again.ts";
import { mayApply } from "../status.ts";

/** Tests an applied change where it lies, against the files as they were. */
async function verifyApplied(
  job: Job,
  guard: PathGuard,
  run: Run,
  changes: FileChange[],
  reviewed: boolean,
): Promise<void> {
  const undone = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
  const { drifted } = await rebase(job, guard, undone, []);
  if (drifted.length > 0) {
    throw new LexError("drifted", driftMessage(drifted, "the run was applied"), "Run the tests yourself.");
  }
  const given = await caseOf(guard, run, changes);
  const fixtures = combine(given.fixtures, undone);
  const verdict = await judged(job, run, {
    ...given,
    checks: { ...given.checks, format: [] },
    fixtures,
    reviewed,
  }, changes);
  if (!verdict) throw needsReview(run);
  if (run.record.status !== "rejected") await end(run, verdict);
}

/** A batch's members that waited for review have now been tested with it. */
async function settleMembers(batch: Run): Promise<void> {
  const { status, tests } = batch.record;
  if (!mayApply(status)) return;
  for (const member of await takenMembers(batch)) {
    if (member.record.status !== "needs_review") continue;
    if (hasNoTests(member.record)) await end(member, { status: "drafted", message: "" });
    else {
      member.record.tests.after = tests.after;
      const message = `Tested together with the rest of run ${batch.id}.`;
      await end(member, { status: status === "unproven" ? status : "verified", message });
    }
  }
}

/** Tests a run's change again, with any hand corrections, on the files as they are now. */
export async function verifyRun(
  given: Job,
  run: Run,
  { reviewed = false } = {},
): Promise<void> {
  using job = cancellable(given, run);
  const { record } = run;
  const guard = await PathGuard.open(job.root);
  const { changes, corrected } = await proposalOf(guard, run);
  if (changes.length === 0) {
    throw invalid(`Run ${run.id} has no change to verify`, `See \`lex show ${run.id}\`.`);
  }
  if (record.applied && corrected) {
    throw invalid(
      `Run ${run.id} is applied, so it cannot take a correction`,
      `First run: lex undo ${run.id}`,
    );
  }
  if (record.applied) return await verifyApplied(job, guard, run, changes, reviewed);

  const audited = standingAudit(record, hashesOf(changes));
  const wasRejected = record.status === "rejected" && !corrected;
  const rebased = await rebase(job, guard, changes, record.packet.files, corrected || record.corrected);
  if (corrected && rebased.drifted.length === 0) delete record.sites?.doubt;
  const ending = rebased.drifted.length > 0
    ? driftEnding(run, rebased.drifted)
    : await testAgain(job, guard, run, rebased.changes, {
      reviewed,
      ...corrected && { mayEditInlineTests: true, asked: undefined },
    });
  if (!ending && record.status === "needs_review") return;
  if (!ending) throw needsReview(run);
  if (corrected && ending.status !== "drifted") record.corrected = true;

  const rejection = [audited, standingAudit(record)].find((audit) => audit?.accepted === false);
  const passes = ending.status !== "drifted" && ending.status !== "failed";
  // Splicing or formatting alters the text but corrects nothing, so the rejection moves on with it.
  if (rejection?.judged && ending.status !== "drifted") {
    rejection.judged = {
      change: changeDigest(record),
      status: passes ? ending.status : rejection.judged.status,
    };
  }
  if ((rejection && passes) || (wasRejected && !rejection)) {
    const message =
      `${ending.message} The audit's rejection stands until the files are corrected or audited again.`;
    return await end(run, { status: "rejected", message });
  }
  await end(run, ending);
  await settleMembers(run);
}
