import type { Job } from "../core/job.ts";
import { hasTests, type Packet, type Target } from "../packet/packet.ts";
import { findTests } from "../run/verify/find_tests.ts";
import { Judge } from "../run/verify/judge.ts";
import { isTest } from "../run/verify/test_paths.ts";
import type { Baseline, Verdict } from "../run/verify/verdict.ts";
import { type FileChange, fingerprint, hashOf } from "../workspace/change.ts";
import type { PathGuard } from "../workspace/guard.ts";

const digest = (changes: readonly FileChange[]): string =>
  hashOf(JSON.stringify(changes.map(({ path, after, mode }) => [path, fingerprint(after), mode])));

/** The `--test` commands, standing between the agent and `finish`. They run in a candidate that it cannot touch. */
export class TestGate implements AsyncDisposable {
  seconds = 0;
  #last: { digest: string; verdict: Verdict } | undefined;

  private constructor(
    private readonly judge: Judge,
    /** Shared with the judge, since an agent's targets are known only once it has changed them. */
    private readonly targets: Target[],
    readonly baseline: Baseline,
    /** The tests, and their configuration. */
    readonly watched: string[],
  ) {}

  /** Runs the tests once before any change. Undefined when there are none. */
  static async open(job: Job, guard: PathGuard, { checks, files }: Packet): Promise<TestGate | undefined> {
    if (!hasTests(checks)) return undefined;
    const targets = [...files];
    await using opening = new AsyncDisposableStack();
    const judge = opening.use(await Judge.open(job, { checks, targets, fixtures: [] }));
    const baseline = await judge.baseline();
    // `--file` may open the tests' configuration to the agent, but never a test.
    const watched = (await findTests(guard, checks, [], baseline.log)).watched
      .filter((path) => isTest(path) || files.every((file) => file.path !== path));
    opening.move();
    return new TestGate(judge, targets, baseline, watched);
  }

  get needsReview(): boolean {
    return this.judge.needsReview;
  }

  async verdict(changes: readonly FileChange[]): Promise<Verdict> {
    if (this.#last?.digest === digest(changes)) return this.#last.verdict;
    this.targets.splice(0, Infinity, ...changes.map(({ path }) => ({ path })));
    const verdict = await this.judge.verify(changes);
    this.seconds += verdict.seconds;
    this.#last = { digest: digest(changes), verdict };
    return verdict;
  }

  async objection(changes: readonly FileChange[]): Promise<string | undefined> {
    if (this.needsReview) return undefined;
    if (changes.length === 0) {
      if (this.baseline.result === "passed") return undefined;
      return `You have changed nothing, and the tests fail. Edit the code.\n${this.baseline.failures}`;
    }
    const { status, feedback } = await this.verdict(changes);
    return status === "failed" ? `Not finished: the tests fail. Edit the code.\n${feedback}` : undefined;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.judge[Symbol.asyncDispose]();
  }
}
