import { sumOf } from "../../src/run/cost/tally.ts";
import { markdown, NOT_RUN, origin, whole } from "../markdown.ts";
import { median } from "../median.ts";
import type { Row } from "../results.ts";
import { SCORED } from "./subjects.ts";

const TITLES = { lex: "`lex cover`", bare: "A bare prompt", own: "The library's own tests" };
const WAYS = ["lex", "bare", "own"] as const;

/** One model's tests, on the functions for which every way has a score. */
export function coverTable(written: Row<"covers">[], kills: Row<"kills">[]): string {
  const { model } = written[0]!;
  const scoreOf = (id: string, way: string): Row<"kills"> | undefined =>
    kills.find((row) => row.subject === id && row.way === way && (way === "own" || row.model === model));
  const done = SCORED.filter(({ id }) => WAYS.every((way) => scoreOf(id, way)));
  if (done.length === 0) return "Not scored.";
  const timed = written.filter(({ subject, way }) => way === "lex" && done.some(({ id }) => id === subject));
  const summary = WAYS.map((way) => {
    const scores = done.map(({ id }) => scoreOf(id, way)!);
    const [killed, all] = [sumOf(scores, (row) => row.killed), sumOf(scores, (row) => row.mutants)];
    const ofNewTests = way === "own" ? ["", "", ""] : [
      `${scores.filter(({ kept }) => kept).length} of ${done.length}`,
      sumOf(scores, (row) => row.failedReruns!),
      way === "lex" ? whole(median(timed.map(({ seconds }) => seconds))) : "",
    ];
    return [TITLES[way], `${killed} of ${all} (${whole(100 * killed / all)}%)`, ...ofNewTests];
  });
  const own = SCORED.flatMap(({ id }) => scoreOf(id, "own") ?? []);
  const each = SCORED.filter(({ id }) => scoreOf(id, "lex")).map(({ id, name, library }) => [
    `${id.split(":")[0]} \`${name}\``,
    library.language,
    scoreOf(id, "lex")!.mutants,
    ...WAYS.map((way) => scoreOf(id, way)?.killed ?? NOT_RUN),
  ]);
  return [
    markdown(
      ["Tests from", "Mutants killed", "Functions with a test", "Failed reruns", "Median seconds"],
      summary,
    ),
    `${done.length} of the ${SCORED.length} functions. \`${model}\`, ${origin(timed, { timed: true })}`,
    markdown(
      ["Function", "Language", "Mutants", "Killed by lex", "By the bare prompt", "By its own tests"],
      each,
    ),
    `On ${own.length} of the functions, the libraries' own tests kill ${sumOf(own, (row) => row.killed)} of ${
      sumOf(own, (row) => row.mutants)
    } mutants.`,
  ].join("\n\n");
}
