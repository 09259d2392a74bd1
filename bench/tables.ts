import { sumOf } from "../src/run/cost/tally.ts";
import { coverTable } from "./cover/table.ts";
import { findingsTable, growthTable, mendsTable, peersTable, ranksTable } from "./fix/tables.ts";
import { distinct, markdown, NOT_RUN, origin, whole } from "./markdown.ts";
import { median } from "./median.ts";
import { EMPTY_SCRIPT } from "./parts/overhead.ts";
import { BATCH, BATCH_SIZE } from "./parts/planner.ts";
import { pairedTrials, promptsTable, versionsTable } from "./parts/tables.ts";
import { repliesTable } from "./replies/table.ts";
import type { Cost, Results, Row } from "./results.ts";
import { SET_TITLES, sizeOf } from "./sets/choose.ts";
import { RECIPES } from "./sets/real_files.ts";
import { scaleTable, sweepsTable } from "./sweeps/tables.ts";
import { COMPARED_WAYS } from "./ways/ways.ts";

const total = ({ read, written }: Cost): number => read + written;
const middle = <T>(rows: T[], value: (row: T) => number): string => whole(median(rows.map(value)));

function trialCell(rows: Row<"trials">[]): string {
  if (rows.length === 0) return NOT_RUN;
  const withStatus = (wanted: string): Row<"trials">[] => rows.filter(({ status }) => status === wanted);
  const [capped, tooBig] = [withStatus("capped"), withStatus("too_big")];
  const wrong = rows.filter((row) => row.wrong).length;
  const timed = rows.filter((row) => row.jobs === 1 && !tooBig.includes(row));
  return [
    `${rows.filter(({ passed }) => passed).length} of ${rows.length} passed`,
    wrong > 0 && `${wrong} of them wrongly`,
    timed.length > 0 && `${capped.length > 0 ? "≥ " : ""}${middle(timed, ({ seconds }) => seconds)} s`,
    capped.length > 0 &&
    `${capped.length} capped at ${distinct(capped.map((row) => row.capSeconds)).join("/")} s`,
    tooBig.length > 0 && `${tooBig.length} too big`,
  ].filter(Boolean).join(", ");
}

/** A line for all that was run, and one for the tasks that the ways have in common when those are fewer. */
function trialLines(rows: Row<"trials">[]): string[][] {
  const { set, attemptLimit } = rows[0]!;
  const ways = distinct(rows.map(({ way }) => way));
  const shared = rows.filter(({ task }) => rows.filter((row) => row.task === task).length === ways.length);
  const line = (title: string, some: Row<"trials">[]): string[] => [
    title,
    String(attemptLimit),
    ...COMPARED_WAYS.map((name) => trialCell(some.filter(({ way }) => way === name))),
  ];
  return [
    line(`${SET_TITLES[set]} (${sizeOf(set)} tasks)`, rows),
    ...shared.length > 0 && shared.length < rows.length ? [line("… on the same tasks", shared)] : [],
  ];
}

function trialsTable(rows: Row<"trials">[]): string {
  const cells = Map.groupBy(rows, ({ set, attemptLimit }) => `${set} ${attemptLimit}`);
  const lines = [...cells.keys()].sort().flatMap((key) => trialLines(cells.get(key)!));
  return [
    markdown(["Set", "Attempts", ...COMPARED_WAYS], lines),
    `\`${rows[0]!.model}\`, ${origin(rows, { timed: true })}`,
  ].join("\n\n");
}

function tokensTable(rows: Row<"tokens">[]): string {
  const of = (name: string): Row<"tokens">[] => rows.filter(({ way }) => way === name);
  const wholeFile = new Map(of("whole-file").map((row) => [row.task, total(row)]));
  const lines = COMPARED_WAYS.map((name) => {
    const some = of(name);
    if (some.length === 0) return [name, NOT_RUN, "", "", "", ""];
    const shares = some.filter(({ task }) => wholeFile.has(task)).map((row) =>
      total(row) / wholeFile.get(row.task)!
    );
    return [
      name,
      `${some.length} of ${RECIPES.real.length}`,
      middle(some, ({ read }) => read),
      middle(some, ({ written }) => written),
      middle(some, total),
      shares.length > 0 ? `${(100 * median(shares)).toFixed(1)}%` : "",
    ];
  });
  const lex = of("lex");
  const parts = distinct(lex.flatMap(({ parts }) => Object.keys(parts ?? {})))
    .map((name) => ({ name, mean: sumOf(lex, ({ parts }) => parts?.[name] ?? 0) / lex.length }))
    .sort((a, b) => b.mean - a.mean).map(({ name, mean }) => `${name} ${whole(mean)}`);
  return [
    markdown(["Way", "Tasks", "Read", "Written", "Both", "Share of whole-file"], lines),
    `Scripted. Medians, by ${rows[0]!.tokenizer}. ${origin(rows)}`,
    ...lex.length > 0 ? [`The mean size of each part of lex's prompt: ${parts.join(", ")}.`] : [],
  ].join("\n\n");
}

