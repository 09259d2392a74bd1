import { entriesAt, sightingOf } from "../findings/finding.ts";
import { PYTHON_SOURCES } from "../findings/silences.ts";
import type { Runner } from "./runner.ts";

const HEAD =
  /^(?<path>\S.*?\.pyi?):(?<line>\d+):(?<column>\d+): (?<rule>[CRWEF]\d{4}): (?<message>.+?)(?: \([a-z\d-]+\))?$/;

export const pylint: Runner = {
  checker: /\bpylint\b/,
  linter: {
    name: "pylint",
    read: (lines) =>
      entriesAt(lines, HEAD).map(sightingOf).map((sighting) => ({
        ...sighting,
        // It counts from 0, which it also gives for a whole line.
        column: sighting.column && sighting.column + 1,
        blocks: sighting.rule === "E0001",
        isAboutTypes: sighting.rule.startsWith("E11"),
        missingName: /^Undefined variable '(\w+)'/.exec(sighting.message)?.[1],
      })),
    sources: PYTHON_SOURCES,
    silences: /#.*\bpylint: ?\w/,
    settings: /^\.?pylintrc(?:\.toml)?$/,
  },
};
