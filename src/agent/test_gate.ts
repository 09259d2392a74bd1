import { posix } from "node:path";
import type { Job } from "../core/job.ts";
import { hasTests, type Packet } from "../packet/packet.ts";
import { findTests } from "../verify/tests/find_tests.ts";
import { Judge } from "../verify/judge.ts";
import { Snapshot } from "../workspace/snapshot.ts";
import { stepsOf } from "../verify/tests/reach.ts";
import {
  belongsToTests,
  holdsTests,
  isTestConfiguration,
  mentions,
  testPaths,
} from "../verify/tests/test_paths.ts";
import type { Baseline, Verdict } from "../verify/verdict.ts";
import { type FileChange, outcomeKey } from "../workspace/change.ts";
import type { PathGuard } from "../workspace/guard.ts";

/**
 * The tests that the commands run, with their data, their configuration and the scripts that the commands name.
 * `--file` can open any of these to the agent but a test.
 */
async function judgingFiles(guard: PathGuard, { checks, files }: Packet, log: string): Promise<string[]> {
  const { watched } = await findTests(guard, checks, [], log);
  const project = new Snapshot(guard, []);
  // A shell script is not spelled out, since it also names the code that it tests.
  const tasks = checks.test.filter((command) => !/\.sh\b/.test(command));
  const steps = await Promise.all(tasks.map((command) => stepsOf(project, command, checks.cwd, 1)));
  const commands = [...checks.test, ...steps.flat().map(({ words }) => words.join(" "))].join("\n");
  const asModule = (path: string): string => `-m ${path.replace(/\.py$/, "").replaceAll("/", ".")}`;
  // A script also reaches the code that it tests, which has to stay open.
  const judges = (path: string): boolean =>
    belongsToTests(path) || isTestConfiguration(path) || mentions(commands, posix.basename(path)) ||
    mentions(commands, asModule(path));
  const data = (await testPaths(project)).filter((path) => belongsToTests(path) && !holdsTests(path));
  return [...new Set([...watched.filter(judges), ...data])]
    .filter((path) => holdsTests(path) || files.every((file) => file.path !== path));
}

/** The `--test` commands, standing between the agent and `finish`. They run in a candidate that it cannot touch. */
export class TestGate implements AsyncDisposable {
  seconds = 0;
  #last: { key: string; verdict: Verdict } | undefined;

  private constructor(
    private readonly judge: Judge,
    readonly baseline: Baseline,
    /** The tests, and their configuration. */
    readonly watched: string[],
  ) {}

  /** Runs the tests once before any change. Undefined when there are none. */
  static async open(job: Job, guard: PathGuard, packet: Packet): Promise<TestGate | undefined> {
    const { checks, files } = packet;
    if (!hasTests(checks)) return undefined;
    await using opening = new AsyncDisposableStack();
    const judge = opening.use(await Judge.open(job, { checks, targets: files, fixtures: [], asked: packet }));
    const baseline = await judge.baseline();
    const watched = await judgingFiles(guard, packet, baseline.log);
    opening.move();
    return new TestGate(judge, baseline, watched);
  }

  get needsReview(): boolean {
    return this.judge.needsReview;
  }

  async verdict(changes: readonly FileChange[]): Promise<Verdict> {
    const key = outcomeKey(changes);
    if (this.#last?.key === key) return this.#last.verdict;
    // An agent's targets are known only once it has changed them.
    const verdict = await this.judge.verify(changes, { targets: changes.map(({ path }) => ({ path })) });
    this.seconds += verdict.seconds;
    this.#last = { key, verdict };
    return verdict;
  }

  async isSolvedBy(changes: readonly FileChange[]): Promise<boolean> {
    if (this.baseline.result !== "failed" || changes.length === 0) return false;
    return (await this.verdict(changes)).status === "verified";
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
