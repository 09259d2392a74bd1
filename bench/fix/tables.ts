import { plural } from "../../src/core/text.ts";
import { markdown, origin, whole } from "../markdown.ts";
import { median } from "../median.ts";
import type { Row } from "../results.ts";

export function ranksTable(rows: Row<"ranks">[]): string {
  const line = (title: string, some: Row<"ranks">[]): (string | number)[] => [
    title,
    some.length,
    ...[1, 3, 5].map((top) => some.filter(({ rank }) => rank !== null && rank <= top).length),
  ];
  const lines = [...Map.groupBy(rows, ({ language }) => language), ["All", rows] as const];
  const head = ["Language", "Bugs", "First", "In the top 3", "In the top 5"];
  const table = markdown(head, lines.map(([title, some]) => line(title, some)));
  return `${table}\n\nThe ${rows[0]!.set} set. ${origin(rows)}`;
}

const WAYS = { named: "`lex exec`, told the function", found: "`lex fix`" };

export function mendsTable(rows: Row<"mends">[]): string {
  const lines = [...Map.groupBy(rows, ({ way }) => way)].map(([way, some]) => [
    WAYS[way],
    `${some.filter(({ passed }) => passed).length} of ${some.length}`,
    `${some.filter(({ status }) => status === "capped").length} at ${
      [...new Set(some.map(({ capSeconds }) => capSeconds))].join(" or ")
    } s`,
    whole(median(some.map(({ seconds }) => seconds))),
  ]);
  const { model, attemptLimit } = rows[0]!;
  const table = markdown(["Way", "Fixed", "Capped", "Median seconds"], lines);
  return `${table}\n\n\`${model}\`, with \`--attempts ${attemptLimit}\`. ${origin(rows, { timed: true })}`;
}

const share = (part: number, all: number): string =>
  all > 0 ? `${part} of ${all} (${whole(100 * part / all)}%)` : "";

export function findingsTable(rows: Row<"findings">[]): string {
  const line = (title: string, some: Row<"findings">[]): (string | number)[] => {
    const sum = (key: "found" | "left" | "unfixable" | "unfixableDone" | "untried"): number =>
      some.reduce((total, row) => total + row[key], 0);
    const prompts = some.flatMap(({ prompts }) => prompts);
    const tests = some.flatMap(({ testsPass }) => testsPass ?? []);
    return [
      title,
      share(sum("found") - sum("left"), sum("found")),
      share(sum("unfixableDone"), sum("unfixable")),
      sum("untried"),
      tests.length === 0 ? "none" : tests.every(Boolean) ? "pass" : "fail",
      prompts.length,
      prompts.length > 0 ? whole(median(prompts)) : "",
    ];
  };
  const lines = [...Map.groupBy(rows, ({ set }) => set)].flatMap(([set, some]) => [
    ...some.map((row) => line(`${row.work} (${plural(row.attemptLimit, "attempt")})`, [row])),
    line(`**All ${set}**`, some),
  ]);
  const head = [
    "Work",
    "Fixed",
    "Of those with no fix in the tool",
    "Not reached",
    "Tests",
    "Model calls",
    "Median prompt",
  ];
  return `${markdown(head, lines)}\n\n\`${rows[0]!.model}\`, ${origin(rows)}`;
}

const PEERS: Record<string, string> = {
  fix: "`lex fix`",
  exec: "`lex exec`, by symbol",
  aider: "`aider --lint`",
};

export function peersTable(rows: Row<"peers">[]): string {
  const lines = rows.map((
    { way, done, found, seconds },
  ) => [PEERS[way]!, `${done} of ${found}`, seconds, (60 * done / seconds).toFixed(1)]);
  const table = markdown(["Way", "Fixed", "Seconds", "Findings a minute"], lines);
  return `${table}\n\n\`${rows[0]!.model}\`, ${origin(rows, { timed: true })}`;
}

export function growthTable(rows: Row<"growth">[]): string {
  const lines = rows.map((
    { way, findings, calls, seconds, megabytes },
  ) => [way, whole(findings), whole(calls), seconds, megabytes]);
  return `${markdown(["Edits are", "Findings", "Model calls", "Processor seconds", "Peak MB"], lines)}\n\n${
    origin(rows, { timed: true })
  }`;
}
