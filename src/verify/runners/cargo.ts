import { countOf, type Runner, sections, tallyOfSummaries, withoutNoise } from "./runner.ts";

const SUMMARY = /^test result: \w+\. \d+ passed.*$/gm;
const NOISE = /^\s*\|$|^stack backtrace:|^note: (?:run with|Some details)|^\s+\d+: \S|^\s+at \S+:\d+:\d+$/;

export const cargo: Runner = {
  command: /\bcargo (?:\+\S+ )?test\b/,
  tally: (output) => tallyOfSummaries(output, SUMMARY),
  cutShort: (output) => countOf(output, /^running \d+ tests?$/gm) > countOf(output, SUMMARY),
  failures: (lines) =>
    [
      ...sections(lines, /^error(?:\[E\d+\])?: /, /^$/)
        .filter((error) => error.some((line) => /^\s*--> .*\.rs:/.test(line))),
      // Tests run on several threads, and report in the order that they finish.
      ...sections(lines, /^---- .* stdout ----$/, /^failures:$/).sort((a, b) => a[0]! < b[0]! ? -1 : 1),
    ].map((failure) =>
      withoutNoise(failure, NOISE).map((line) =>
        line.replace(/^thread '.*' (?:\(\d+\) )?panicked/, "panicked")
      )
    ),
};
