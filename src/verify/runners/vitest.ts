import { pointedAt, type Runner, sections, tallyOfSummaries } from "./runner.ts";

export const vitest: Runner = {
  command: /\bvitest\b/,
  tally: (output) => tallyOfSummaries(output, /^ +Tests {2}.*$|^No test files found/gm),
  failures: (lines) =>
    sections(
      lines,
      /^ FAIL {2}|^⎯+ (?:Uncaught Exception|Unhandled Rejection|Startup Error)/,
      /^⎯{3}|^ Test Files /,
    )
      .map(pointedAt),
  foundNothing: /^No test files found/m,
  neverLoaded: /Failed Suites/,
  filterFlag: / (?:-t|--testNamePattern)$/,
  otherPathFlag: /^(?:--exclude|--config)$/,
  matchesPaths: /vitest/,
  configuration: /^(?:vitest|vite)\.(?:config|workspace|setup)\.\w+$/,
  noise: /^\s*(?:Duration|Start at) +\d/,
};
