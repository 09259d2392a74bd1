import { captured, entriesAt, type Sighting, sightingOf, withFlags } from "../findings/finding.ts";
import type { Authoring } from "./authoring.ts";
import {
  captures,
  countOf,
  endingIn,
  firstText,
  FIX,
  framesIn,
  passes,
  type Runner,
  sections,
  type TestOutcome,
  withoutNoise,
} from "./runner.ts";

const PACKAGE_RESULT = /^(?:ok {2}|FAIL|\? {3})\t/m;
const BOUNDARY = /^(?:ok {2}|FAIL|\? {3})\t|^(?:PASS|FAIL)$|^exit status /;

/** Without `-v`, Go prints "ok" alike for tests that passed, were skipped, or were ended by `os.Exit(0)`. */
export function verboseGo(command: string): string {
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, "''");
  if (/[|>`]|\$\(|\s-(?:v|json|list)\b/.test(unquoted)) return command;
  const call = /'[^']*'|"[^"]*"|((?:^|&&|;)\s*(?:\w+=\S*\s+)*go test)(?=\s|$)(?!\s+-C)/g;
  return command.replace(call, (text, unquotedCall) => unquotedCall ? `${text} -v` : text);
}

/** A test's log follows its result line, or with `-v` comes before it. */
function failedTests(lines: readonly string[]): string[][] {
  const logs = new Map<string, string[]>();
  const failures: string[][] = [];
  let current: string[] | undefined;
  for (const line of lines) {
    const [, mark, name] = /^\s*(?:===|---) ([A-Z]+):? +(\S+)/.exec(line) ?? [];
    if (name === undefined) {
      if (BOUNDARY.test(line)) current = undefined;
      if (/^(?:panic|fatal error): /.test(line)) failures.push(current = []);
      current?.push(line);
      continue;
    }
    if (mark === "RUN" || !logs.has(name)) logs.set(name, []);
    current = logs.get(name)!;
    if (mark === "FAIL") failures.push(current = [`--- FAIL: ${name}`, ...current]);
  }
  return failures;
}

/** A package that fails with no test to blame did not build, or crashed, and stands for its tests. */
function goOutcomes(lines: readonly string[]): TestOutcome[] {
  let start = 0;
  return lines.flatMap((line, index) => {
    if (!PACKAGE_RESULT.test(line)) return [];
    const own = lines.slice(start, start = index);
    const [crash = ""] = captures(own, /^((?:panic|fatal error): .*)/);
    const failures = failedTests(own).filter(([title]) => title!.startsWith("--- FAIL: "))
      .map(([title, ...log]) => ({ name: title!.slice(10), error: firstText(log) || crash }));
    if (failures.length === 0 && line.startsWith("FAIL")) {
      failures.push({ name: line.split(/\s/)[1]!, error: crash });
    }
    return [...failures, ...passes(own, /^\s*--- PASS: (\S+)/)];
  });
}

/** A frame is a call and then its place; the place alone says enough. */
const CALL = /^(?:created by \S+.*|[\w./*()[\]{}-]+\(.*\)|goroutine \d+ .*|\[signal .*)$/;

/** How many packages are "ok" although their tests never printed the closing PASS that `-v` shows. */
export function packagesEndedEarly(command: string, output: string): number {
  const verbose = /^=== RUN /m.test(output) || /\bgo test\b[^|>]* -v\b[^|>]*$/.test(command);
  return verbose ? Math.max(0, countOf(output, /^ok {2}\t/gm) - countOf(output, /PASS$/gm)) : 0;
}

const FINDING =
  /^(?:vet: )?(?<path>\S+\.go):(?<line>\d+):(?<column>\d+): (?!too many errors)(?<message>.+?)(?: \((?<rule>[a-z]{5,}|[A-Z]+\d+)\))?$/;

function findings(lines: readonly string[]): Sighting[] {
  const isOfBuild = lines.some((line) => line.startsWith("# "));
  return entriesAt(lines, FINDING, /^(?!\t)/).map((entry) => ({
    ...sightingOf(entry),
    hint: captured(entry.body, /^\t+((?:have|want|other|\S+\.go:).*)/),
    blocks: isOfBuild,
    isAboutTypes: true,
    missingName: /^undefined: (\w+)$/.exec(entry.groups.message!)?.[1],
  }));
}

const authoring: Authoring = {
  fences: ["go"],
  infer: async ({ read }) => await read("go.mod") ? "go test ./..." : undefined,
  select: (files) =>
    [...new Set(files.map((path) => path.replace(/^(['"]?)(.*?)[^/'"]*(['"]?)$/, "$1./$2$3")))].join(" "),
  // A small map is walked in the order of its entries most of the time.
  repeat: "-count=40 -run Lex",
  place: ({ dir, name }) => `${dir}/${name}_test.go`,
  isPlaceFixed: true,
  imports: ["testing", "reflect", "errors", "math", "strings", "fmt", "time"].map((name) =>
    `import "${name}"`
  ),
  equal(actual, expected) {
    const differs = expected.includes("{") ? "!reflect.DeepEqual(got, want)" : "got != want";
    return `if got, want := ${actual}, ${expected}; ${differs} {\n\tt.Errorf("got %v, want %v", got, want)\n}`;
  },
  table: {
    sign: /\[\]struct ?\{/,
    write({ callee, columns, rows, resultType }) {
      if (!resultType || resultType.includes(",") || columns.some(({ type }) => !type)) return undefined;
      const fields = [...columns, { name: "want", type: resultType }];
      const width = Math.max(...fields.map(({ name }) => name.length));
      const inputs = columns.map(({ name }) => `tt.${name}`).join(", ");
      const differs = /^[a-z]\w*$/.test(resultType) ? "got != tt.want" : "!reflect.DeepEqual(got, tt.want)";
      const body = [
        "tests := []struct {",
        ...fields.map(({ name, type }) => `\t${name.padEnd(width)} ${type}`),
        "}{",
        ...rows.map(({ inputs, expected }) => `\t{${[...inputs, expected].join(", ")}},`),
        "}",
        "for _, tt := range tests {",
        `\tif got := ${callee}(${inputs}); ${differs} {`,
        `\t\tt.Errorf("${callee}(${
          columns.map(() => "%v").join(", ")
        }) = %v, want %v", ${inputs}, got, tt.want)`,
        "\t}",
        "}",
      ].join("\n");
      return { marks: [], parameters: [], body };
    },
  },
};

