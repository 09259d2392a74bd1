import { type Checks, DEFAULT_TEST_TIMEOUT_SECONDS } from "../packet/packet.ts";
import { ranCount } from "./output/report.ts";
import { anyRunner } from "./runners/registry.ts";
import { succeeded, type Trial } from "./trial.ts";

const FLOOR_SECONDS = 60;
const FACTOR = 10;

/** Whether a run did all of the command's work, so that its time says how long a right change may take. */
export function ranWhole(trial: Trial): boolean {
  const { command, text, tally, timedOut, cutShort } = trial;
  if (timedOut || cutShort || anyRunner("savedTime", `${command}\n${text}`)) return false;
  if (!tally) return succeeded(trial);
  return ranCount(tally) > tally.skipped && (succeeded(trial) || !anyRunner("neverLoaded", text));
}

/** The seconds that a command gets, if its slowest whole run took `longest`. Old records lack `isTimeoutSet`. */
export function timeLimit({ timeoutSeconds, isTimeoutSet }: Checks, longest: number | undefined): number {
  if (isTimeoutSet || timeoutSeconds !== DEFAULT_TEST_TIMEOUT_SECONDS || longest === undefined) {
    return timeoutSeconds;
  }
  return Math.min(timeoutSeconds, Math.max(FLOOR_SECONDS, Math.ceil(FACTOR * longest)));
}
