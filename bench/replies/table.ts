import { sumOf } from "../../src/run/cost/tally.ts";
import { markdown, origin, whole } from "../markdown.ts";
import type { Row } from "../results.ts";
import { CORPORA } from "./packages.ts";

export function repliesTable(rows: Row<"replies">[]): string {
  const figures = (some: Row<"replies">[]): string[] => {
    const [definitions, replies, damaged, refused] =
      (["definitions", "replies", "damaged", "refused"] as const)
        .map((key) => sumOf(some, (row) => row[key])) as [number, number, number, number];
    return [
      ...[definitions, replies, damaged].map(whole),
      `${refused} (${(100 * refused / replies).toFixed(1)}%)`,
    ];
  };
  const lines = Object.entries(CORPORA).flatMap(([language, { scored }]) => {
    const own = rows.filter((row) => row.language === language);
    const packages = scored.map((release) => `\`${release.replace(/^\w+ (.*:(?=.*:)|github.com\/)?/, "")}\``);
    return own.length > 0 ? [[language, packages.join(", "), ...figures(own)]] : [];
  });
  const head = ["Language", "From", "Definitions", "Replies", "Damaged", "Refused"];
  return `${markdown(head, [...lines, ["All", "", ...figures(rows)]])}\n\n${origin(rows)}`;
}
