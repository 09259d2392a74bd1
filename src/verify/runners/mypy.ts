import { captured, entriesAt, type Sighting, sightingOf } from "../findings/finding.ts";
import { extentIn } from "../findings/frames.ts";
import { PYTHON_ESCAPES, PYTHON_SOURCES } from "../findings/silences.ts";
import type { Runner } from "./runner.ts";

const HEAD = /^(?<path>\S.*?\.pyi?):(?<line>\d+)(?::(?<column>\d+))?(?::\d+:\d+)?: error:(?<message>.*)$/;
const NOTE = /^\S.*?\.pyi?(?::\d+)*: note: (?!See http|Error code)(.*)/;
const CODE = / +\[([a-z-]+)\]$/;

function read(lines: readonly string[]): Sighting[] {
  return entriesAt(lines, HEAD, /^Found \d+ errors? in/).map((entry) => {
    const { body, groups: { message } } = entry;
    // `--pretty` wraps a message, up to its code.
    const wrapped = CODE.test(message!) ? 0 : body.findIndex((line) => CODE.test(` ${line}`)) + 1;
    const text = [message, ...body.slice(0, wrapped)].join(" ").trim();
    const rule = CODE.exec(text)?.[1] ?? "";
    return {
      ...sightingOf(entry),
      ...extentIn(body),
      rule,
      message: text.replace(CODE, ""),
      hint: captured(body, NOTE),
      blocks: rule === "syntax",
      isAboutTypes: true,
      missingName: /^Name "(\w+)" is not defined/.exec(text)?.[1],
      suggestedImport: captured(body, /\(Suggestion: "(from \S+ import \w+)"\)/),
    };
  });
}

export const mypy: Runner = {
  checker: /\bmypy\b/,
  configuration: /^\.?mypy\.ini$/,
  linter: {
    name: "mypy",
    read,
    sources: PYTHON_SOURCES,
    silences: new RegExp(`# ?mypy: ?\\w|${PYTHON_ESCAPES.source}`),
    settings: /^\.?mypy\.ini$/,
  },
};
