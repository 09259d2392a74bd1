import type { Authoring } from "./authoring.ts";
import {
  byTitle,
  captures,
  countOf,
  FIX,
  framesIn,
  passes,
  type Runner,
  sections,
  tallyOfSummaries,
  withoutNoise,
} from "./runner.ts";

const SUMMARY = /^test result: \w+\. \d+ passed.*$/gm;
const NOISE = /^\s*\|$|^stack backtrace:|^note: (?:run with|Some details)|^\s+\d+: \S|^\s+at \S+:\d+:\d+$/;

const reports = (lines: readonly string[]): string[][] =>
  sections(lines, /^---- .* stdout ----$/, /^failures:$/);

const authoring: Authoring = {
  fences: ["rust"],
  infer: async ({ read }) => await read("Cargo.toml") ? "cargo test" : undefined,
  select(files, command) {
    if (/ --(?: |$|lib|bin|test|doc|all-targets)/.test(command)) return undefined;
    const targets = files.map((path) => /^tests\/([\w-]+)\.rs$/.exec(path)?.[1]);
    // That leaves out the examples in documentation, which are slow to build.
    return `--no-fail-fast ${
      targets.every(Boolean) ? targets.map((name) => `--test ${name}`).join(" ") : "--tests"
    }`;
  },
  place: ({ dir, name }) => `${dir}/${name}.rs`,
  isPlaceFixed: true,
  imports: [],
  equal: (actual, expected) =>
    /^(?:true|false)$/.test(expected)
      ? `assert!(${expected === "true" ? "" : "!"}${actual});`
      : `assert_eq!(${actual}, ${expected});`,
  close: (actual, expected) => `assert!((${actual} - ${expected}).abs() < 1e-9);`,
};

export const cargo: Runner = {
  command: /\bcargo (?:\+\S+ )?test\b/,
  only: (command, names, quote) => `${command}${/ --(?: |$)/.test(command) ? "" : " --"} ${quote(...names)}`,
  frames: (failure) => framesIn(failure, /panicked at (\S+\.rs):(\d+):/),
  tally: (output) => tallyOfSummaries(output, SUMMARY),
  cutShort: (output) => countOf(output, /^running \d+ tests?$/gm) > countOf(output, SUMMARY),
  outcomes(lines) {
    const logs = new Map(reports(lines).map(([title, ...log]) => [title!.slice(5, -12), log]));
    const listed = sections(lines, /^failures:$/, /^(?! {4}\S)/).flat();
    return [
      ...captures(listed, /^ {4}(.*)/).map((name) => {
        const log = logs.get(name) ?? [];
        const message = log[log.findIndex((line) => /^thread .* panicked/.test(line)) + 1] ?? "";
        return { name, error: [message, ...captures(log, /^ +((?:left|right): .*)/)].join(" ") };
      }),
      ...passes(lines, /^test (.*?)(?: - should panic)? \.\.\. ok$/),
    ];
  },
  failures: (lines) =>
    [
      ...sections(lines, /^error(?:\[E\d+\])?: /, /^$/)
        .filter((error) => error.some((line) => /^\s*--> .*\.rs:/.test(line))),
      ...reports(lines).sort(byTitle),
    ].map((failure) =>
      withoutNoise(failure, NOISE).map((line) =>
        line.replace(/^thread '.*' (?:\(\d+\) )?panicked/, "panicked")
      )
    ),
  checker: /\bcargo (?:check|clippy|fmt|build)\b/,
  cannotStart: [
    {
      pattern: /^error: (?:rustup could not choose|toolchain '.*' is not installed)/,
      fix: FIX.toolchain,
      curedBy: /^rust-toolchain/,
    },
    { pattern: /^error: (?:no such command|no test target named):? `(.+?)`/, fix: "Correct the name." },
    { pattern: /^error: could not find `Cargo\.toml`/, fix: FIX.cwd, curedBy: /^Cargo\.toml$/ },
  ],
  neverLoaded: /could not compile/,
  downloading: /^error: (?:failed to (?:download|get|load source)|no matching package|could not download)/m,
  matchesPaths: /cargo/,
  spellings: (word, previous) => previous === "--test" ? [`tests/${word}.rs`] : undefined,
  configuration: /^Cargo\.toml$/,
  skip: /#\[ignore/,
  libraryFrame: /\/rustc\//,
  stoppedEarly: /^error: test failed, to rerun(?![^]*^error: \d+ targets? failed)/m,
  pastFailures: (command) =>
    command.includes("--no-fail-fast")
      ? command
      : command.replace(/^cargo (?:\+\S+ )?test(?= |$)/, "$& --no-fail-fast"),
  savedTime: /^error: test failed, to rerun|(?<!Compiling [^]*)Finished `?test`? /m,
  authoring,
};
