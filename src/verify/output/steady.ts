import { stripAnsi } from "../../core/text.ts";

const MAX_LINE_CHARS = 2000;
/** What pnpm and Turborepo put before each line of a package's output, and pytest before those of a crash. */
const LINE_PREFIX = /^[\w@./-]+[ :]test(?::[\w-]+)?:(?: |$)|^INTERNALERROR> /;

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

const LIBRARY =
  /site-packages|dist-packages|[\\/]lib[\\/]python\d|\\Lib\\|<frozen |node_modules|\bnode:[\w/]+:\d|\bext:|https:\/\/(?:jsr\.io|deno\.land)|\/src\/(?:testing|runtime|reflect)\/|_testmain\.go|\(<anonymous>\)|\/rustc\//;
const PYTHON_FRAME = /^\s*File ".*", line \d+|^\S+:\d+: in \S+$/;
const FRAME = /^\s*(?:at |❯ |\t)|:\d+:\d+\)?$|^\S+:\d+:(?: \w+)?$/;
const NOISE = new RegExp(
  [
    /^[\s^~|]*$/,
    /^\s*[-=_*⎯─.]{5,}$/,
    /^Traceback \(most recent call last\):$|^Node\.js v\d|^Stack backtrace:$|^\s+\d+: <unknown>$/,
    /^npm (?:error|ERR!) (?:A complete log|Log files)|^npm notice|^\s*(?:Time:|Duration|Start at|Finished in|Done in) +\d/,
    /^Randomized with seed|^Run options: --seed/,
  ].map((pattern) => pattern.source).join("|"),
);

/** Only what looks generated is replaced: a test may well be about "/tmp/a" or "45s". */
const VARYING: [RegExp, string][] = [
  [
    /(?:\/private)?\/var\/folders\/[\w+-]+\/[\w+-]+\/T\b|[A-Z]:\\+Users\\+[^\\]+\\+AppData\\+Local\\+Temp/g,
    "/tmp",
  ],
  [/\/tmp[\\/]+pytest-of-[^\\/]+[\\/]+pytest-\d+/g, "<tmp>"],
  [
    /\/tmp[\\/]+(?:\.?tmp\.?\w{6,}|[\w.-]*(?:\d{5,}|[\da-f]{8,})[\w-]*|[\w.-]+-(?![a-z]{6})[A-Za-z\d]{6}\b)/g,
    "<tmp>",
  ],
  [/ at 0x[\da-fA-F]{6,}/g, ""],
  [/^(\s*(?:[✔✓✖✕×]|not ok|FAIL|--- FAIL|\d+ (?:passing|failing)).*?)\s+\(?[\d.]+ ?[mµ]?s\)?$/, "$1"],
  [/((?:tests?|passed|failed|skipped|errors?|[Ff]inished|[Cc]ompleted)) in [\d.]+ ?(?:m?s|seconds)\b/, "$1"],
  [/\b\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d\S* (?=[A-Z[]|\w+ \w)/g, ""],
  [/^\(node:\d+\)/, "(node)"],
];

/** Drops blank lines, rules and the stack frames of libraries, and what differs between two runs of one failure. */
export function steady(lines: readonly string[]): string[] {
  const kept: string[] = [];
  let libraryIndent: number | undefined;
  for (const line of lines) {
    const indent = line.search(/\S|$/);
    if (libraryIndent !== undefined && indent > libraryIndent && !PYTHON_FRAME.test(line)) continue;
    const isPython = PYTHON_FRAME.test(line);
    const foreign = (isPython || FRAME.test(line)) && LIBRARY.test(line);
    libraryIndent = foreign && isPython ? indent : undefined;
    if (foreign || NOISE.test(line)) continue;
    kept.push(VARYING.reduce((text, [pattern, fixed]) => text.replace(pattern, fixed), line));
  }
  return kept;
}
