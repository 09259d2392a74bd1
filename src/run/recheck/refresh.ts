import type { Job } from "../../core/job.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { treeDigest } from "../../workspace/tree_digest.ts";
import type { Run } from "../record/run.ts";
import { proposalOf } from "./corrections.ts";
import { rebase } from "./rebase.ts";
import { verifyRun } from "./reverify.ts";
import { driftEnding, end, keepChanges, needsReview, testAgain, watchedNow } from "./test_again.ts";
import { mayApply } from "../status.ts";

/**
 * Brings a run up to date before it is applied. Afterwards its status says whether it may be: when a file that
 * its verdict rests on has changed, it has been spliced and tested again.
 */
export async function refreshRun(job: Job, run: Run): Promise<void> {
  const { status, applied, files, packet, watched, tree } = run.record;
  if (applied || files.length === 0 || !(mayApply(status) || status === "drifted")) return;
  const guard = await PathGuard.open(job.root);
  const { changes, corrected } = await proposalOf(guard, run);
  if (corrected) return;
  if (status === "drifted") return await verifyRun(job, run);

  const rebased = await rebase(job, guard, changes, packet.files, run.record.corrected);
  if (rebased.drifted.length > 0) return await end(run, driftEnding(run, rebased.drifted));
  const edited = Object.entries(await watchedNow(guard, run)).filter(([path, hash]) =>
    watched[path] !== hash
  );
  const moved = [...rebased.spliced, ...edited.map(([path]) => path)];
  if (moved.length === 0 && tree && tree !== await treeDigest(guard)) moved.push("The repository");
  // A batch's member was tested on top of those before it, which may never be applied.
  if (moved.length === 0 && !run.record.batch) return;
  if (status === "drafted") {
    await keepChanges(run, rebased.changes);
    return await run.save();
  }
  const { message, fix } = needsReview(run);
  const ending = await testAgain(job, guard, run, rebased.changes) ??
    { status: "needs_review", message: `${message}. ${fix}` };
  const others = moved.length > 1 ? ` and ${moved.length - 1} more` : "";
  const why = moved.length > 0
    ? `${moved[0]}${others} changed since the verdict.`
    : "Tested apart from its batch.";
  await end(run, { ...ending, message: `${why} ${ending.message}` });
}
