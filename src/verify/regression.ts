import type { ToolFinding } from "./findings/finding.ts";
import { readFindings } from "./findings/read.ts";
import { excerptOf, failingTests, failuresIn, troubledLines } from "./output/report.ts";
import { steady } from "./output/steady.ts";
import { failed, type Trial } from "./trial.ts";

/** One thing that a command objects to. Two that have the same key are the same failure. */
interface Complaint {
  key: string;
  /** The test that failed, or else the text of the complaint. */
  text: string;
  isTest: boolean;
}

/** Line numbers move with a change, and long numbers are mostly times, ports and ids. */
const unplaced = (text: string): string =>
  text.replace(
    /(?<=\.\w+)(?::\d+)+|\(\d+,\d+\)|\bline \d+|^\s*\d+ ?\||\b[\da-f-]{8,}\b|\d{4,}|\d+\.\d{3,} ?m?s?/gm,
    "#",
  );

/** A trial's paths are spelled from the root already. Warnings count only where they alone fail the command. */
function errorsIn({ text, tally }: Trial): ToolFinding[] {
  const findings = readFindings(text, ".");
  const errors = findings.filter(({ isWarning }) => !isWarning);
  return errors.length > 0 || tally ? errors : findings;
}

/** The failing tests and a linter's findings; and where those may not be all, each line that tells of trouble. */
function complaintsOf(trial: Trial): Complaint[] {
  if (!failed(trial)) return [];
  const tests = failingTests(trial);
  const findings = errorsIn(trial);
  const read = [
    ...tests.map(({ name, error }) => (
      { key: `${name}\n${unplaced(steady([error!]).join())}`, text: name, isTest: true }
    )),
    ...findings.map(({ path, line, rule, message }) => ({
      key: [path, rule, unplaced(message)].join("\n"),
      text: `${path}:${line}: ${message}${rule && ` [${rule}]`}`,
      isTest: false,
    })),
  ];
  const isWhole = read.length >= Math.max(1, trial.tally?.failed ?? 0) && tests.every(({ error }) => error) &&
    findings.every(({ tool }) => tool);
  if (isWhole) return read;
  return [
    ...read,
    ...troubledLines(trial.text).map((text) => ({ key: unplaced(text), text, isTest: false })),
  ];
}

/** What `after` has more of than `before`. */
function beyond<T>(before: readonly T[], after: readonly T[], keyOf: (item: T) => string): T[] {
  const known = Map.groupBy(before, keyOf);
  return after.filter((item) => known.get(keyOf(item))?.pop() === undefined);
}

/** How a command fails that it did not before. */
export interface Regression {
  /** The tests that fail now, or fail in another way. Empty where the runner names none. */
  broke: string[];
  /** Without the old failures. */
  excerpt: string;
}

/** Compares two runs of one command. Undefined if `after` passes, or has only failures that `before` has too. */
export function regressionOf(before: Trial, after: Trial): Regression | undefined {
  if (!failed(after)) return undefined;
  const fresh = beyond(complaintsOf(before), complaintsOf(after), ({ key }) => key);
  const endsAlike = failed(before) && !after.timedOut && after.code === before.code;
  if (endsAlike && fresh.length === 0) return undefined;
  const broke = [...new Set(fresh.filter(({ isTest }) => isTest).map(({ text }) => text))];
  if (!failed(before)) return { broke, excerpt: after.excerpt };
  const reports = beyond(failuresIn(before.text), failuresIn(after.text), unplaced);
  return {
    broke,
    excerpt: excerptOf(reports.length > 0 ? reports : fresh.map(({ text }) => text)) || after.excerpt,
  };
}

/** Whether a failure of `trial` has to do with the code that is broken in `probed`: it then fails in another way. */
export function failsBecauseOf(trial: Trial, probed: Trial): boolean {
  const regression = failed(trial) && regressionOf(trial, probed);
  if (!regression) return false;
  const names = failingTests(trial).map(({ name }) => name);
  return names.length > 0
    ? names.some((name) => regression.broke.includes(name))
    : errorsIn(trial).length === 0;
}

/** It failed with no test passed and no checker's finding, so it may have stopped before it got to any code. */
export const checkedNothing = (trial: Trial): boolean =>
  failed(trial) && !trial.tally?.passed && !errorsIn(trial).some(({ tool }) => tool);

/** A command whose output lex cannot read counts as one. */
export const failureCount = (trial: Trial): number =>
  failed(trial)
    ? Math.max(1, failingTests(trial).length + errorsIn(trial).length, trial.tally?.failed ?? 0)
    : 0;
