import { sumOf } from "../../src/run/cost/tally.ts";
import { distinct, markdown, origin, whole } from "../markdown.ts";
import { median } from "../median.ts";
import type { Row } from "../results.ts";
import { SET_TITLES, SETS, sizeOf } from "../sets/choose.ts";

const VERSIONS = ["baseline", "lex"] as const;

/** The rows of each set, and then of all. */
function bySet<T extends Row<"trials"> | Row<"prompts">>(rows: T[]): [title: string, rows: T[]][] {
  const sets = SETS.filter((set) => rows.some((row) => row.set === set));
  const each = sets.map((set): [string, T[]] => [
    `${SET_TITLES[set]} (${sizeOf(set)})`,
    rows.filter((row) => row.set === set),
  ]);
  return sets.length > 1 ? [...each, ["All", rows]] : each;
}

function versionCells(rows: Row<"trials">[]): (string | number)[] {
  const passes = rows.filter(({ passed }) => passed).length;
  const perPass = (prompts: "read" | "uncached"): string => {
    const tokens = sumOf(rows, ({ tokens }) => tokens ? tokens[prompts] + tokens.written : NaN);
    return passes > 0 && tokens > 0 ? whole(tokens / passes) : "";
  };
  return [
    `${passes} of ${rows.length}`,
    rows.filter(({ wrong }) => wrong).length,
    whole(sumOf(rows, ({ seconds }) => seconds)),
    perPass("read"),
    perPass("uncached"),
  ];
}

/** The trials that both versions of lex have made, under the same limits. */
export function pairedTrials(rows: Row<"trials">[]): Row<"trials">[] {
  const pairs = Map.groupBy(
    rows.filter(({ way }) => VERSIONS.some((version) => version === way)),
    (row) => [row.set, row.task, row.model, row.attemptLimit, row.capSeconds].join(),
  );
  return [...pairs.values()].filter((pair) => pair.length === VERSIONS.length).flat();
}

export function versionsTable(rows: Row<"trials">[]): string {
  const lines = bySet(rows).flatMap(([title, some]) =>
    VERSIONS.map((way) => [title, way, ...versionCells(some.filter((row) => row.way === way))])
  );
  return [
    markdown([
      "Set",
      "Version",
      "Passed",
      "Wrong passes",
      "Seconds in all",
      "Tokens for each pass",
      "Of them, not cached",
    ], lines),
    `\`${rows[0]!.model}\`, at most ${rows[0]!.capSeconds} s for each task, ${origin(rows, { timed: true })}`,
  ].join("\n\n");
}

export function promptsTable(rows: Row<"prompts">[]): string {
  const lines = bySet(rows).flatMap(([title, all]) =>
    distinct(all.map(({ way }) => way)).sort().map((way) => {
      const some = all.filter((row) => row.way === way);
      const uses = sumOf(some, (row) => row.uses);
      return [
        title,
        way,
        `${some.filter(({ missing }) => missing.length === 0).length} of ${some.length}`,
        `${uses - sumOf(some, ({ missing }) => missing.length)} of ${uses}`,
        whole(median(some.map(({ tokens }) => tokens))),
      ];
    })
  );
  const table = markdown(["Set", "Version", "Complete prompts", "Definitions shown", "Median tokens"], lines);
  return `${table}\n\nCounted by ${rows[0]!.tokenizer}. ${origin(rows)}`;
}
