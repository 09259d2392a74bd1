import type { Job } from "../../../core/job.ts";
import type { Checks, FixOrder, Packet } from "../../../packet/packet.ts";
import { Judge } from "../../../verify/judge.ts";
import { failingTests, failuresIn } from "../../../verify/output/report.ts";
import { failureCount, regressionOf } from "../../../verify/regression.ts";
import type { Rig } from "../../../verify/rig.ts";
import { onlyTests } from "../../../verify/tests/only_tests.ts";
import { badness, describeFailure, failed, logOf, type Trial } from "../../../verify/trial.ts";
import type { Baseline, Verdict } from "../../../verify/verdict.ts";
import type { FileChange } from "../../../workspace/change.ts";
import { grantedReads, Snapshot } from "../../../workspace/snapshot.ts";
import { Codebase } from "./codebase.ts";
import { locate, type Located } from "./locate.ts";
import { type CodePlace, targetOf } from "./places.ts";
import { answersTheTest } from "./special_case.ts";

const SPECIAL_CASE = {
  status: "unproven",
  feedback:
    "Your code looks for the test's own values. Correct the logic, so that it is right for any value.",
  message:
    "The tests pass, but the change looks for the failing test's own values, and may be right only for those.",
} as const;

/** The command to make pass comes first. Any failure that stays as it was is not held against a change. */
export const checksOf = ({ order, checks }: Packet): Checks => (
  { ...checks, accept: "no_new_failures", test: [...new Set([(order as FixOrder).command, ...checks.test])] }
);

const namesOf = (trial: Trial): string[] => failingTests(trial).map(({ name }) => name);

/** Grows as more tests pass, also under a runner that names only its failures. */
export const passedIn = (trial: Trial): number =>
  Math.max(trial.tally?.passed ?? 0, trial.outcomes.length - namesOf(trial).length) || -failureCount(trial);

/** How the command failed in the latest round, if it did, with nothing of a holdout's output. */
async function latestFailure(rig: Rig, changes: readonly FileChange[]): Promise<Trial | undefined> {
  const trial = rig.latest.slice(0, 1).find(failed);
  if (!trial) return undefined;
  const [shown = trial] = await rig.shownPart([trial], changes, "before");
  return failed(shown) ? shown : { ...shown, code: trial.code, excerpt: "Only the holdout fails." };
}

/** A change that makes failing tests pass and harms nothing. */
export interface Mend {
  verdict: Verdict;
  /** The command's run, if it still fails. */
  stillFails?: Trial;
}

/** The tests as they fail on top of some changes: finds the places to suspect, and judges each try to mend them. */
export class Inquiry implements AsyncDisposable {
  private constructor(
    private readonly job: Job,
    private readonly packet: Packet,
    private readonly judge: Judge,
    readonly baseline: Baseline,
    /** The command's run, unless it passes. */
    readonly failure: Trial | undefined,
  ) {}

  static async open(job: Job, packet: Packet, fixtures: FileChange[]): Promise<Inquiry> {
    await using held = new AsyncDisposableStack();
    const judge = held.use(await Judge.open(job, { checks: checksOf(packet), targets: [], fixtures }));
    const baseline = await judge.baseline();
    const inquiry = new Inquiry(job, packet, judge, baseline, await latestFailure(judge.rig, []));
    held.move();
    return inquiry;
  }

  async locate(): Promise<Located> {
    const { rig } = this.judge;
    const files = new Snapshot(rig.files.guard, rig.files.fixtures, grantedReads(this.job));
    this.job.emit({ type: "testing", stage: "probed", command: this.failure!.command });
    return await locate(this.job, rig, await Codebase.open(files, this.packet.within), this.failure!);
  }

  /** Any change short of a whole, proved fix has a failed `verdict`, for the model to go on from. */
  async verify(changes: readonly FileChange[], place: CodePlace): Promise<{ verdict: Verdict; mend?: Mend }> {
    const [before, startedAt] = [this.failure!, performance.now()];
    const refusal = (trial: Trial, log: string): Verdict => {
      const feedback = describeFailure(trial, this.packet.checks.timeoutSeconds);
      const [failures, seconds] = [badness(trial, 0), (performance.now() - startedAt) / 1000];
      return { status: "failed", changes: [...changes], feedback, message: feedback, failures, log, seconds };
    };
    const alone = await this.#runOnly(namesOf(before), changes);
    if (alone && (alone.timedOut || new Set(namesOf(alone)).isSupersetOf(new Set(namesOf(before))))) {
      return { verdict: refusal(alone, logOf([alone])) };
    }
    const tested = await this.judge.verify(changes, { targets: [targetOf(place)] });
    const stillFails = await latestFailure(this.judge.rig, tested.changes);
    const isSpecial = answersTheTest(
      tested.changes,
      place.code,
      failuresIn(before.text).join("\n") || before.excerpt,
    );
    if (!stillFails) {
      const verdict = isSpecial && tested.status === "verified" ? { ...tested, ...SPECIAL_CASE } : tested;
      if (verdict.status === "failed") return { verdict };
      return {
        verdict: verdict.status === "verified" ? verdict : { ...verdict, status: "failed" },
        mend: { verdict },
      };
    }
    // That more tests pass is proof enough of a step, though those that still fail may run the same code.
    const helps = !isSpecial && passedIn(stillFails) > passedIn(before) &&
      (tested.status !== "failed" || await this.#wereHidden(tested, stillFails));
    return {
      verdict: tested.status === "failed" ? tested : refusal(stillFails, tested.log),
      mend: helps ? { verdict: tested, stillFails } : undefined,
    };
  }

  /** A runner that stops at a crash never came to the later tests. Those may fail just so without the change. */
  async #wereHidden({ broke = [] }: Verdict, after: Trial): Promise<boolean> {
    const { test, holdout } = this.judge.rig.checks;
    if (test.length + holdout.length > 1 || broke.length < namesOf(after).length) return false;
    const without = await this.#runOnly(broke, []);
    return without !== undefined && regressionOf(without, after) === undefined;
  }

  /** Undefined where the command cannot be told which tests to run, or might show a holdout's output. */
  async #runOnly(names: string[], changes: readonly FileChange[]): Promise<Trial | undefined> {
    const { rig } = this.judge;
    const command = rig.testFiles.removable.length === 0 && onlyTests(this.failure!.command, names);
    if (!command) return undefined;
    this.job.emit({ type: "testing", stage: "change", command });
    return (await rig.trial(changes, { test: [command] }))[0];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.judge[Symbol.asyncDispose]();
  }
}
