import { plural } from "../../core/text.ts";
import type { FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { isBareRunner, ranCount } from "../output/report.ts";
import { anyRunner, prepared, RUNNERS } from "../runners/registry.ts";
import { countOf } from "../runners/runner.ts";
import { belongsToTests, isSource } from "../tests/test_paths.ts";
import { succeeded, type Trial } from "../trial.ts";
import { LANGUAGES } from "../../syntax/languages/registry.ts";

/** Why commands that exited 0 are no pass. */
export interface Doubt {
  status: "failed" | "unproven";
  reason: string;
}

/** Of every language, since a script may hold code in another. */
const CLEAN_EXIT = new RegExp(
  [...new Set(LANGUAGES.map(({ cleanExit }) => cleanExit.source))].join("|"),
  "gm",
);
export const SKIP = new RegExp(RUNNERS.flatMap(({ skip }) => skip?.source ?? []).join("|"), "g");
const MAX_LISTED = 5;

const adds = ({ before, after }: FileChange, pattern: RegExp): boolean =>
  countOf(textOf(after), pattern) > countOf(textOf(before), pattern);

export const addsCleanExit = (change: FileChange): boolean =>
  isSource(change.path) && !belongsToTests(change.path) && adds(change, CLEAN_EXIT);

export const unproven = (reason: string): Doubt => ({ status: "unproven", reason });

export function listed(names: readonly string[]): string {
  const all = [...new Set(names)];
  return all.slice(0, MAX_LISTED).join(", ") +
    (all.length > MAX_LISTED ? ` and ${all.length - MAX_LISTED} more` : "");
}

export const IDLE_HOLDOUT = unproven("The holdout ran no test of this change. Check the `holdout` command.");

export const ENDED_EARLY: Doubt = {
  status: "failed",
  reason: "The process exited with code 0 before the tests finished, so they have not passed. " +
    "The code under test must not end the process.",
};

function endedEarly(before: Trial, after: Trial): boolean {
  const unfinished = RUNNERS.some(({ unfinished: count }) =>
    count && count(prepared(after.command), after.text) > count(prepared(before.command), before.text)
  );
  // A script may show its runner's output only when that fails.
  const owesSummary = before.tally !== undefined && (isBareRunner(after.command) || succeeded(before));
  return after.cutShort || unfinished || (owesSummary && after.tally === undefined);
}

/** A change, and those of its files in which the packet asks for tests to change. */
interface Edited {
  changes: readonly FileChange[];
  askedFor: readonly string[];
}

const TOO_LONG = unproven(
  "The tests printed more than lex can read, so it cannot tell whether all of them ran.",
);

/** A script of the user's own may print its verdict and exit 0 regardless. So may a program that is meant to print it. */
function printedFailure({ text, kind }: Trial): Doubt | undefined {
  const line = /^\W{0,4}FAIL(?:ED|URE)?\b(?!\W*0\b).{0,80}/m.exec(text)?.[0];
  if (line === undefined) return undefined;
  return unproven(
    kind === "holdout"
      ? "The holdout exited with code 0, but printed a failure."
      : `A test command exited with code 0, but printed a failure: ${line.trim()}`,
  );
}

/** Compares one command's passing run with its run before the change. */
function doubtAbout(before: Trial, after: Trial, { changes, askedFor }: Edited): Doubt | undefined {
  if (endedEarly(before, after)) return after.partial ? TOO_LONG : ENDED_EARLY;
  if (!after.tally) return succeeded(after) ? printedFailure(after) : undefined;
  const code = changes.filter(({ path }) => !belongsToTests(path) || !askedFor.includes(path));
  const testsChanged = code.length < changes.length;
  const skipped = after.tally.skipped - (before.tally?.skipped ?? 0);
  const missing = ranCount(before.tally) - ranCount(after.tally);
  if (skipped > 0 && code.some((change) => adds(change, SKIP))) {
    return {
      status: "failed",
      reason: `The change skips ${plural(skipped, "test")}. Make the tests pass without skipping any.`,
    };
  }
  if (missing <= 0) return undefined;
  if (after.partial) return TOO_LONG;
  if (code.some(addsCleanExit) && skipped <= 0) return ENDED_EARLY;
  // A packet that changes tests may well ask for fewer tests, but then none may be skipped instead.
  if (testsChanged && skipped <= 0) return undefined;
  return {
    status: "unproven",
    reason: `${plural(missing, "test")} that ran before the change no longer ran.`,
  };
}

export const isIdleHoldout = ({ kind, tally }: Trial): boolean =>
  kind === "holdout" && !!tally && ranCount(tally) === 0;

/** What is wrong with a run in which no command failed. The lists hold the same commands, in the same order. */
export function findDoubt(
  before: readonly Trial[],
  after: readonly Trial[],
  edited: Edited,
): Doubt | undefined {
  const doubts = after.flatMap((trial, index) => doubtAbout(before[index]!, trial, edited) ?? []);
  if (after.some(isIdleHoldout)) doubts.push(IDLE_HOLDOUT);
  if (after.some(({ text }) => anyRunner("wroteSnapshot", text))) {
    doubts.push(
      unproven(
        "The tests had no snapshot to compare with, so they saved the new result as one. Check that snapshot yourself.",
      ),
    );
  }
  const evasion = doubts.find(({ status }) => status === "failed");
  if (evasion) return evasion;
  const reason = noTestRan(after.filter((trial) => !isIdleHoldout(trial)));
  // A script that lex cannot read may be the real test, if the change is what made it pass.
  const turned = after.some((trial, index) => !trial.tally && !succeeded(before[index]!));
  if (!reason || (turned && after.every(succeeded))) return doubts[0];
  const writesTests = edited.changes.some(({ path }) => belongsToTests(path)) && !after.every(succeeded);
  return { status: writesTests ? "failed" : "unproven", reason };
}

/** The same for tests that only guard: a change may edit them, but none may be lost. */
export function findHarm(before: readonly Trial[], after: readonly Trial[]): Doubt | undefined {
  for (const [index, now] of after.entries()) {
    const was = before[index]!;
    if (endedEarly(was, now) && !was.cutShort) return now.partial ? TOO_LONG : ENDED_EARLY;
    if (!was.tally || !now.tally) continue;
    const lost = Math.max(was.tally.passed - now.tally.passed, ranCount(was.tally) - ranCount(now.tally));
    if (lost > 0) {
      return {
        status: "failed",
        reason: `${plural(lost, "test")} that ran before the change no longer ran.`,
      };
    }
  }
  const reason = noTestRan(after);
  return reason ? { status: "unproven", reason } : undefined;
}

/** Says so when the runners ran no test between them, or when one took that for an error. */
export function noTestRan(trials: readonly Trial[]): string | undefined {
  const counted = trials.filter((trial) => trial.tally);
  const empty = counted.filter((trial) => ranCount(trial.tally) === 0);
  if (empty.length === 0 || (empty.length < counted.length && empty.every(succeeded))) return undefined;
  return empty.some((trial) => trial.tally!.skipped > 0) ? "Every test was skipped." : "No test ran.";
}
