import { explain, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import type { Checks } from "../../packet/packet.ts";
import { countLines } from "../../text/patch.ts";
import { Judge } from "../../verify/judge.ts";
import { concernsTests } from "../../verify/tests/test_paths.ts";
import type { Baseline, Verdict } from "../../verify/verdict.ts";
import { type FileChange, outcomeKey } from "../../workspace/change.ts";

export interface Tested {
  baseline: Baseline;
  verdict: Verdict;
}

/** Opens a judge and runs the tests once. Throws when they cannot run at all. */
async function openJudge(
  job: Job,
  checks: Checks,
  changes: readonly FileChange[],
): Promise<[Judge, Baseline]> {
  await using opening = new AsyncDisposableStack();
  // The edits are on disk already, so the candidate gets each file as it was before.
  const fixtures = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
  const targets = changes.map(({ path }) => ({ path }));
  const judge = opening.use(await Judge.open(job, { checks, targets, fixtures }));
  if (judge.needsReview) {
    throw new LexError("needs_review", "No sandbox works here", "Start with --no-sandbox to run the tests.");
  }
  const baseline = await judge.baseline();
  opening.move();
  return [judge, baseline];
}

/** How the tests stand on the working tree as it is. */
export async function testNow(job: Job, checks: Checks): Promise<Baseline> {
  const [judge, baseline] = await openJudge(job, checks, []);
  await judge[Symbol.asyncDispose]();
  return baseline;
}

/** In a chat the model may be asked to change a test. Such a test cannot vouch for the rest of the turn. */
function doubtRewrittenTests(verdict: Verdict): Verdict {
  const rewritten = verdict.changes.filter((change) =>
    concernsTests(change.path) && countLines(change).removed > 0
  );
  if (verdict.status !== "verified" || rewritten.length === 0) return verdict;
  const message = `The tests pass, but this turn rewrote ${rewritten.map(({ path }) => path).join(", ")}.`;
  return { ...verdict, status: "unproven", message };
}

/** A chat's test commands, judging one turn's edits. Nothing runs in a turn that changes nothing. */
export class TurnTests {
  readonly #results = new Map<string, Tested | undefined>();
  readonly #objected = new Set<Verdict>();

  constructor(private readonly job: Job, private readonly checks: Checks) {}

  /** Undefined when there is nothing to test, or, after a warning, when the tests cannot run. */
  async judge(changes: readonly FileChange[]): Promise<Tested | undefined> {
    if (changes.length === 0 || this.checks.test.length === 0) return undefined;
    const key = outcomeKey(changes);
    if (!this.#results.has(key)) this.#results.set(key, await this.#run(changes));
    return this.#results.get(key);
  }

  async #run(changes: readonly FileChange[]): Promise<Tested | undefined> {
    try {
      const [opened, baseline] = await openJudge(this.job, this.checks, changes);
      await using judge = opened;
      return { baseline, verdict: doubtRewrittenTests(await judge.verify(changes)) };
    } catch (error) {
      if (!(error instanceof LexError) || this.job.signal.aborted) throw error;
      this.job.emit({ type: "warning", message: `The edits were not tested. ${explain(error)}` });
    }
  }

  async isSolvedBy(changes: readonly FileChange[]): Promise<boolean> {
    const tested = await this.judge(changes);
    return tested?.baseline.result === "failed" && tested.verdict.status === "verified";
  }

  /** Made once for each state of the files: a model that gives up hands the turn back to the user. */
  async objection(changes: readonly FileChange[]): Promise<string | undefined> {
    const verdict = (await this.judge(changes))?.verdict;
    if (verdict?.status !== "failed" || this.#objected.has(verdict)) return undefined;
    this.#objected.add(verdict);
    return `Not finished: the tests fail. Edit the code.\n${verdict.feedback}`;
  }
}
