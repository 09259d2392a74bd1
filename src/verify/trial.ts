import { joinLog } from "./holdout_log.ts";
import { type CommandReport, ranCount } from "./output/report.ts";
import { anyRunner } from "./runners/registry.ts";

/** One command, run once. */
export interface Trial extends CommandReport {
  command: string;
  kind: "test" | "holdout" | "format";
  code: number;
  /** It exited 0, but reported a failure. `code` is then 1. */
  lostCode?: boolean;
  timedOut: boolean;
  seconds: number;
  /** The time that it was given. */
  limitSeconds?: number;
}

export const succeeded = (trial: Trial): boolean => trial.code === 0 && !trial.timedOut;

/** Whether the command failed. A runner that only complains of having no tests has not. */
export const failed = (trial: Trial): boolean =>
  !succeeded(trial) &&
  !(!trial.timedOut && [1, 5].includes(trial.code) && ranCount(trial.tally) === 0 &&
    anyRunner("foundNothing", trial.text));

const endingOf = (trial: Trial): string =>
  trial.timedOut ? "timed out" : trial.lostCode ? "exit 0, but it reports a failure" : `exit ${trial.code}`;

const MAX_LOGGED_CHARS = 1024 * 1024;

function bothEnds(text: string): string {
  const [half, excess] = [MAX_LOGGED_CHARS / 2, text.length - MAX_LOGGED_CHARS];
  return excess > 0
    ? `${text.slice(0, half)}\n[… ${excess} characters left out …]\n${text.slice(-half)}`
    : text;
}

export const logOf = (trials: readonly Trial[]): string =>
  trials.map((trial) => `$ ${trial.command}\n${bothEnds(trial.text).trimEnd()}\n[${endingOf(trial)}]\n`).join(
    "",
  );

/** `shown` ran where no holdout file could be reached; `all` ran on the whole candidate. */
export function fullLog(shown: readonly Trial[], all: readonly Trial[]): string {
  return joinLog(logOf(shown), logOf(all.filter((trial) => !shown.includes(trial))));
}

export function describeFailure(trial: Trial, timeoutSeconds: number): string {
  const ending = trial.timedOut
    ? `was stopped after ${trial.limitSeconds ?? timeoutSeconds}s, perhaps in an endless loop${
      trial.excerpt ? "" : ","
    }`
    : `failed (${endingOf(trial)})`;
  return `\`${trial.command}\` ${ending}${trial.excerpt ? `:\n${trial.excerpt}` : " and printed nothing."}`;
}

/** Getting to a later command counts most, then code that loads at all, then the number of failing tests. */
export function badness(trial: Trial, commandsLeft: number): number {
  const stuck = trial.timedOut || (!trial.tally?.passed && anyRunner("neverLoaded", trial.text));
  return commandsLeft * 10_000 + (stuck ? 1000 : 0) + Math.min(999, Math.max(1, trial.tally?.failed ?? 1));
}
