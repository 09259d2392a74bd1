import { entriesAt, sightingOf } from "../findings/finding.ts";
import { PYTHON_SOURCES } from "../findings/silences.ts";
import type { Runner } from "./runner.ts";

const HEAD = /^(?<path>\S.*?\.pyi?):(?<line>\d+):(?<column>\d+): (?<rule>[A-Z]+\d+) (?<message>.+)$/;

export const flake8: Runner = {
  checker: /\bflake8\b/,
  linter: {
    name: "flake8",
    read: (lines) =>
      entriesAt(lines, HEAD).map(sightingOf).map((sighting) => ({
        ...sighting,
        blocks: sighting.rule === "E999",
        missingName: /^undefined name '(\w+)'/.exec(sighting.message)?.[1],
      })),
    sources: PYTHON_SOURCES,
    silences: /#.*\bnoqa\b/i,
    settings: /^(?:\.flake8|setup\.cfg|tox\.ini)$/,
  },
};
