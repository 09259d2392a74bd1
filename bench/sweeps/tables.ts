import { markdown, NOT_RUN, origin, whole } from "../markdown.ts";
import type { Row } from "../results.ts";
import { AST_GREP_ALONE } from "./scale.ts";

function pace(row: Row<"sweeps"> | undefined): string {
  if (!row) return NOT_RUN;
  return `${(60 * row.done / row.seconds).toFixed(1)} (${row.done} in ${row.seconds} s)`;
}

export function sweepsTable(rows: Row<"sweeps">[]): string {
  const lines = [...Map.groupBy(rows, ({ migration }) => migration)].map(([name, same]) => {
    const [own, ...peers] = ["sweep", "each", "aider"].map((way) => same.find((row) => row.way === way));
    const { lex = 0, audit = 0, itself } = own?.planner ?? {};
    return [
      name,
      own ? `${own.done} of ${own.found}, \`${own.status}\`` : NOT_RUN,
      own?.calls ?? "",
      ...[own, ...peers].map(pace),
      itself
        ? `${whole(lex)} + ${whole(audit)} of ${whole(itself)} (${whole(100 * (lex + audit) / itself)}%)`
        : "",
    ];
  });
  const head = [
    "Migration",
    "Sites done",
    "Model calls",
    "Sites a minute",
    "By `each`",
    "By aider",
    "Planner's tokens",
  ];
  return `${markdown(head, lines)}\n\n\`${rows[0]!.model}\`, ${origin(rows, { timed: true })}`;
}

export function scaleTable(rows: Row<"scale">[]): string {
  const alone = rows.find(({ name }) => name === AST_GREP_ALONE)!.seconds;
  const lines = rows.map((
    { name, runs, seconds, megabytes },
  ) => [name, runs, seconds, (seconds / alone).toFixed(1), megabytes]);
  const table = markdown(["Way", "Runs", "Median s", "Times ast-grep", "Peak MB"], lines);
  return `${table}\n\nRun from ${rows[0]!.program}. ${origin(rows, { timed: true })}`;
}
