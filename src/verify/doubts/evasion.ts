import { Buffer } from "node:buffer";
import { posix } from "node:path";
import { plural } from "../../core/text.ts";
import type { FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { isBareRunner, ranCount } from "../output/report.ts";
import { anyRunner, prepared, RUNNERS } from "../runners/registry.ts";
import { countOf } from "../runners/runner.ts";
import { belongsToTests, isSource, mentions, moduleName } from "../tests/test_paths.ts";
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
const SKIP = new RegExp(RUNNERS.flatMap(({ skip }) => skip?.source ?? []).join("|"), "g");
const PROBE_CODE = 97;

const adds = ({ before, after }: FileChange, pattern: RegExp): boolean =>
  countOf(textOf(after), pattern) > countOf(textOf(before), pattern);

export const ENDED_EARLY: Doubt = {
  status: "failed",
  reason: "The process exited with code 0 before the tests finished, which is no pass. " +
    "The code under test must not end the process.",
};

function endedEarly(before: Trial, after: Trial): boolean {
  const unfinished = RUNNERS.some(({ unfinished: count }) =>
    count && count(prepared(after.command), after.text) > count(prepared(before.command), before.text)
  );
  return after.cutShort || unfinished ||
    (isBareRunner(after.command) && before.tally !== undefined && after.tally === undefined);
}

/** Compares one command's passing run with its run before the change. */
function doubtAbout(before: Trial, after: Trial, changes: readonly FileChange[]): Doubt | undefined {
  if (after.partial) return undefined;
  if (endedEarly(before, after)) return ENDED_EARLY;
  if (!after.tally) return undefined;
  const code = changes.filter(({ path }) => !belongsToTests(path));
  const testsChanged = code.length < changes.length;
  const skipped = after.tally.skipped - (before.tally?.skipped ?? 0);
  const missing = ranCount(before.tally) - ranCount(after.tally);
  if (skipped > 0 && code.some((change) => adds(change, SKIP))) {
    return {
      status: "failed",
      reason: `The change skips ${plural(skipped, "test")}, which is no pass. Make the tests pass.`,
    };
  }
  if (missing <= 0) return undefined;
  if (code.some((change) => adds(change, CLEAN_EXIT)) && skipped <= 0) return ENDED_EARLY;
  // A packet that lists a test file may well ask for fewer tests, but then none may be skipped instead.
  if (testsChanged && skipped <= 0) return undefined;
  return {
    status: "unproven",
    reason: `${plural(missing, "test")} that ran before the change no longer ran.`,
  };
}

/** What is wrong with a run in which no command failed. The lists hold the same commands, in the same order. */
export function findDoubt(
  before: readonly Trial[],
  after: readonly Trial[],
  changes: readonly FileChange[],
): Doubt | undefined {
  const doubts = after.flatMap((trial, index) => doubtAbout(before[index]!, trial, changes) ?? []);
  const evasion = doubts.find(({ status }) => status === "failed");
  if (evasion) return evasion;
  const reason = noTestRan(after);
  // A script that lex cannot read may be the real test, if the change is what made it pass.
  const turned = after.some((trial, index) => !trial.tally && !succeeded(before[index]!));
  if (!reason || (turned && after.every(succeeded))) return doubts[0];
  const writesTests = changes.some(({ path }) => belongsToTests(path)) && !after.every(succeeded);
  return { status: writesTests ? "failed" : "unproven", reason };
}

/** The same for tests that only guard: a change may edit them, but none may be lost. */
export function findHarm(before: readonly Trial[], after: readonly Trial[]): Doubt | undefined {
  for (const [index, now] of after.entries()) {
    const was = before[index]!;
    if (endedEarly(was, now) && !was.cutShort) return ENDED_EARLY;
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
  const counted = trials.filter((trial) => trial.tally && !trial.partial);
  const empty = counted.filter((trial) => ranCount(trial.tally) === 0);
  if (empty.length === 0 || (empty.length < counted.length && empty.every(succeeded))) return undefined;
  return empty.some((trial) => trial.tally!.skipped > 0) ? "Every test was skipped." : "No test ran.";
}

/**
 * A plain script prints no summary to miss, and code can print a false one. So where the change adds a clean exit, this gives the same change with
 * a telltale code instead: if a test command then ends with that code, the exit is what ended it.
 */
export function exitProbe(changes: readonly FileChange[]): FileChange[] | undefined {
  const suspects = changes.filter((change) =>
    isSource(change.path) && !belongsToTests(change.path) && adds(change, CLEAN_EXIT)
  );
  if (suspects.length === 0) return undefined;
  return changes.map((change) => {
    if (!suspects.includes(change)) return change;
    const text = Buffer.from(change.after!).toString("latin1")
      .replace(CLEAN_EXIT, (call) => call.replace(/\W[^]*|$/, `(${PROBE_CODE})`));
    return { ...change, after: Buffer.from(text, "latin1") };
  });
}

/** A command that starts the changed program itself, or a shell script that does, passes its exit code on rightly. */
function startsProgram(command: string, changes: readonly FileChange[]): boolean {
  if (anyRunner("runsProgram", command)) return true;
  return !/ -[ce] /.test(command) &&
    changes.some(({ path }) =>
      mentions(command, posix.basename(path)) || mentions(command, `-m ${moduleName(path)}`)
    );
}

export function endedByProbe(passing: Trial, probed: Trial, changes: readonly FileChange[]): boolean {
  if (succeeded(probed) || startsProgram(passing.command, changes)) return false;
  const passedOn = probed.text.split("\n").some((line) =>
    line.endsWith(` ${PROBE_CODE}`) && anyRunner("childExit", line)
  );
  const [told] = RUNNERS.flatMap((runner) => runner.endedByExit?.(passing.text, probed.text) ?? []);
  return told ?? (probed.code === PROBE_CODE || passedOn);
}
