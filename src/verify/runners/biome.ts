import { captured, entriesAt, type Sighting, sightingOf, withFlags } from "../findings/finding.ts";
import { extentIn } from "../findings/frames.ts";
import type { Runner } from "./runner.ts";

const HEAD =
  /^(?<path>\S.*?\.\w+)(?::(?<line>\d+):(?<column>\d+))? (?<rule>[\w/]+) +(?<fixable>FIXABLE +)?[━-]{5,}$/;
const SIGNED = /^ {2}([×✖!⚠iℹ]) (.*)/;

function read(lines: readonly string[]): Sighting[] {
  return entriesAt(lines, HEAD, /^\S/).flatMap((entry) => {
    const { body, groups: { rule, fixable } } = entry;
    const first = body.findIndex((line) => SIGNED.test(line));
    const [, sign = "", message = ""] = SIGNED.exec(body[first] ?? "") ?? [];
    // Information never fails the command.
    if (/[iℹ]/.test(sign)) return [];
    return {
      ...sightingOf(entry),
      ...body.some((line) => /^ {2}> +\d+ │/.test(line)) &&
        extentIn(body.slice(0, body.indexOf("", first + 2))),
      rule: rule!.split("/").at(-1)!,
      message,
      hint: captured(body.slice(first + 1), /^ {2}[iℹ] (.*)/),
      isWarning: !/[×✖]/.test(sign),
      fixable: !!fixable || rule === "format",
      isLayout: rule === "format",
      blocks: rule === "parse",
      missingName: /^The (\w+) variable is undeclared/.exec(message)?.[1],
    };
  });
}

export const biome: Runner = {
  checker: /\bbiome\b/,
  prepare: (command) =>
    command.includes("--max-diagnostics")
      ? command
      : command.replace(/^(?:[\w./@-]+ )*[\w./@-]*\bbiome (?:check|lint|ci)\b/, "$& --max-diagnostics=none"),
  linter: {
    name: "biome",
    read,
    capped: /^Diagnostics not shown: /,
    strict: /--error-on-warnings/,
    advice: { noInnerDeclarations: "Write `let` in place of `var`." },
    fixer: (words, unsafe) =>
      withFlags(words.map((word) => word === "ci" ? "check" : word), "biome", ["check", "lint", "format"], [
        "--write",
        ...unsafe && !words.includes("format") ? ["--unsafe"] : [],
      ]),
    sources: /./,
    silences: /\bbiome-ignore/,
    settings: /^biome\.jsonc?$/,
  },
};
