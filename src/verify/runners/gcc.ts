import { captured, entriesAt, type Sighting, sightingOf } from "../findings/finding.ts";
import { extentIn } from "../findings/frames.ts";
import type { Runner } from "./runner.ts";

const ENDING = String.raw`\.(?:[ch](?:pp|xx|c|h)?|mm?|cu)`;
const HEAD = new RegExp(
  String.raw`^(?<path>\S.*?${ENDING}):(?<line>\d+):(?<column>\d+): (?:fatal )?(?<level>error|warning): ` +
    String.raw`(?<message>.+?)(?: \[(?:-Werror[=,])?(?:-W)?(?<rule>[\w+=.-]+)\])?$`,
);

function read(lines: readonly string[]): Sighting[] {
  return entriesAt(lines, HEAD).map((entry) => {
    const sighting = sightingOf(entry);
    const header = /<[\w/.]+>/.exec(captured(entry.body, /: note: (.*\binclude .*)/) ?? "")?.[0];
    return {
      ...sighting,
      ...extentIn(entry.body.slice(0, 2)),
      hint: captured(entry.body, /^\S.*: note: (?!each undeclared)(.*)/),
      blocks: !sighting.isWarning,
      isAboutTypes: true,
      suggestedImport: header && `#include ${header}`,
    };
  });
}

/** And Clang, which prints the same. */
export const gcc: Runner = {
  linter: {
    name: "gcc",
    read,
    sources: new RegExp(`${ENDING}$`),
    silences:
      /#\s*pragma\s+\w+\s+(?:diagnostic|system_header)|\b_Pragma\(|#\s*if\s+0\b|\(\s*\w[\w ]*\*+\s*\)\s*[\w&(]/,
  },
};
