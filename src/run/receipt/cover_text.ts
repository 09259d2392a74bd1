import { plural, withinTokens } from "../../core/text.ts";
import { formatDuration } from "../../core/units.ts";
import type { CoverRecord, MutantsRecord, RunRecord } from "../record/record.ts";

type Suspect = CoverRecord["suspects"][number];

const MAX_DISPUTES = 3;
const SUSPECT_TOKENS = 25;

export const survivorText = ({ path, line, was, now }: MutantsRecord["survivors"][number]): string =>
  `${path}:${line} \`${was}\` -> \`${now}\``;

/** How well the tests of an `exec` guard its change. */
export function scoreText({ total, killed, survivors: [first] }: MutantsRecord): string {
  if (total === 0) return "This change has no place to plant a fault.";
  const missed = first ? ` They miss ${withinTokens(survivorText(first), 40)}.` : "";
  return `The tests catch ${killed} of ${plural(total, "fault")} planted in this change.${missed}`;
}

export const suspectText = ({ test, got }: Suspect): string => `${test}, but got ${got}`;

/** The same without the name of its test, for a receipt. */
const briefly = (suspect: Suspect): string =>
  suspectText({ ...suspect, test: suspect.test.replace(/^.*?: /, "") });

/** What comes before all else: the cases on which the code disagrees with the user. */
export function disputeLines({ suspects }: CoverRecord): string[] {
  const disputes = suspects.filter((suspect) => suspect.case !== undefined);
  const lines = disputes.slice(0, MAX_DISPUTES).map((suspect) =>
    `The code disagrees with your case "${withinTokens(suspect.case!, 30)}": ${
      withinTokens(briefly(suspect), 45)
    }.`
  );
  return disputes.length > MAX_DISPUTES
    ? [...lines, `It disagrees with ${disputes.length - MAX_DISPUTES} more.`]
    : lines;
}

export function coverSummary(
  { files, status, mutants }: RunRecord,
  { kept, regressions }: CoverRecord,
): string {
  const { total = 0, killed = 0, killed_before: before = 0 } = mutants ?? {};
  if (kept === 0) {
    if (total === 0) return "";
    return `${status === "clean" ? "" : "No test was kept. "}The existing tests kill ${killed} of ${
      plural(total, "mutant")
    }.`;
  }
  const where = files.length === 1 ? withinTokens(files[0]!.path, 20) : plural(files.length, "file");
  const [first, ...more] = regressions;
  return [
    `${plural(kept, "test")} kept in ${where}: ${killed} of ${
      plural(total, "mutant")
    } killed, ${before} before.`,
    first &&
    `Regression test, fails on HEAD: ${withinTokens(first, 14)}${
      more.length > 0 ? ` and ${more.length} more` : ""
    }.`,
    "They pin today's behaviour, bugs included.",
  ].filter(Boolean).join(" ");
}

/** The receipt of a `cover`. Its size does not follow the number of tests. */
export function coverText(record: RunRecord, cover: CoverRecord, next?: string): string {
  const { id, status, applied, seconds, message, warnings } = record;
  const guesses = cover.suspects.filter((suspect) => suspect.case === undefined);
  // Half an assertion says nothing, so the receipt shows one that fits whole, or none.
  const shown = guesses.map(briefly).find((text) => withinTokens(text, SUSPECT_TOKENS) === text);
  return [
    `${status}${applied ? ", applied" : ""}: run ${id} (${formatDuration(seconds)})`,
    ...disputeLines(cover),
    `${coverSummary(record, cover)} ${withinTokens(message, 200)}`.trim(),
    cover.inferred && `Tested with: ${withinTokens(cover.inferred.join("; "), 30)}`,
    guesses.length > 0 &&
    `${plural(guesses.length, "suspect")} in lex show${shown ? `: expected ${shown}` : "."}`,
    withinTokens(warnings.map((warning) => `Warning: ${warning}`).join("\n"), 40),
    next && `Next: ${next}`,
  ].filter(Boolean).join("\n");
}
