import { type Authoring, EXPECT_STYLE, npmCommand } from "./authoring.ts";
import {
  byTitle,
  captures,
  endingIn,
  firstText,
  passes,
  pointedAt,
  type Runner,
  sections,
  tallyOfSummaries,
} from "./runner.ts";

const reportsIn = (file: readonly string[]): string[][] =>
  sections(file, /^ {2}● (?!Console$)/, /^ {2}● Console$/);

const authoring: Authoring = {
  ...EXPECT_STYLE,
  infer: (clues) => npmCommand(clues, /\bjest\b/, "jest"),
  imports: [],
};

export const jest: Runner = {
  command: /\bjest\b/,
  only: (command, names, quote) =>
    `${command} ${quote("-t", endingIn(names.map((name) => name.split(" › ").at(-1)!)))}`,
  tally: (output) => tallyOfSummaries(output, /^Tests: +.*\d+ total$|^No tests found, exiting/gm),
  outcomes(lines) {
    const recap = lines.indexOf("Summary of all failing tests");
    const files = sections(
      recap < 0 ? lines : lines.slice(0, recap),
      /^ ?(?:FAIL|PASS) \S/,
      /^Test Suites: /,
    );
    return files.flatMap((file) => {
      const path = file[0]!.replace(/^ ?\w+ (?:\.\/)?| \(.*\)$/g, "");
      return [
        ...reportsIn(file).map(([title, ...body]) => ({
          name: title!.slice(4),
          error: [firstText(body), ...captures(body, /^ {4}(Received: .*)/)].join(" "),
        })),
        ...passes(file, /^ +[✓√] (.*?)(?: \(\d+ m?s\))?$/),
      ].map((outcome) => ({ ...outcome, name: `${path} › ${outcome.name}` }));
    });
  },
  failures: (lines) =>
    sections(lines, /^ ?FAIL \S/, /^ ?PASS \S|^Test Suites: |^Summary of all failing/).sort(byTitle)
      .flatMap(reportsIn).map(pointedAt),
  foundNothing: /^No tests found/m,
  neverLoaded: /failed to run/,
  filterFlag: / (?:-t|--testNamePattern)$/,
  matchesPaths: /jest/,
  configuration: /^(?:jest|babel)\.(?:config|workspace|setup)\.\w+$/,
  noise: /^\s*Time: +\d/,
  savedTime: / --bail\b/,
  wroteSnapshot: /^Snapshots: .*\d+ (?:written|updated)/m,
  authoring,
};
