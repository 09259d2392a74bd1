import { captured, entriesAt, type Sighting, sightingOf } from "../findings/finding.ts";
import type { Runner } from "./runner.ts";

const HEAD =
  /^(?<path>\S.*?\.java):(?<line>\d+): (?<level>error|warning): (?:\[(?<rule>[\w-]+)\] )?(?<message>.+)$/;

function read(lines: readonly string[]): Sighting[] {
  return entriesAt(lines, HEAD, /^\d+ (?:error|warning)s?$|^Note: |^$/).map((entry) => {
    const sighting = sightingOf(entry);
    const caret = entry.body.findIndex((line) => /^\s*\^$/.test(line));
    const details = entry.body.slice(caret + 1).filter((line) => line.startsWith(" "))
      .map((line) => line.trim().replace(/\s+/g, " "));
    const symbol = captured(details, /^symbol: (.*)/);
    return {
      ...sighting,
      column: entry.body[caret]?.length,
      message: symbol ? `${sighting.message}: ${symbol}` : sighting.message,
      hint: captured(details, /^(?!symbol: )(.*)/),
      blocks: !sighting.isWarning,
      isAboutTypes: true,
      missingName: /^(?:class|variable) ([A-Z]\w*)$/.exec(symbol ?? "")?.[1],
    };
  });
}

export const javac: Runner = {
  linter: { name: "javac", read, sources: /\.java$/, silences: /@SuppressWarnings\b/ },
};
