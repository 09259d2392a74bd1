import { plural } from "../../../core/text.ts";
import type { SitesRecord } from "../../../run/record/record.ts";
import { failingTests } from "../../../verify/output/report.ts";
import { failureCount } from "../../../verify/regression.ts";
import type { Trial } from "../../../verify/trial.ts";
import type { Located } from "./locate.ts";
import type { Suspect } from "./score.ts";

const MAX_LISTED = 10;

export const NO_COVERAGE = "No coverage could be measured, so the places are ranked without it.";

export function countFailures(trial: Trial): string {
  if (trial.timedOut) return "The command never ends";
  const count = failureCount(trial);
  return failingTests(trial).length === 0
    ? "The command fails"
    : `${plural(count, "test")} fail${count > 1 ? "" : "s"}`;
}

function reasonsFor({ ranBy, coverage, traceback, named, changed }: Suspect): string {
  return [
    changed && "changed since HEAD",
    traceback > 0 && "in the traceback",
    ranBy.size > 0
      ? `run by ${plural(ranBy.size, "failing test")}`
      : coverage.length > 0 && "used by suspect code",
    named > 0 && "named in the failure",
  ].filter(Boolean).join(", ");
}

export function siteOf(suspect: Suspect, why: string): SitesRecord["left"][number] {
  const { path, symbol, lines: [line], closed } = suspect;
  const message = `${symbol ?? "a statement"}: ${reasonsFor(suspect)}`;
  return { path, line, rule: symbol, message, why: closed ? "outside `in`" : why };
}

/** A fault that is mended is one site, and so is each place in which one may be left. */
export function sitesWith(
  places: SitesRecord["left"],
  { cured = 0, passes = false, earlier }: { cured?: number; passes?: boolean; earlier?: SitesRecord },
): SitesRecord {
  const { rule, replay, model } = earlier?.by ?? { rule: 0, replay: 0, model: 0 };
  const done = rule + replay + model + cured;
  const left = passes ? [] : [...places, ...earlier?.left ?? []];
  const found = done + Math.max(left.length, passes ? 0 : 1);
  return { found, done, by: { rule, replay, model: model + cured }, left, ofTests: true };
}

/** What `--dry-run` prints. */
export function describeRanking(
  { suspects, hasCoverage }: Located,
  failure?: Trial,
): { json: unknown; text: string } {
  const listed = suspects.slice(0, MAX_LISTED);
  const { found, done, by, left } = sitesWith(listed.map((suspect) => siteOf(suspect, "model")), {
    passes: !failure,
  });
  const places = listed.map(({ path, symbol, lines, score }) => ({
    path,
    symbol,
    lines,
    score: +score.toFixed(3),
  }));
  const lines = left.map(({ path, line, message, why }, index) =>
    `${String(index + 1).padStart(3)}. ${path}:${line} ${message}${why === "model" ? "" : ` (${why})`}`
  );
  const head = failure ? `${countFailures(failure)}. The likeliest places:` : "The command passes.";
  return {
    json: { sites: { found, done, by, left }, places, coverage: hasCoverage },
    text: [head, ...lines, ...hasCoverage ? [] : [NO_COVERAGE]].join("\n"),
  };
}
