import { stripAnsi } from "../../core/text.ts";
import { plainLines } from "../output/steady.ts";
import { RUNNERS, testSummaries } from "../runners/registry.ts";
import { entriesAt, type Linter, type Sighting, sightingOf, type ToolFinding } from "./finding.ts";
import { extentIn } from "./frames.ts";
import { sarifFindings } from "./sarif.ts";

export const LINTERS: readonly Linter[] = RUNNERS.flatMap(({ linter }) => linter ?? []);

const PLAIN =
  /^(?<path>(?:[A-Za-z]:)?[^\s:"'][^:"]*):(?<line>\d+)(?::(?<column>\d+))?:\s+(?:(?<level>error|warning|note|info)\s*: )?(?<message>\S.*)$/i;
/** A rule's name as most tools give it: a code before the message, or a word in brackets after it. */
const RULE = /^\[?(?<first>[A-Z]+\d{2,})\]?:? | [[(](?<last>[\w@/.-]+)[\])]$/;

/** `path:line[:column]: message`, from any tool. */
function plainSightings(lines: readonly string[]): Sighting[] {
  return entriesAt(lines, PLAIN, /^$/).map((entry) => {
    const sighting = sightingOf(entry);
    const { first, last } = RULE.exec(sighting.message)?.groups ?? {};
    return {
      ...sighting,
      ...extentIn(entry.body),
      rule: first ?? last ?? "",
      message: sighting.message.replace(RULE, ""),
      isWarning: /^(?:warning|note|info)$/i.test(entry.groups.level ?? ""),
    };
  });
}

/** The findings in a command's output, each once. A script may start several tools, so each reads all of it. */
export function readFindings(output: string, root: string): ToolFinding[] {
  const reported = sarifFindings(stripAnsi(output), root);
  if (reported.length > 0) return reported;
  const lines = plainLines(output, root);
  const byLine = new Map<number, ToolFinding>();
  const note = (tool: string, { at, ...sighting }: Sighting): void => {
    if (!byLine.has(at)) byLine.set(at, { ...sighting, tool });
  };
  for (const { name, read, capped, advice } of LINTERS) {
    const isCapped = lines.some((line) => capped?.test(line));
    for (const sighting of read(lines)) {
      note(name, { ...sighting, advice: advice?.[sighting.rule], ...isCapped && { blocks: true } });
    }
  }
  // Tests print places too, in their failures and tracebacks.
  if (byLine.size === 0 && testSummaries(lines.join("\n")).length === 0) {
    for (const sighting of plainSightings(lines)) note("", sighting);
  }
  // A compiler repeats itself for each target that it builds.
  const key = ({ path, line, column, rule, message }: ToolFinding): string =>
    [path, line, column, rule, message].join("\n");
  const inOrder = [...byLine].sort(([a], [b]) => a - b);
  return [...new Map(inOrder.map(([, finding]) => [key(finding), finding])).values()];
}
