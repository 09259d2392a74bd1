import { byTitle, pointedAt, type Runner, sections, tallyOfSummaries } from "./runner.ts";

export const jest: Runner = {
  command: /\bjest\b/,
  tally: (output) => tallyOfSummaries(output, /^Tests: +.*\d+ total$|^No tests found, exiting/gm),
  failures: (lines) =>
    sections(lines, /^ ?FAIL \S/, /^ ?PASS \S|^Test Suites: |^Summary of all failing/).sort(byTitle)
      .flatMap((file) => sections(file, /^ {2}● (?!Console$)/, /^ {2}● Console$/))
      .map(pointedAt),
  foundNothing: /^No tests found/m,
  neverLoaded: /failed to run/,
  filterFlag: / (?:-t|--testNamePattern)$/,
  matchesPaths: /jest/,
  configuration: /^(?:jest|babel)\.(?:config|workspace|setup)\.\w+$/,
  noise: /^\s*Time: +\d/,
};