export const go: Runner = {
  command: /\bgo test\b/,
  only: (command, names, quote) =>
    `${command} ${quote("-run", `^${endingIn(names.map((name) => name.split("/")[0]!))}`)}`,
  frames: (failure) => framesIn(failure, /^\s*(\S+\.go):(\d+)/),
  tally(output) {
    if (!PACKAGE_RESULT.test(output)) return undefined;
    const verbose = /^=== RUN /m.test(output);
    return {
      passed: countOf(output, verbose ? /^--- PASS: /gm : /^ok {2}\t(?!.*\[no tests to run\])/gm),
      failed: countOf(output, /^--- FAIL: /gm),
      skipped: countOf(output, /^\s*--- SKIP: /gm),
    };
  },
  outcomes: goOutcomes,
  failures: (lines) => [
    ...sections(lines, /^(?:vet: )?\S+\.go:\d+:\d+: /, /^(?!\t)/),
    ...failedTests(lines).map((failure) =>
      withoutNoise(failure, CALL).map((line) => line.replace(/ \+0x\w+$/, ""))
    ),
  ],
  checker: /\b(?:gofmt|go (?:vet|build))\b/,
  prepare: verboseGo,
  unfinished: packagesEndedEarly,
  cannotStart: [{ pattern: /^stat (\S+): (?:directory not found|no such file)/, fix: FIX.path }, {
    pattern:
      /^go: (?:go\.mod file not found|cannot find main module)|^pattern .* does not contain main module/,
    fix: FIX.cwd,
    curedBy: /^go\.(?:mod|work)$/,
  }, {
    pattern: /missing go\.sum entry|^go: updates to go\.mod needed/,
    fix: "Run `go mod tidy`, which downloads the modules.",
    curedBy: /^go\.(?:mod|sum)$/,
  }],
  neverLoaded: /build failed\]/,
  downloading: /^go: (?:downloading|.*: module lookup disabled)/m,
  filterFlag: / -run$/,
  configuration: /^go\.(?:mod|work)$/,
  skip: /\b[tb]\.[sS]kip|\/\/go:build /,
  failedCheck: /^\{.*"Action":"fail"/m,
  libraryFrame: /\/src\/(?:testing|runtime|reflect)\/|_testmain\.go/,
  linter: {
    name: "go",
    read: findings,
    fixer: (words, unsafe) => unsafe ? undefined : withFlags(words, "go", ["vet"], ["-fix"]),
    sources: /\.go$/,
    silences:
      /\/\/\s*(?:lint:(?:file-)?ignore|go:build|\+build)|^\s*(?:var )?_ = \w+$|^\s*(?:import )?_ "|\bunsafe\./m,
  },
  stoppedEarly: /^panic: /m,
  savedTime: /\t\(cached\)|^panic: | -failfast\b/m,
  authoring,
};
