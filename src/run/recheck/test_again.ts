import { LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { hasTests, pathsOf } from "../../packet/packet.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { takenMembers, untestedPaths } from "../record/batch_members.ts";
import type { FileHashes, RunRecord } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { driftStep, reviewStep } from "../apply/apply.ts";
import { driftMessage } from "../apply/transaction.ts";
import { findTests } from "../../verify/tests/find_tests.ts";
import { fixturesOf } from "../../verify/fixtures.ts";
import { type Case, guardCase, Judge } from "../../verify/judge.ts";
import { treeDigest } from "../../workspace/tree_digest.ts";
import { hashFiles } from "../../workspace/watched.ts";
import { type Ending, siteStatus, STATUS } from "../status.ts";
import { recordEnding } from "../record/enter.ts";
import { failed } from "../../verify/trial.ts";
import type { Verdict } from "../../verify/verdict.ts";
import type { Status } from "../../core/status.ts";

/** What a record would hold of these changes, to tell them from any others. */
export const hashesOf = (changes: readonly FileChange[]): FileHashes[] =>
  changes.map(({ path, before, after }) => ({
    path,
    before: fingerprint(before),
    after: fingerprint(after),
  }));

export async function caseOf(guard: PathGuard, run: Run, changes: readonly FileChange[]): Promise<Case> {
  const { packet, corrected } = run.record;
  const checks = { ...packet.checks, cwd: await guard.resolve(packet.checks.cwd) };
  const listed = await Promise.all(
    packet.files.map(async (target) => ({ ...target, path: await guard.resolve(target.path) })),
  );
  const unlisted = changes.filter(({ path }) => !pathsOf(listed).includes(path)).map(({ path }) => ({
    path,
  }));
  return {
    checks,
    targets: [...listed, ...unlisted],
    fixtures: await fixturesOf(guard, packet),
    mayEditInlineTests: corrected,
    asked: corrected ? undefined : packet,
    untested: untestedPaths((await takenMembers(run)).map(({ record }) => record)),
    ...packet.order && guardCase(checks, changes),
  };
}

/** What the verdict rested on, as it is now. The run's own files are checked against their backups instead. */
export async function watchedNow(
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
async function judgedByTests(
  job: Job,
  run: Run,
  given: Case,
  changes: readonly FileChange[],
): Promise<(Ending & { changes: readonly FileChange[] }) | undefined> {
  const { packet, sites } = run.record;
  const statusOf = (tested: Verdict["status"]): Status => sites ? siteStatus(packet, sites, tested) : tested;
  if (!hasTests(given.checks) && given.checks.format.length === 0) {
    return { status: statusOf("drafted"), message: "No test was given.", changes };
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
  if (verdict.status !== "drafted") tests.after = STATUS[verdict.status].tests;
  await run.write("test.log", verdict.log);
  const hints = verdict.status === "failed" ? await judge.explainFailure(verdict) : [];
  return { ...verdict, status: statusOf(verdict.status), message: [verdict.message, ...hints].join("\n") };
}

/** The same, but a `fix` is `verified` only while its command passes too, and no doubt about it stands. */
export async function judged(
  job: Job,
  run: Run,
  given: Case,
  changes: readonly FileChange[],
): ReturnType<typeof judgedByTests> {
  const ending = await judgedByTests(job, run, given, changes);
  const { packet: { order }, sites } = run.record;
  if (order?.kind !== "fix" || ending?.status !== "verified") return ending;
  await using judge = await Judge.open(job, given);
  if (judge.needsReview) return undefined;
  const failure = (await judge.rig.trial(ending.changes, { test: [order.command] })).find(failed);
  // Here the tests only guard against harm, so they cannot answer the doubt.
  if (!failure && sites?.doubt) return { ...ending, status: "unproven", message: sites.doubt };
  const message = `${ending.message} ${failure ? "The command still fails." : "The command passes."}`;
  return { ...ending, status: failure ? "partial" : "verified", message };
}

export async function keepChanges(run: Run, changes: readonly FileChange[]): Promise<void> {
  const text = (files: FileHashes[]): string => JSON.stringify(files, ["path", "before", "after"]);
  if (text(run.record.files) !== text(hashesOf(changes))) await run.propose(changes);
}

export const needsReview = (run: Run): LexError =>
  new LexError("needs_review", "No sandbox works here, so the tests were not run", reviewStep(run.id));

export const driftEnding = (run: Run, paths: string[]): Ending => ({
  status: "drifted",
  message: `${driftMessage(paths, "the run began")}. ${driftStep(run.id)}`,
});

/** Tests a change that fits the files as they are now, and makes it the run's. Undefined when no sandbox works. */
export async function testAgain(
  job: Job,
  guard: PathGuard,
  run: Run,
  changes: readonly FileChange[],
  overrides: Partial<Case> = {},
): Promise<Ending | undefined> {
  const given = { ...await caseOf(guard, run, changes), ...overrides };
  const found = await findTests(guard, given.checks, given.targets, "", given.fixtures);
  const watched = await watchedNow(guard, run, found.watched);
  const tree = await treeDigest(guard);
  const verdict = await judged(job, run, given, changes);
  if (!verdict) return undefined;
  await keepChanges(run, verdict.changes);
  run.record.watched = watched;
  run.record.tree = tree;
  return verdict.status === "verified" && given.untested?.length
    ? { ...verdict, status: "drafted" }
    : verdict;
}

export async function end(run: Run, ending: Ending): Promise<void> {
  recordEnding(run, ending);
  await run.save();
}
