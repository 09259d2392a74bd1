import { type Authoring, EXPECT_STYLE, npmCommand } from "./authoring.ts";
import { endingIn, firstText, passes, pointedAt, type Runner, sections, tallyOfSummaries } from "./runner.ts";

const reports = (lines: readonly string[]): string[][] =>
  sections(
    lines,
    /^ FAIL {2}|^⎯+ (?:Uncaught Exception|Unhandled Rejection|Startup Error)/,
    /^⎯{3}|^ Test Files /,
  );

const authoring: Authoring = {
  ...EXPECT_STYLE,
  infer: (clues) => npmCommand(clues, /\bvitest\b/, "vitest run"),
  imports: ['import { describe, expect, it, test, vi } from "vitest";'],
};

export const vitest: Runner = {
  command: /\bvitest\b/,
  only: (command, names, quote) =>
    `${command} ${quote("-t", endingIn(names.map((name) => name.split(" > ").at(-1)!)))}`,
  tally: (output) => tallyOfSummaries(output, /^ +Tests {2}.*$|^No test files found/gm),
  // Tests that fail alike are listed together, above one error.
  outcomes: (lines) => [
    ...reports(lines).map(([title], index, all) => ({
      name: title!.replace(/^ FAIL {2}|^⎯+ | ⎯+$| \[ .* \]$/g, ""),
      error: firstText(all.find((report, at) => at >= index && report.length > 1)?.slice(1) ?? []),
    })),
    ...passes(lines, /^ ✓ (\S+ > .*?)(?: \d+ms)?$/),
  ],
  failures: (lines) => reports(lines).map(pointedAt),
  foundNothing: /^No test files found/m,
  neverLoaded: /Failed Suites/,
  filterFlag: / (?:-t|--testNamePattern)$/,
  otherPathFlag: /^(?:--exclude|--config)$/,
  matchesPaths: /vitest/,
  configuration: /^(?:vitest|vite)\.(?:config|workspace|setup)\.\w+$/,
  noise: /^\s*(?:Duration|Start at) +\d/,
  wroteSnapshot: /^ +Snapshots .*\d+ (?:written|updated)/m,
  authoring,
};
