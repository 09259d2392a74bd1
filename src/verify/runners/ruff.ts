import { captured, entriesAt, type Sighting, sightingOf, withFlags } from "../findings/finding.ts";
import { arrowEntries, extentIn } from "../findings/frames.ts";
import { PYTHON_SOURCES } from "../findings/silences.ts";
import type { Runner } from "./runner.ts";

const SAYS = String
  .raw`(?<rule>[A-Z]+\d+|[a-z]+(?:-[a-z\d]+)+|SyntaxError)\]?:? (?<safe>\[\*\] )?(?<message>.+)$`;
const HEADING = new RegExp(String.raw`^(?:error\[)?${SAYS}`);
const CONCISE = new RegExp(String.raw`^(?<path>\S.*?\.pyi?):(?<line>\d+):(?<column>\d+): ${SAYS}`);
const SUMMARY = /^Found \d+ errors?(?: \(\d+ fixed.*)?\.$/;

function read(lines: readonly string[]): Sighting[] {
  // Without its summary, the concise form is flake8's.
  const concise = lines.some((line) => SUMMARY.test(line)) ? entriesAt(lines, CONCISE, /^$/) : [];
  const hasUnsafe = lines.some((line) => /fixes available|fixable with/.test(line) && /unsafe/.test(line));
  return [...arrowEntries(lines, HEADING, /\.(?:pyi?|toml)$/), ...concise].map((entry) => {
    const { body, groups: { rule, message, safe } } = entry;
    const hint = captured(body, /^(?:\s*= )?help: (.*)/);
    const hasFrame = body.some((line) => /^\s*\|$/.test(line));
    return {
      ...sightingOf(entry),
      ...extentIn(body),
      hint,
      fixable: !!safe || (hasUnsafe && (!hasFrame || !!hint)),
      blocks: /^(?:invalid-syntax|SyntaxError|E999)$/.test(rule!),
      missingName: /^Undefined name `(\w+)`/.exec(message!)?.[1],
    };
  });
}

export const ruff: Runner = {
  checker: /\bruff\b/,
  linter: {
    name: "ruff",
    read,
    advice: {
      RUF012: "Add the annotation `ClassVar`. For example, `a = [1]` becomes `a: ClassVar = [1]`.",
      UP031: "Use an f-string in place of the `%` operator.",
    },
    fixer: (words, unsafe) =>
      withFlags(words.filter((word) => word !== "--no-fix"), "ruff", ["check"], [
        "--fix",
        ...unsafe ? ["--unsafe-fixes"] : [],
      ]),
    sources: PYTHON_SOURCES,
    silences: /#.*\b(?:ruff|isort|fmt): ?\w/,
    settings: /^(?:\.?ruff|pyproject)\.toml$/,
  },
};
