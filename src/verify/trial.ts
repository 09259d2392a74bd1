import type { Candidate } from "../candidate/candidate.ts";
import type { Job } from "../core/job.ts";
import type { Checks } from "../packet/packet.ts";
import { joinLog } from "./holdout_log.ts";
import { type CommandReport, ranCount, readReport } from "./output/report.ts";
import { anyRunner, prepared } from "./runners/registry.ts";

export type Stage = "before" | "change" | "broken";

export interface Check {
  command: string;
  kind: "test" | "holdout" | "format";
}

/** One command, run once. */
export interface Trial extends Check, CommandReport {
  code: number;
  timedOut: boolean;
}

export const checksOf = (checks: Checks, ...kinds: Check["kind"][]): Check[] =>
  kinds.flatMap((kind) => checks[kind].map((command) => ({ command, kind })));

export const succeeded = (trial: Trial): boolean => trial.code === 0 && !trial.timedOut;

/** Whether the command failed. A runner that only complains of having no tests has not. */
export const failed = (trial: Trial): boolean =>
  !succeeded(trial) &&
  !(!trial.timedOut && [1, 5].includes(trial.code) && ranCount(trial.tally) === 0 &&
    anyRunner("foundNothing", trial.text));

/** `pytest | tail` and `pytest; mypy` end with the last program's code, so there the runner's own count decides. */
const MASKS_EXIT_CODE = /(?<!\|)\|(?!\|)|;(?!\s*(?:true|exit|:))/;

/** A command of several lines stops at the first that fails, as a step does in CI. */
const strict = (command: string): string =>
  command.includes("\n") && Deno.build.os !== "windows" ? `set -e; ${command}` : command;

export async function runCheck(
  job: Job,
  candidate: Candidate,
  checks: Checks,
  check: Check,
  stage: Stage,
): Promise<Trial> {
  job.emit({
    type: "testing",
    stage: check.kind === "test" || stage !== "change" ? stage : check.kind,
    command: check.command,
  });
  const { code, timedOut, output } = await candidate.run(strict(prepared(check.command)), {
    cwd: checks.cwd,
    timeoutMs: checks.timeoutSeconds * 1000,
    signal: job.signal,
  });
  job.signal.throwIfAborted();
  const report = readReport(output, job.root);
  const isMasked = code === 0 && report.tally?.failed && MASKS_EXIT_CODE.test(check.command);
  return { ...check, code: isMasked ? 1 : code, timedOut, ...report };
}

const endingOf = (trial: Trial): string => trial.timedOut ? "timed out" : `exit ${trial.code}`;

export const logOf = (trials: readonly Trial[]): string =>
  trials.map((trial) => `$ ${trial.command}\n${trial.text.trimEnd()}\n[${endingOf(trial)}]\n`).join("");

/** `shown` ran where no holdout file could be reached; `all` ran on the whole candidate. */
export function fullLog(shown: readonly Trial[], all: readonly Trial[]): string {
  return joinLog(logOf(shown), logOf(all.filter((trial) => !shown.includes(trial))));
}

export function describeFailure(trial: Trial, timeoutSeconds: number): string {
  const ending = trial.timedOut
    ? `was stopped after ${timeoutSeconds}s: something never ends`
    : `failed (exit ${trial.code})`;
  return `\`${trial.command}\` ${ending}${trial.excerpt ? `:\n${trial.excerpt}` : " and printed nothing."}`;
}

/** Getting to a later command counts most, then code that loads at all, then the number of failing tests. */
export function badness(trial: Trial, commandsLeft: number): number {
  const stuck = trial.timedOut || (!trial.tally?.passed && anyRunner("neverLoaded", trial.text));
  return commandsLeft * 10_000 + (stuck ? 1000 : 0) + Math.min(999, Math.max(1, trial.tally?.failed ?? 1));
}
