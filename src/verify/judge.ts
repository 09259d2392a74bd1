import { posix } from "node:path";
import { openCandidate } from "../candidate/open.ts";
import { LexError } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { plural } from "../core/text.ts";
import { intentOf } from "../packet/intent.ts";
import { type Checks, hasTests, pathsOf, type Target } from "../packet/packet.ts";
import { type FileChange, fingerprint } from "../workspace/change.ts";
import { PathGuard } from "../workspace/guard.ts";
import { checkedNothing, failsBecauseOf, failureCount, regressionOf } from "./regression.ts";
import { Rig, type Round, type Stop } from "./rig.ts";
import { brokenVersion } from "./doubts/broken.ts";
import { type Asked, asksToChangeTests, editedJudge } from "./doubts/edited_judge.ts";
import {
  addsCleanExit,
  type Doubt,
  findDoubt,
  findHarm,
  isIdleHoldout,
  listed,
  noTestRan,
  unproven,
} from "./doubts/evasion.ts";
import { prove } from "./doubts/proof.ts";
import { doubtAboutNewTests } from "./mutants/new_tests.ts";
import { treeDigest } from "../workspace/tree_digest.ts";
import { testFilesOf } from "./tests/find_tests.ts";
import { isTestConfiguration, mentions } from "./tests/test_paths.ts";
import { blamesFor, findLateObstacle, findObstacle, type Tried } from "./obstacles/obstacles.ts";
import { anyRunner } from "./runners/registry.ts";
import { Snapshot } from "../workspace/snapshot.ts";
import { doubtFromRewrites, editedInlineTests } from "./doubts/tampering.ts";
import { badness, describeFailure, failed, fullLog, logOf, succeeded, type Trial } from "./trial.ts";
import type { Baseline, Verdict } from "./verdict.ts";

const HOLDOUT_FEEDBACK =
  "The tests that you were shown pass, but further tests, which you may not see, fail. " +
  "Meet the whole goal, edge cases included, and not just the examples.";
const ONLY_OLD_FAILURES =
  "Everything that fails also failed before the change. To let such old failures pass, set `accept: no_new_failures` in the packet.";
const STOPS_EARLY = "An old failure stops the test run early, so some tests may not have run.";
const NOTHING_CHECKED =
  "The tests checked nothing: none passed, before the change or after. The log says why.";
/** An attempt that dodges the tests ranks below every honest one. */
const DODGED = 1_000_000;

export interface Case {
  checks: Checks;
  /** What may change, unless `verify` is told otherwise. */
  targets: Target[];
  /** In the candidate only: pasted tests, and the earlier members of a batch. */
  fixtures: FileChange[];
  /** The user has read the change, so it may run where no sandbox works. */
  reviewed?: boolean;
  /** Lets a source file's own test module change although no target names it. */
  mayEditInlineTests?: boolean;
  /** The packet, which says whether tests may change. Without one they may. */
  asked?: Asked;
  /** Changed files that no test is meant to reach. */
  untested?: string[];
  /** The tests only guard against harm: they need not reach the change, and may fail as they did before it. */
  guards?: boolean;
}

/** For a change that is proved in another way. A formatter keeps to the lines that were changed. */
export const guardCase = (checks: Checks, changes: readonly FileChange[]): Case => ({
  checks,
  targets: changes.map(({ path }) => ({ path, lines: [1, 1] })),
  fixtures: [],
  mayEditInlineTests: true,
  guards: true,
});

type Finding = Omit<Verdict, "seconds">;

/** Decides whether a change is verified: these tests ran, on this change, to their end, and could have failed. */
export class Judge implements AsyncDisposable {
  /** No sandbox works here and the user has not waived it, so nothing may run. */
  readonly needsReview: boolean;
  #before: Promise<Round> | undefined;
  /** The trials behind each failed verdict, by its log. */
  readonly #failures = new Map<string, Tried>();

