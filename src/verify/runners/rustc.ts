import { captured, type Sighting, sightingOf, withFlags } from "../findings/finding.ts";
import { arrowEntries, extentIn } from "../findings/frames.ts";
import type { Runner } from "./runner.ts";

const HEADING = /^(?<level>error|warning)(?:\[(?<rule>E\d+)\])?: (?<message>.+)$/;
const LINT = /clippy\/\S*#(\w+)|`#\[(?:warn|deny|allow)\(([\w:]+)\)\]`/;
/** A label under the code, a remark, or a line of a suggestion. */
const ADVICE =
  /^(?:[\s|_]*[\^-]+ |\s*= (?:help|note): |(?:help|note): |\s*\d+ [+~] +)(?!for further|`[-#]|to override)(.+)/;

function read(lines: readonly string[]): Sighting[] {
  return arrowEntries(lines, HEADING, /\.rs$/).map((entry) => {
    const sighting = sightingOf(entry);
    const [, clippy, lint] = LINT.exec(entry.body.join("\n")) ?? [];
    const imports = captured(entry.body, /^\s*\d+ \+ +(use \S+;)$/);
    return {
      ...sighting,
      ...extentIn(entry.body),
      // The compiler names a lint only where it first reports it.
      rule: sighting.rule || (clippy ?? ""),
      hint: captured(entry.body, ADVICE),
      fixable: !sighting.rule && entry.body.some((line) => /\bhelp: (?!for further|to override)/.test(line)),
      // A crate that fails keeps those that use it from being checked.
      blocks: !sighting.isWarning && !clippy && !lint,
      isAboutTypes: !!sighting.rule,
      suggestedImport: imports?.includes("\n") ? undefined : imports,
    };
  });
}

const ANYWHERE = ["--allow-dirty", "--allow-staged", "--allow-no-vcs"];

/** And Clippy, which prints the same. */
export const rustc: Runner = {
  linter: {
    name: "cargo",
    read,
    fixer(words, unsafe) {
      const asFix = words.map((word) => /^(?:check|build)$/.test(word) ? "fix" : word);
      return unsafe ? undefined : withFlags(words, "cargo", ["clippy"], ["--fix", ...ANYWHERE]) ??
        withFlags(asFix, "cargo", ["fix"], ANYWHERE);
    },
    sources: /\.rs$/,
    silences: /#!?\[.*\b(?:allow|expect)\(|\btransmute\b|\bunsafe\s*\{|\b(?:todo|unimplemented)!/,
  },
};
