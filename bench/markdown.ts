import { median } from "./median.ts";
import type { Stamp } from "./results.ts";

export const NOT_RUN = "not run";

export const markdown = (head: string[], rows: (string | number)[][]): string =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
export const distinct = <T>(values: T[]): T[] => [...new Set(values)];
export const whole = (value: number): string => Math.round(value).toLocaleString("en");

export function origin(rows: Stamp[], { timed = false } = {}): string {
  const all = (key: keyof Stamp): string => distinct(rows.map((row) => row[key])).join(", ");
  const load = median(rows.map(({ load }) => load)).toFixed(1);
  return `lex ${all("commit")}, ${all("date")}${
    timed ? `, on ${all("hardware")}, at a load of ${load}` : ""
  }.`;
}