  private constructor(
    private readonly job: Job,
    readonly rig: Rig,
    private readonly given: Case,
  ) {
    this.needsReview = rig.candidate.sandbox === "none" && job.config.settings.sandbox !== "off" &&
      !given.reviewed;
  }

  static async open(job: Job, given: Case): Promise<Judge> {
    const { targets, fixtures, guards } = given;
    const checks: Checks = guards ? { ...given.checks, accept: "no_new_failures" } : given.checks;
    const files = new Snapshot(await PathGuard.open(job.root), fixtures);
    const testFiles = await testFilesOf(files, checks, pathsOf(targets));
    return new Judge(job, new Rig(job, await openCandidate(job), files, checks, testFiles), given);
  }

  /** Runs the commands before any change. Throws `invalid` when no change could make them pass. */
  async baseline(): Promise<Baseline> {
    if (this.needsReview) return { result: "not_run", failures: "", log: "", warnings: [] };
    const { checks, targets } = this.given;
    const formatting = checks.format.length > 0
      ? (await this.rig.formatted([], targets, "before")).trials
      : [];
    const trials = hasTests(checks) ? (await this.#testBefore()).trials : [];
    const obstacle = await findObstacle(this.job, this.rig, { trials: [...formatting, ...trials], targets });
    if (obstacle) throw obstacle;
    if (trials.length === 0) return { result: "not_run", failures: "", log: "", warnings: [] };
    const shown = await this.rig.shownPart(trials, [], "before");
    return {
      result: trials.every(succeeded) ? "passed" : "failed",
      failures: shown.filter(failed).slice(0, 2).map((trial) => describeFailure(trial, checks.timeoutSeconds))
        .join("\n"),
      log: fullLog(shown, trials),
      warnings: this.#warningsAbout(trials),
    };
  }

  /** The commands as they ran for `baseline`. */
  async trialsBefore(): Promise<Trial[]> {
    return (await this.#testBefore()).trials;
  }

  async verify(
    changes: readonly FileChange[],
    { targets }: Pick<Case, "targets"> = this.given,
  ): Promise<Verdict> {
    if (this.needsReview) {
      throw new LexError(
        "needs_review",
        "No sandbox works here, so the change was not run",
        "Read it, then verify it with --reviewed.",
      );
    }
    const startedAt = performance.now();
    const tree = await treeDigest(this.rig.files.guard);
    const finding = await this.#formatAndTest(changes, targets);
    if (finding.status !== "drafted") this.job.emit({ type: "tested", passed: finding.status !== "failed" });
    return { ...finding, tree, seconds: (performance.now() - startedAt) / 1000 };
  }

  /** Hints on why the model may not be to blame for a failed verdict. */
  async explainFailure(last: Verdict): Promise<string[]> {
    const tried = this.#failures.get(last.log);
    if (!tried) return [];
    const { trials, targets } = tried;
    const failure = trials.at(-1)!;
    const blames = await blamesFor(this.job, this.rig, tried);
    const hints = blames.map(({ cause, fix }) => `${cause}. ${fix}`);
    if (failure.timedOut) {
      return [...hints, `If the tests are only slow, set \`test_timeout\` above ${failure.limitSeconds}.`];
    }
    if (blames.some(({ plain }) => plain)) return hints;
    const isLast: Stop = (_, index) => index === trials.length - 1;
    const broken = (await this.rig.test(await brokenVersion(last.changes, targets), "broken", isLast)).trials;
    const probed = broken.at(-1)!;
    const isOld = !regressionOf((await this.#testBefore()).trials[trials.length - 1]!, failure);
    if (isOld && !failsBecauseOf(failure, probed)) hints.push(ONLY_OLD_FAILURES);
    const { code, excerpt } = probed;
    const failsAlike = broken.findIndex(failed) === trials.length - 1 && code === failure.code &&
      excerpt === failure.excerpt;
    // A command that prints nothing fails alike for every reason, and so does code that does not compile.
    const blamesChange = last.changes.some(({ path }) => mentions(excerpt, posix.basename(path)));
    if (failsAlike && excerpt !== "" && !blamesChange) {
      hints.push(
        "The tests may never reach the change: they fail in the same way when the changed code is broken on purpose. Check `files` and the test command.",
      );
    }
    return hints;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.rig.candidate[Symbol.asyncDispose]();
  }

  #testBefore(): Promise<Round> {
    return this.#before ??= this.rig.test([], "before");
  }

  #warningsAbout(before: readonly Trial[]): string[] {
    if (before.some((trial) => trial.timedOut)) {
      return [
        `The tests were stopped after ${this.given.checks.timeoutSeconds}s before the change; see \`test_timeout\`.`,
      ];
    }
    if (before.some((trial) => isIdleHoldout(trial) && !failed(trial))) {
      return ["Before the change, the holdout runs no test."];
    }
    if (before.some(failed) || this.given.guards) return [];
    const idle = noTestRan(before);
    return [idle ? `Before the change: ${idle.toLowerCase()}` : "The tests already pass before the change."];
  }

  async #formatAndTest(changes: readonly FileChange[], targets: Target[]): Promise<Finding> {
    const { checks, mayEditInlineTests } = this.given;
    const edited = hasTests(checks) && !mayEditInlineTests && editedInlineTests(changes, targets);
    if (edited) return doubted(edited, [...changes], "");
    const { trials, whole, narrow } = await this.rig.format(changes, targets);
    const refusal = trials.find((trial) => !succeeded(trial));
    if (!hasTests(checks)) {
      const message = refusal ? describeFailure(refusal, checks.timeoutSeconds) : "";
      return { status: "drafted", changes: whole, feedback: "", message, failures: 0, log: logOf(trials) };
    }
    const tidy = await this.#test(narrow, targets);
    const hashes = (all: FileChange[]): string => all.map(({ after }) => fingerprint(after)).join();
    if (tidy.status !== "failed" || hashes(narrow) === hashes(whole)) return tidy;
    // A layout check, or a language where indentation counts, may need the whole file formatted.
    const full = await this.#test(whole, targets);
    return full.failures < tidy.failures ? full : tidy;
  }

  /** Which failures count against a change: all of them, or only those that are new. */
  async #counted(): Promise<Stop> {
    if (this.rig.checks.accept !== "no_new_failures") return failed;
    const before = (await this.#testBefore()).trials;
    return (trial, index) => regressionOf(before[index]!, trial) !== undefined;
  }

  async #test(changes: FileChange[], targets: Target[]): Promise<Finding> {
    const counts = await this.#counted();
    const round = await this.rig.test(changes, "change", counts);
    const shown = await this.rig.shownPart(round.trials, changes, "change", counts);
    const log = fullLog(shown, round.trials);
    if (round.trials.some(counts)) {
      const tried = { trials: round.trials, targets };
      const obstacle = await findLateObstacle(
        this.job,
        this.rig,
        { trials: round.trials.slice(-1), targets },
        changes,
      );
      if (obstacle) throw obstacle;
      return await this.#failure(changes, tried, shown, log);
    }
    const { doubt, notes } = await this.#doubt(changes, targets, round);
    if (doubt) return doubted(doubt, changes, log);
    if (this.given.guards && round.trials.every(checkedNothing)) {
      return { status: "drafted", changes, feedback: "", message: NOTHING_CHECKED, failures: 0, log };
    }
    const passed = round.trials.reduce((sum, { tally }) => sum + (tally?.passed ?? 0), 0);
    const old = round.trials.reduce((sum, trial) => sum + failureCount(trial), 0);
    const message = [
      passed > 0
        ? `${plural(passed, "test")} passed.`
        : old > 0
        ? "Nothing new fails."
        : "The test commands passed.",
      old > 0 && `${plural(old, "failure")} from before the change remain${old > 1 ? "" : "s"}.`,
      ...notes,
    ].filter(Boolean).join(" ");
    return { status: "verified", changes, feedback: "", message, failures: 0, log };
  }

