import { parse as parseJsonc } from "jsonc-parser";
import { countOf, FIX, type Runner, sections, tallyOfSummaries } from "./runner.ts";

export const deno: Runner = {
  command: /\bdeno test\b/,
  tally(output) {
    const tally = tallyOfSummaries(output, /^(?:ok|FAILED) \| \d+ passed.*$|^error: No test modules found/gm);
    return tally && { ...tally, failed: tally.failed - countOf(output, /^Uncaught error from .* FAILED$/gm) };
  },
  cutShort: (output) => /^note \S+ called `Deno\.exit\(0\)`/m.test(output),
  failures: (lines) => [
    ...sections(lines, /^TS\d+ \[ERROR\]/, /^error: Type checking failed|^Found \d+ errors/),
    ...sections(lines, /^ ERRORS$/, /^ FAILURES$/)
      .flatMap((errors) =>
        sections(errors, /^\S.* => \S+:\d+:\d+$|^\S+ \(uncaught error\)$/, /^This error was not/)
      ),
  ],
  checker: /\bdeno (?:check|lint|fmt)\b/,
  async script([program, task, name = "", ...args], read) {
    if (program !== "deno" || task !== "task") return undefined;
    const line = parseJsonc(await read("deno.json") || await read("deno.jsonc"))?.tasks?.[name];
    return typeof line === "string" ? [line, ...args].join(" ") : undefined;
  },
  foundNothing: /^(?:error: )?No test modules found/m,
  neverLoaded: /Type checking failed/,
  cannotStart: [
    { pattern: /^error: (?:Import|Module not found) ['"](.+?)['"]/, fix: FIX.path },
    { pattern: /^Task not found: /, fix: FIX.script, curedBy: /^(?:package\.json|deno\.jsonc?)$/ },
  ],
  downloading: /^Download https?:/m,
  filterFlag: / --filter$/,
  configuration: /^deno\.jsonc?$/,
  libraryFrame: /\bext:|https:\/\/(?:jsr\.io|deno\.land)/,
  noise: /^Stack backtrace:$|^\s+\d+: <unknown>$/,
};
