import { parse as parseJsonc } from "jsonc-parser";
import { captured, entriesAt, type Sighting, sightingOf, withFlags } from "../findings/finding.ts";
import { arrowEntries, extentIn } from "../findings/frames.ts";
import { SCRIPT_SOURCES } from "../findings/silences.ts";
import { ASSERT_STYLE, type Authoring } from "./authoring.ts";
import {
  countOf,
  endingIn,
  firstText,
  FIX,
  passes,
  type Runner,
  sections,
  tallyOfSummaries,
} from "./runner.ts";
import { typeError } from "./tsc.ts";

const LINT = /^error(?:\[(?<rule>[\w/-]+)\])?: (?<message>.+)$/;
const TYPE_ERROR = /^(?:error: )?(?<rule>TS\d+) \[ERROR\]: (?<message>.+)$/;
const PLACE = /^\s+at (?:file:\/\/)?(?<path>.+):(?<line>\d+):(?<column>\d+)$/;

function findings(lines: readonly string[]): Sighting[] {
  const mayFix = lines.some((line) => /^Found \d+ problems? \(\d+ fixable/.test(line));
  const lints = arrowEntries(lines, LINT, SCRIPT_SOURCES).map((entry) => ({
    ...sightingOf(entry),
    ...extentIn(entry.body),
    hint: captured(entry.body, /^\s*= hint: (.*)/),
    fixable: mayFix,
    blocks: !entry.groups.rule,
  }));
  const errors = entriesAt(lines, TYPE_ERROR, /^$/).flatMap(({ at, groups, body }) => {
    const place = body.map((line) => PLACE.exec(line)?.groups).find(Boolean);
    const path = place && decodeURIComponent(place.path!.replace(/%(?![\da-f]{2})/gi, "%25"));
    return place ? typeError(sightingOf({ at, groups: { ...groups, ...place, path } }), body) : [];
  });
  return [...lints, ...errors];
}

const reports = (lines: readonly string[]): string[][] =>
  sections(lines, /^ ERRORS$/, /^ FAILURES$/).flatMap((errors) =>
    sections(errors, /^\S.* => \S+:\d+:\d+$|^\S+ \(uncaught error\)$/, /^This error was not/)
  );

const authoring: Authoring = {
  ...ASSERT_STYLE,
  async infer({ read, neighbour }) {
    const configuration = await read("deno.json") ?? await read("deno.jsonc");
    if (parseJsonc(configuration ?? "")?.tasks?.test) return "deno task test";
    return configuration !== undefined || neighbour?.text.includes("Deno.test") ? "deno test" : undefined;
  },
  place: ({ dir, name, ext }) => `${dir}/${name}_test${ext}`,
  imports: ['import assert from "node:assert/strict";'],
  opener: "Deno.test",
};

export const deno: Runner = {
  command: /\bdeno test\b/,
  only(command, names, quote) {
    const filter = `/${endingIn(names.map((name) => name.split(" ... ")[0]!))}/`;
    return command.replace(/\bdeno test\b/, (call) => `${call} ${quote("--filter", filter)}`);
  },
  tally(output) {
    const tally = tallyOfSummaries(output, /^(?:ok|FAILED) \| \d+ passed.*$|^error: No test modules found/gm);
    return tally && { ...tally, failed: tally.failed - countOf(output, /^Uncaught error from .* FAILED$/gm) };
  },
  cutShort: (output) => /^note \S+ called `Deno\.exit\(0\)`/m.test(output),
  outcomes: (lines) => [
    ...reports(lines).map(([title, ...body]) => ({
      name: title!.replace(/ => \S+$| \(uncaught error\)$/, ""),
      error: firstText(body),
    })),
    ...passes(lines, /^(\S.*) \.\.\. ok \(\S+\)$/),
  ],
  failures: (lines) => [
    ...sections(lines, /^TS\d+ \[ERROR\]/, /^error: Type checking failed|^Found \d+ errors/),
    ...reports(lines),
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
  linter: {
    name: "deno",
    read: findings,
    fixer: (words, unsafe) => unsafe ? undefined : withFlags(words, "deno", ["lint"], ["--fix"]),
    sources: SCRIPT_SOURCES,
    silences: /\bdeno-lint-ignore/,
    settings: /^deno\.jsonc?$/,
  },
  savedTime: / --fail-fast\b/,
  beforeArguments: (command) => /^deno task /.test(command) ? "" : undefined,
  authoring,
};
