import { posix } from "node:path";
import { invalid, type LexError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import type { Target } from "../../packet/packet.ts";
import { RUNNERS } from "../runners/registry.ts";
import { FIX } from "../runners/runner.ts";
import { mentions } from "../tests/test_paths.ts";
import { succeeded, type Trial } from "../trial.ts";

const SIGNS = RUNNERS.flatMap((runner) => runner.cannotStart ?? []);
/** Of the `python` and `python3` that Windows comes with, which only point to its Store. */
const STORE_STUB_CODE = 9009;

export interface Expectation {
  /** The words of the command, and of the scripts that it calls. */
  words: readonly string[];
  targets: readonly Target[];
  /** The targets' files that do not exist yet. */
  missing: readonly string[];
  /** The command's programs that are known not to be installed. */
  absent: readonly string[];
}

/** Whether the change itself may bring the missing thing about. */
function isToCome(name: string, { words, targets, missing }: Expectation): boolean {
  const last = posix.basename(name);
  const stems = [last, posix.parse(last).name, last.split(".").at(-1)!];
  return missing.some((path) =>
    [...path.split("/"), posix.parse(path).name].some((part) => stems.includes(part))
  ) ||
    targets.some(({ path, symbol }) =>
      symbol === name ||
      words.some((word, index) =>
        /^(?:\.|source)$/.test(word) && words[index + 1]?.endsWith(posix.basename(path))
      )
    );
}

/** The error for a command that failed before it reached any test, for a reason that no change can cure. */
export function cannotStart(trial: Trial, expectation: Expectation): LexError | undefined {
  if (succeeded(trial) || trial.timedOut || trial.tally?.passed) return undefined;
  const { words, targets } = expectation;
  const refusal = (why: string, fix: string): LexError =>
    invalid(`The ${trial.kind} command \`${clip(trial.command, 200)}\` cannot start: ${clip(why, 300)}`, fix);
  const overruling = SIGNS.filter(({ when }) => when?.(trial.text));
  const signs = overruling.length > 0 || trial.tally?.failed ? overruling : SIGNS.filter(({ when }) => !when);
  for (const line of trial.text.split("\n")) {
    for (const { pattern, fix, curedBy, when } of signs) {
      const match = pattern.exec(line);
      if (!match || targets.some(({ path }) => curedBy?.test(posix.basename(path)))) continue;
      const name = match[1];
      const named = name === undefined || when ||
        words.some((word) =>
          word === name || (/[./]/.test(word + name) && mentions(word, posix.basename(name)))
        );
      if (!named || (name !== undefined && isToCome(name, expectation))) continue;
      return refusal(line, fix);
    }
  }
  if (trial.tally) return undefined;
  // cmd's complaint is the last that it prints, in one line or two.
  const ending = trial.text.trim().split("\n").slice(-2).join("\n");
  const program = expectation.absent.find((name) => mentions(ending, name) && !isToCome(name, expectation));
  if (program) return refusal(`${program} is not on PATH`, FIX.install);
  if (trial.code === STORE_STUB_CODE) {
    return refusal(ending, "Install it. On Windows, Python is `python` or `py`.");
  }
}
