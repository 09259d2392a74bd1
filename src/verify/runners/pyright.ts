import { entriesAt, type Sighting, sightingOf } from "../findings/finding.ts";
import { PYTHON_SOURCES } from "../findings/silences.ts";
import type { Runner } from "./runner.ts";

const HEAD =
  /^ {2}(?<path>\S.*?\.pyi?):(?<line>\d+):(?<column>\d+) - (?<level>error|warning): (?<message>.+)$/;
const RULE = / \((report\w+)\)$/;

function read(lines: readonly string[]): Sighting[] {
  return entriesAt(lines, HEAD, /^ {0,2}\S|^$/).map((entry) => {
    const text = [entry.groups.message, ...entry.body.map((line) => line.trim())].join("\n");
    const [message = "", ...reasons] = text.replace(RULE, "").split("\n");
    return {
      ...sightingOf(entry),
      rule: RULE.exec(text)?.[1] ?? "",
      message,
      hint: reasons.join("\n") || undefined,
      isAboutTypes: true,
      missingName: /^"(\w+)" is not defined/.exec(message)?.[1],
    };
  });
}

export const pyright: Runner = {
  checker: /\b(?:based)?pyright\b/,
  linter: {
    name: "pyright",
    read,
    strict: /--warnings/,
    sources: PYTHON_SOURCES,
    silences: /#.*\bpyright: ?\w/,
    settings: /^pyrightconfig\.json$/,
  },
};