  async #failure(
    changes: FileChange[],
    tried: Tried,
    shown: readonly Trial[],
    log: string,
  ): Promise<Finding> {
    const { test, holdout, timeoutSeconds } = this.given.checks;
    this.#failures.set(log, tried);
    const [counts, before] = [await this.#counted(), (await this.#testBefore()).trials];
    const at = shown.findIndex(counts);
    const visible = shown[at];
    const regression = visible && regressionOf(before[at]!, visible);
    const feedback = visible
      ? describeFailure(counts === failed ? visible : { ...visible, ...regression }, timeoutSeconds)
      : HOLDOUT_FEEDBACK;
    const message = visible
      ? feedback
      : "The shown tests pass, but the holdout fails. Its output is in the run's log.";
    const failures = badness(tried.trials.at(-1)!, test.length + holdout.length - tried.trials.length);
    return { status: "failed", changes, feedback, message, broke: regression?.broke ?? [], failures, log };
  }

  /** Why a round in which no command failed may still prove nothing, or else what to add to the verdict. */
  async #doubt(
    changes: FileChange[],
    targets: Target[],
    round: Round,
  ): Promise<{ doubt?: Doubt; notes: string[] }> {
    const { rig, given: { asked, guards, untested = [] } } = this;
    const { trials: before, rewritten: usual } = await this.#testBefore();
    const after = round.trials;
    const masked = (paths: string[]): string[] =>
      paths.map((path) =>
        rig.testFiles.holdout.includes(path) ? `A holdout file${path.match(/\.\w+$/)?.[0] ?? ""}` : path
      );
    const rewrites = doubtFromRewrites(
      masked(round.rewritten),
      masked(usual),
      pathsOf([...targets, ...changes]),
    );
    const intent = asked && intentOf(asked);
    const countsNewExamples = !intent || intent.writesTests || intent.changesTests || intent.changesDocs;
    const passed = { changes, targets, before, after, untested, countsNewExamples };
    const isCut = after.some((trial) => failed(trial) && anyRunner("stoppedEarly", trial.text));
    if (guards) {
      const harm = gravest(findHarm(before, after), rewrites);
      const mayHaveExited = !harm && changes.some(addsCleanExit) && after.some(({ tally }) => !tally);
      const proof = mayHaveExited ? await prove(rig, passed) : {};
      return {
        doubt: proof.doubt?.status === "failed" ? proof.doubt : harm,
        notes: isCut ? [STOPS_EARLY] : [],
      };
    }

    const { edited, doubt: edits } = await editedJudge(rig, passed, asked);
    const askedFor = pathsOf(changes).filter((path) => !asked || asksToChangeTests(asked, path));
    const seen = gravest(
      findDoubt(before, after, { changes, askedFor }),
      rewrites,
      edits,
      isCut ? unproven(STOPS_EARLY) : undefined,
    );
    if (seen) return { doubt: seen, notes: [] };
    const altered = edited.length > 0 ? [`The change alters the tests in ${listed(edited)}.`] : [];
    const weak = await doubtAboutNewTests({ rig, changes }, after);
    if (weak) return { doubt: { ...weak, reason: [weak.reason, ...altered].join(" ") }, notes: [] };
    const { doubt, notes = [] } = await prove(rig, passed);
    const settings = pathsOf(changes).filter((path) => isTestConfiguration(path) && !edited.includes(path));
    return {
      doubt,
      notes: [
        ...altered,
        ...settings.length > 0
          ? [`The change edits ${listed(settings)}, which can decide how tests run.`]
          : [],
        ...notes,
      ],
    };
  }
}

const gravest = (...doubts: (Doubt | undefined)[]): Doubt | undefined =>
  doubts.find((doubt) => doubt?.status === "failed") ?? doubts.find(Boolean);

function doubted({ status, reason }: Doubt, changes: FileChange[], log: string): Finding {
  const failures = status === "failed" ? DODGED : 0;
  return { status, changes, feedback: reason, message: reason, failures, log };
}
