import { type Runner, sections } from "./runner.ts";

const reports = (lines: readonly string[]): string[][] =>
  sections(lines, /^File ".*", line \S+, in \S+$/, /^\*{70}$/).filter((report) =>
    report[1] === "Failed example:"
  );

/** It prints nothing when all is well, and `testmod()` exits 0 when it is not. */
export const doctest: Runner = {
  outcomes: (lines) =>
    reports(lines).map((report) => ({
      name: report[0]!.split(" ").at(-1)!,
      error: `${report[2]?.trim()} ${report.at(-1)!.trim()}`,
    })),
  failures: reports,
};
