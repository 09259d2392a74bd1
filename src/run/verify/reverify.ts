import { invalid, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { hasTests, pathsOf } from "../../packet/packet.ts";
import { combine, type FileChange, fingerprint } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { takenMembers } from "../batch_members.ts";
import { cancellable } from "../follow.ts";
import { changeDigest, type RunRecord, standingAudit } from "../record.ts";
import type { Run } from "../run.ts";
import { driftMessage } from "../transaction.ts";
import { proposalOf } from "./corrections.ts";
import { findTests } from "./find_tests.ts";
import { fixturesOf } from "./fixtures.ts";
import { type Case, Judge } from "./judge.ts";
import { rebase } from "./rebase.ts";
import type { Verdict } from "./verdict.ts";
import { hashFiles } from "./watched.ts";

type Ending = Pick<RunRecord, "status" | "message">;

/** The record as it would be with `changes` for its proposal, as far as the digest of a change goes. */
const recordWith = (record: RunRecord, changes: readonly FileChange[]): RunRecord => ({
  ...record,
  files: changes.map(({ path, before, after }) => ({
    path,
    added: 0,
    removed: 0,
    before: fingerprint(before),
    after: fingerprint(after),
  })),
});

async function caseOf(guard: PathGuard, run: Run, changes: readonly FileChange[]): Promise<Case> {
  const { packet, corrected } = run.record;
  const listed = await Promise.all(
    packet.files.map(async (target) => ({ ...target, path: await guard.resolve(target.path) })),
  );
  const unlisted = changes.filter(({ path }) => !pathsOf(listed).includes(path)).map(({ path }) => ({
    path,
  }));
  return {
    checks: { ...packet.checks, cwd: await guard.resolve(packet.checks.cwd) },
    targets: [...listed, ...unlisted],
    fixtures: await fixturesOf(guard, packet),
    mayEditInlineTests: corrected,
  };
}

/** What the verdict rested on, as it is now. The run's own files are checked against their backups instead. */
async function watchedNow(
  guard: PathGuard,
  run: Run,
  more: readonly string[] = [],
): Promise<RunRecord["watched"]> {
  const paths: string[] = [];
  for (const path of [...Object.keys(run.record.watched), ...more]) {
    const own = run.record.files.some((file) => file.path === path);
    if (!own && await guard.resolve(path).then(() => true, () => false)) paths.push(path);
  }
  return await hashFiles(run.root, paths);
}

/** Undefined when no sandbox works. Throws `invalid`, with the run untouched, when the machine is to blame. */
async function judged(
  job: Job,
  run: Run,
  given: Case,
  changes: readonly FileChange[],
): Promise<Verdict | undefined> {
  if (!hasTests(given.checks) && given.checks.format.length === 0) {
    const message = "No test was given.";
    return {
      status: "drafted",
      changes: [...changes],
      feedback: "",
      message,
      failures: 0,
      log: "",
      seconds: 0,
    };
  }
  await using judge = await Judge.open(job, given);
  if (judge.needsReview) return undefined;
  const verdict = await judge.verify(changes);
  const baseline = await judge.baseline().catch((error) => {
    if (verdict.status === "failed" || !(error instanceof LexError) || error.status !== "invalid") {
      throw error;
    }
  });
  const { tests } = run.record;
  if (tests.before === "not_run") tests.before = baseline?.result ?? "failed";
  if (verdict.status !== "drafted") tests.after = verdict.status === "failed" ? "failed" : "passed";
  await run.write("test.log", verdict.log);
  const hints = verdict.status === "failed" ? await judge.explainFailure(verdict) : [];
  return { ...verdict, message: [verdict.message, ...hints].join("\n") };
}

async function adopt(run: Run, changes: readonly FileChange[]): Promise<void> {
  const hashes = ({ files }: RunRecord): string =>
    JSON.stringify(files.map(({ path, before, after }) => [path, before, after]));
  if (hashes(run.record) !== hashes(recordWith(run.record, changes))) await run.propose(changes);
}

const needsReview = (run: Run): LexError =>
  new LexError(
    "needs_review",
    "No sandbox works here, so the tests were not run",
    `Read \`lex show ${run.id} --diff\`, then run: lex verify ${run.id} --reviewed`,
  );

const driftEnding = (run: Run, paths: string[]): Ending => ({
  status: "drifted",
  message: `${
    driftMessage(paths, "the run began")
  }. Run its packet again, or restore the file and run: lex verify ${run.id}`,
});

const hasNoTests = ({ record: { packet } }: Run): boolean =>
  !hasTests(packet.checks) && packet.testAfter.length === 0;

/** Tests a change that fits the files as they are now, and makes it the run's. Undefined when no sandbox works. */
async function testAgain(
  job: Job,
  guard: PathGuard,
  run: Run,
  changes: readonly FileChange[],
  overrides: Partial<Case> = {},
): Promise<Ending | undefined> {
  const given = { ...await caseOf(guard, run, changes), ...overrides };
  const found = await findTests(guard, given.checks, given.targets, "", given.fixtures);
  const watched = await watchedNow(guard, run, found.watched);
  const verdict = await judged(job, run, given, changes);
  if (!verdict) return undefined;
  await adopt(run, verdict.changes);
  run.record.watched = watched;
  const untested = (await takenMembers(run)).some(hasNoTests);
  return {
    status: verdict.status === "verified" && untested ? "drafted" : verdict.status,
    message: verdict.message,
  };
}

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

async function end(run: Run, { status, message }: Ending): Promise<void> {
  Object.assign(run.record, { status, message });
  await run.save();
}

/** A batch's members that waited for review have now been tested with it. */
async function settleMembers(batch: Run): Promise<void> {
  const { status, tests } = batch.record;
  if (!["verified", "drafted", "unproven"].includes(status)) return;
  for (const member of await takenMembers(batch)) {
    if (member.record.status !== "needs_review") continue;
    if (hasNoTests(member)) await end(member, { status: "drafted", message: "" });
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
  { reviewed = false }: { reviewed?: boolean } = {},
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

  const audited = standingAudit(recordWith(record, changes));
  const wasRejected = record.status === "rejected" && !corrected;
  const rebased = await rebase(job, guard, changes, record.packet.files, corrected || record.corrected);
  const ending = rebased.drifted.length > 0
    ? driftEnding(run, rebased.drifted)
    : await testAgain(job, guard, run, rebased.changes, {
      reviewed,
      ...corrected && { mayEditInlineTests: true },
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

/**
 * Brings a run up to date before it is applied. Afterwards its status says whether it may be: when a file that
 * its verdict rests on has changed, it has been spliced and tested again.
 */
export async function refreshRun(job: Job, run: Run): Promise<void> {
  const { status, applied, files, packet, watched } = run.record;
  if (applied || files.length === 0 || !["verified", "unproven", "drafted", "drifted"].includes(status)) {
    return;
  }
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
  // A batch's member was tested on top of those before it, which may never be applied.
  if (moved.length === 0 && !run.record.batch) return;
  if (status === "drafted") {
    await adopt(run, rebased.changes);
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
