import { stripAnsi } from "../../core/text.ts";
import { anyRunner, RUNNERS } from "../runners/registry.ts";

const MAX_LINE_CHARS = 2000;
const LINE_PREFIX = new RegExp(RUNNERS.flatMap(({ linePrefix }) => linePrefix?.source ?? []).join("|"));

/** Output as lines of plain text, with the repository's files spelled from its root. */
export function plainLines(output: string, root: string): string[] {
  const slashed = root.replaceAll("\\", "/");
  const prefixes = [
    `file://${encodeURI(slashed)}/`,
    `file:///${encodeURI(slashed)}/`,
    `${slashed}/`,
    `${root}\\`,
  ];
  const text = prefixes.reduce((rest, prefix) => rest.replaceAll(prefix, ""), stripAnsi(output));
  return text.split(/\r*\n/).map((line) =>
    line.slice(line.lastIndexOf("\r") + 1).slice(0, MAX_LINE_CHARS).replace(LINE_PREFIX, "").trimEnd()
  );
}

const FRAME = /^\s*(?:at |❯ |\t)|:\d+:\d+\)?$|^\S+:\d+:(?: \w+)?$/;
const RULE = /^[\s^~|]*$|^\s*[-=_*⎯─.]{5,}$/;

/** Only what looks generated is replaced: a test may well be about "/tmp/a" or "45s". */
const VARYING: [RegExp, string][] = [
  [
    /(?:\/private)?\/var\/folders\/[\w+-]+\/[\w+-]+\/T\b|[A-Z]:\\+Users\\+[^\\]+\\+AppData\\+Local\\+Temp/g,
    "/tmp",
  ],
  ...RUNNERS.flatMap((runner) => runner.varying ?? []),
  [
    /\/tmp[\\/]+(?:\.?tmp\.?\w{6,}|[\w.-]*(?:\d{5,}|[\da-f]{8,})[\w-]*|[\w.-]+-(?![a-z]{6})[A-Za-z\d]{6}\b)/g,
    "<tmp>",
  ],
  [/ at 0x[\da-fA-F]{6,}/g, ""],
  [/^(\s*(?:[✔✓✖✕×]|not ok|FAIL|--- FAIL|\d+ (?:passing|failing)).*?)\s+\(?[\d.]+ ?[mµ]?s\)?$/, "$1"],
  [/((?:tests?|passed|failed|skipped|errors?|[Ff]inished|[Cc]ompleted)) in [\d.]+ ?(?:m?s|seconds)\b/, "$1"],
  [/\b\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d\S* (?=[A-Z[]|\w+ \w)/g, ""],
];

/** Drops blank lines, rules and the stack frames of libraries, and what differs between two runs of one failure. */
export function steady(lines: readonly string[]): string[] {
  const kept: string[] = [];
  let libraryIndent: number | undefined;
  for (const line of lines) {
    const indent = line.search(/\S|$/);
    const quotes = anyRunner("quotingFrame", line);
    if (libraryIndent !== undefined && indent > libraryIndent && !quotes) continue;
    const foreign = (quotes || FRAME.test(line)) && anyRunner("libraryFrame", line);
    libraryIndent = foreign && quotes ? indent : undefined;
    if (foreign || RULE.test(line) || anyRunner("noise", line)) continue;
    kept.push(VARYING.reduce((text, [pattern, fixed]) => text.replace(pattern, fixed), line));
  }
  return kept;
}
