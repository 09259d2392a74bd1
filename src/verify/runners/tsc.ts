import { entriesAt, type Sighting, sightingOf } from "../findings/finding.ts";
import { extentIn } from "../findings/frames.ts";
import { SCRIPT_ESCAPES, SCRIPT_SOURCES } from "../findings/silences.ts";
import { type Runner, sections } from "./runner.ts";

const HEAD =
  /^(?<path>\S.*?)[(:](?<line>\d+)[,:](?<column>\d+)(?:\):| -) (?<level>error) (?<rule>TS\d+): (?<message>.+)$/;

const ABSENT = [
  /^'(?<subject>.+)' is possibly '(?<value>undefined|null)'\.$/,
  /^Type '(?<value>undefined|null)' cannot be used as an index/,
  /^Argument of type '(?<type>.+) \| (?<value>undefined|null)' is not assignable to parameter of type '\k<type>'/,
];

/** What a message of the TypeScript compiler says, with the indented reasons that open its `body`. */
export function typeError(sighting: Sighting, body: readonly string[]): Sighting {
  const end = body.findIndex((line, index) =>
    !/^ {2,}\S/.test(line) || /^\s*[~^]+$/.test(body[index + 1] ?? "")
  );
  const { value, subject } = ABSENT.map((form) => form.exec(sighting.message)).find(Boolean)?.groups ?? {};
  return {
    ...sighting,
    ...extentIn(body),
    hint: body.slice(0, end < 0 ? undefined : end).map((line) => line.trim()).join("\n") || undefined,
    // The parser's errors, after which types are not checked.
    blocks: /^TS1(?:0\d\d|1[0-8]\d|43\d)$/.test(sighting.rule),
    isAboutTypes: true,
    absence: value ? { value, subject } : undefined,
    missingName: /^Cannot find (?:name|namespace) '(\w+)'/.exec(sighting.message)?.[1],
  };
}

export const tsc: Runner = {
  command: /\btsc\b/,
  failures: (lines) =>
    sections(lines, /^(?:\S.*?[:-] )?error TS\d+: /, /^Found \d+ errors?|^npm |^ ?ELIFECYCLE/),
  checker: /\btsc\b/,
  configuration: /^tsconfig.*\.json$/,
  linter: {
    name: "tsc",
    read: (lines) => entriesAt(lines, HEAD).map((entry) => typeError(sightingOf(entry), entry.body)),
    sources: SCRIPT_SOURCES,
    silences: SCRIPT_ESCAPES,
    settings: /^[jt]sconfig.*\.json$/,
  },
};
