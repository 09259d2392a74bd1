import type { SitesRecord } from "../../run/record/record.ts";
import type { SiteStep, WovenLine } from "./weave.ts";
import type { Working } from "./working.ts";
import type { Way } from "./site.ts";

const CONTEXT_LINES = 2;

/** How many sites each way mended. One edit can clear sites far from it, and those go to the way that did most. */
export function countByWay(done: number, cleared: Iterable<[SiteStep, number]>): SitesRecord["by"] {
  const by: Record<Way, number> = { rule: 0, replay: 0, model: 0 };
  for (const [{ way }, count] of cleared) if (way !== "imports") by[way] += count;
  const most = (): Way => (Object.keys(by) as Way[]).reduce((a, b) => by[b] > by[a] ? b : a);
  const excess = (): number => by.rule + by.replay + by.model - done;
  while (excess() !== 0) by[most()] -= Math.min(excess(), by[most()]);
  return by;
}

function shown(
  step: SiteStep,
  files: Working,
  indexes: Map<string, Map<WovenLine, number>>,
  note: string,
): string {
  const { path, removed, added, sites } = step;
  const { lines } = files.opened(path)!;
  if (!indexes.has(path)) indexes.set(path, new Map(lines.map((line, index) => [line, index])));
  const places = added.flatMap((line) => indexes.get(path)!.get(line) ?? []);
  const [first, last] = [places[0] ?? 0, places.at(-1) ?? 0];
  const around = (from: number, to: number): string[] =>
    places.length === 0 || step.way === "imports"
      ? []
      : lines.slice(Math.max(0, from), to).map(({ text }) => ` ${text}`);
  const rule = sites[0]?.rule ? ` ${sites[0].rule}` : "";
  return [
    `@@ ${path}:${places.length > 0 ? first + 1 : removed[0]?.origin ?? 1}${rule}${note}`,
    ...around(first - CONTEXT_LINES, first),
    ...removed.map(({ text }) => `-${text}`),
    ...added.map(({ text }) => `+${text}`),
    ...around(last + 1, last + 1 + CONTEXT_LINES),
  ].join("\n");
}

/** The change for an auditor: one example of each edit that was made in many places, and every other edit once. */
export function digestOf(files: Working): string {
  const indexes = new Map<string, Map<WovenLine, number>>();
  const textOf = ({ removed, added }: SiteStep): string =>
    JSON.stringify([removed, added].map((lines) => lines.map(({ text }) => text.trim())));
  const edits = files.steps.filter(({ removed, added }) => removed.length + added.length > 0);
  return [...Map.groupBy(edits, (step) => step.kin ?? textOf(step)).values()].map((same) => {
    const paths = new Set(same.map(({ path }) => path)).size;
    const note = same.length > 1
      ? ` (one of ${same.length} like edits, in ${paths} ${paths > 1 ? "files" : "file"})`
      : "";
    return shown(same[0]!, files, indexes, note);
  }).join("\n");
}