function plannerTable(rows: Row<"planner">[]): string {
  const groups = Map.groupBy(rows, ({ task, way }) => `${task === BATCH} ${way}`);
  const lines = [...groups.keys()].sort().map((key) => groups.get(key)!).map((some) => [
    some[0]!.task === BATCH ? `A batch of ${BATCH_SIZE} files` : `One real file (median of ${some.length})`,
    some[0]!.way,
    middle(some, ({ written }) => written),
    middle(some, ({ read }) => read),
    middle(some, total),
    some[0]!.turns,
  ]);
  const table = markdown(["Work", "Way", "Written", "Read", "Both", "Turns"], lines);
  return `${table}\n\nScripted, by ${rows[0]!.tokenizer}. ${origin(rows)}`;
}

function overheadTable(rows: Row<"overhead">[]): string {
  const empty = rows.find(({ name }) => name === EMPTY_SCRIPT)!.seconds;
  const lines = rows.map((
    { name, runs, seconds, megabytes },
  ) => [name, runs, whole(seconds * 1000), (seconds / empty).toFixed(1), megabytes]);
  const table = markdown(["Command", "Runs", "Median ms", "Times the empty script", "Peak MB"], lines);
  return `${table}\n\nRun from ${rows[0]!.program}. ${origin(rows, { timed: true })}`;
}

/** Rows that cannot be compared, such as those of two models, get a table each. */
function tablesBy<T>(rows: T[], key: (row: T) => string, table: (rows: T[]) => string): string {
  return [...Map.groupBy(rows, key).values()].map((some) => table(some)).join("\n\n") || "Not run.";
}

export async function tablesOf(results: Results): Promise<Record<string, string>> {
  const trials = await results.rows("trials");
  const paired = pairedTrials(trials);
  const kills = await results.rows("kills");
  return {
    versions: tablesBy(paired, (row) => `${row.model} ${row.hardware} ${row.capSeconds}`, versionsTable),
    prompts: tablesBy(await results.rows("prompts"), (row) => row.tokenizer, promptsTable),
    trials: tablesBy(
      trials.filter((row) => row.way !== "baseline" && !paired.includes(row)),
      (row) => `${row.model} ${row.hardware}`,
      trialsTable,
    ),
    tokens: tablesBy(await results.rows("tokens"), (row) => row.tokenizer, tokensTable),
    planner: tablesBy(await results.rows("planner"), (row) => row.tokenizer, plannerTable),
    sweeps: tablesBy(await results.rows("sweeps"), (row) => `${row.model} ${row.hardware}`, sweepsTable),
    replies: tablesBy(await results.rows("replies"), () => "", repliesTable),
    scale: tablesBy(await results.rows("scale"), (row) => row.program, scaleTable),
    findings: tablesBy(await results.rows("findings"), (row) => row.model, findingsTable),
    peers: tablesBy(await results.rows("peers"), (row) => `${row.model} ${row.hardware}`, peersTable),
    ranks: tablesBy(await results.rows("ranks"), (row) => row.set, ranksTable),
    mends: tablesBy(await results.rows("mends"), (row) => `${row.model} ${row.attemptLimit}`, mendsTable),
    covers: tablesBy(await results.rows("covers"), (row) => row.model, (rows) => coverTable(rows, kills)),
    growth: tablesBy(await results.rows("growth"), (row) => row.hardware, growthTable),
    overhead: tablesBy(await results.rows("overhead"), (row) => row.program, overheadTable),
  };
}

/** Puts each table between its `<!-- name -->` and `<!-- /name -->`. */
export function withTables(page: string, tables: Record<string, string>): string {
  return page.replace(
    /<!-- (\w+) -->\n[^]*?<!-- \/\1 -->/g,
    (old, name) => name in tables ? `<!-- ${name} -->\n\n${tables[name]}\n\n<!-- /${name} -->` : old,
  );
}
