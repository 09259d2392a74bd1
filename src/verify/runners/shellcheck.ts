import { entriesAt, type Sighting, sightingOf, withFlags } from "../findings/finding.ts";
import type { Runner } from "./runner.ts";

const PLACE = /^In (?<path>.+) line (?<line>\d+):$/;
const REMARK = /^(?<before>\s*)(?<marks>\^-*\^?) (?<rule>SC\d+)(?: \(\w+\))?: (?<message>.+)$/;
const ONE_LINE =
  /^(?<path>\S.*?):(?<line>\d+):(?<column>\d+): (?:error|warning|note): (?<message>.+) \[(?<rule>SC\d+)\]$/;

/** Any of its remarks fails the command, whatever the level. */
function read(lines: readonly string[]): Sighting[] {
  const remarks = entriesAt(lines, PLACE, /^For more information:$/).flatMap(({ at, groups, body }) => {
    const meant = body.indexOf("Did you mean:");
    return entriesAt(body, REMARK).map((entry): Sighting => {
      const { before, marks } = entry.groups;
      // Its columns take a tab as eight.
      const isExact = marks!.length > 1 && marks!.endsWith("^") && !body[0]!.includes("\t");
      return {
        ...sightingOf({ at: at + 1 + entry.at, groups: { ...entry.groups, ...groups } }),
        column: before!.length + 1,
        marked: isExact ? body[0]!.slice(before!.length, before!.length + marks!.length) : undefined,
        hint: meant < 0 ? undefined : `Did you mean: ${body[meant + 1]?.trim()}`,
        fixable: meant >= 0,
      };
    });
  });
  return [...remarks, ...entriesAt(lines, ONE_LINE).map(sightingOf)]
    .map((sighting) => ({ ...sighting, blocks: /^SC107[23]$/.test(sighting.rule) }));
}

export const shellcheck: Runner = {
  checker: /\bshellcheck\b/,
  linter: {
    name: "shellcheck",
    read,
    // Its fixes are the changes that it asks for: quoting a word is meant to alter what happens.
    fixer: (words, unsafe) => unsafe ? undefined : withFlags(words, "shellcheck", [], ["--format=diff"]),
    printsPatch: true,
    sources: /./,
    silences: /#\s*shellcheck\s+(?:disable|source=\/dev\/null)/,
    settings: /^\.?shellcheckrc$/,
  },
};
