import { entriesAt, type Sighting, sightingOf, withFlags } from "../findings/finding.ts";
import { SCRIPT_SOURCES } from "../findings/silences.ts";
import type { Runner } from "./runner.ts";

const FILE = /^(?<path>\S.*\.\w+)$/;
const PROBLEM =
  /^\s+(?<line>\d+):(?<column>\d+)\s+(?<level>error|warning)\s+(?<message>.+?)(?:\s{2,}(?<rule>[\w@/-]+))?$/;

function read(lines: readonly string[]): Sighting[] {
  const summary = lines.flatMap((line) =>
    /^\s+(\d+) errors? and (\d+) warnings? potentially fixable/.exec(line) ?? []
  );
  return entriesAt(lines, FILE, /^$/).flatMap(({ at, groups: { path }, body }) =>
    entriesAt(body, PROBLEM).map((entry) => {
      const sighting = sightingOf({ at: at + 1 + entry.at, groups: { ...entry.groups, path } });
      return {
        ...sighting,
        fixable: Number(summary[sighting.isWarning ? 2 : 1]) > 0,
        blocks: sighting.message.startsWith("Parsing error"),
        missingName: /^'(\w+)' is not defined/.exec(sighting.message)?.[1],
      };
    })
  );
}

export const eslint: Runner = {
  checker: /\beslint\b/,
  linter: {
    name: "eslint",
    read,
    strict: /--max-warnings[= ]0\b/,
    fixer: (words, unsafe) => unsafe ? undefined : withFlags(words, "eslint", [], ["--fix"]),
    sources: SCRIPT_SOURCES,
    silences: /\/[/*]\s*(?:eslint\b|globals? |exported )/,
    settings: /^(?:eslint\.config\.|\.eslintrc|\.eslintignore)/,
  },
};
