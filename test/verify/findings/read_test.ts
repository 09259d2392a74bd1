import assert from "node:assert/strict";
import { readFindings } from "../../../src/verify/findings/read.ts";
import { captured } from "../support.ts";
import { SAMPLES } from "./samples.ts";

const output = (name: string) => Deno.readTextFileSync(new URL(`outputs/${name}.txt`, import.meta.url));
const read = (text: string) => readFindings(text, "/repo");
const places = (text: string) =>
  read(text).map(({ tool, path, line, column, rule }) =>
    `${tool} ${path}:${line}:${column ?? ""} ${rule}`.trim()
  );

const RUFF = ["1:8 F401", "6:16 F821", "8:9 B904", "12:5 SIM108"];
const TYPES = ["1:14 TS2322", "2:14 TS2322", "3:23 TS2304"];
const ESLINT = ["2:7 prefer-const", "2:16 eqeqeq", "3:3 no-debugger"];
const BIOME = ["2:3 useConst", "2:16 noDoubleEquals", "3:3 noDebugger"];
const GCC = ["3:9 implicit-function-declaration", "4:16"];
const SHELL = ["2:1 SC2164", "2:4 SC2086", "3:6 SC2046", "3:6 SC2005", "3:6 SC2006"];
const EXPECTED: Record<string, [string, string[]]> = {
  ruff: ["ruff pkg/a.py", RUFF],
  "ruff.concise": ["ruff pkg/a.py", RUFF],
  "ruff.colour": ["ruff pkg/a.py", RUFF],
  "ruff.sarif": ["pkg/a.py", RUFF],
  "ruff.syntax": ["ruff pkg/a.py", ["1:7 invalid-syntax", "1:8 invalid-syntax"]],
  flake8: ["flake8 pkg/a.py", ["1:1 F401", "6:16 F821"]],
  pylint: ["pylint pkg/a.py", ["6:16 E0602", "8:9 W0707", "1: W0611"]],
  mypy: ["mypy pkg/a.py", ["5: arg-type", "6: name-defined"]],
  "mypy.pretty": ["mypy pkg/a.py", ["5:12 arg-type", "6:7 name-defined"]],
  "mypy.syntax": ["mypy pkg/a.py", ["1: syntax", "1: syntax"]],
  pyright: ["pyright pkg/a.py", ["5:12 reportArgumentType", "6:7 reportUndefinedVariable"]],
  tsc: ["tsc src/a.ts", TYPES],
  "tsc.pretty": ["tsc src/a.ts", TYPES],
  eslint: ["eslint src/a.js", ESLINT],
  "eslint.npm": ["eslint src/a.js", ESLINT],
  "eslint.syntax": ["eslint src/a.js", ["1:17"]],
  biome: ["biome src/a.js", BIOME],
  "biome.check": ["biome src/a.js", [...BIOME, "1: format"]],
  "deno.lint": ["deno src/a.js", ["2:7 prefer-const", "3:3 no-debugger"]],
  "deno.check": ["deno src/a.ts", TYPES],
  "go.build": ["go calc/a.go", ["6:10", "7:9"]],
  "go.vet": ["go calc/a.go", ["4:2"]],
  "go.vet_broken": ["go calc/a.go", ["6:10"]],
  rustc: ["cargo src/lib.rs", ["5:19 E0425", "2:5 E0308"]],
  clippy: ["cargo src/lib.rs", ["2:5 needless_return", "2:12 len_zero", "6:5 needless_return"]],
  gcc: ["gcc a.c", GCC],
  "gcc.make": ["gcc a.c", GCC],
  javac: ["javac src/A.java", ["3:2", "2:22"]],
  shellcheck: ["shellcheck a.sh", SHELL],
  "shellcheck.gcc": ["shellcheck a.sh", SHELL],
};

Deno.test("reads each tool's findings, also with CRLF line ends", () => {
  for (const name of Object.keys(SAMPLES)) {
    const [file, rest] = EXPECTED[name]!;
    assert.deepEqual(places(output(name)), rest.map((place) => `${file}:${place}`), name);
    assert.deepEqual(read(output(name).replaceAll("\n", "\r\n")), read(output(name)), name);
  }
});

Deno.test("reads what a tool says besides the place", () => {
  const cases: [string, number, object][] = [
    ["ruff", 0, { message: "`os` imported but unused", marked: "os", fixable: true }],
    ["ruff", 1, { missingName: "json", fixable: false, blocks: false }],
    ["ruff", 3, { endLine: 15, endColumn: 17, fixable: true }],
    ["ruff.sarif", 3, { endLine: 15, endColumn: 17, fixable: true, isWarning: false }],
    ["ruff.syntax", 0, { blocks: true }],
    ["mypy.pretty", 0, { message: 'Argument 1 to "half" has incompatible type "str"; expected "int"' }],
    ["pyright", 0, { hint: `"Literal['4']" is not assignable to "int"` }],
    ["tsc.pretty", 2, { marked: "join", missingName: "join", hint: undefined }],
    ["eslint", 2, { isWarning: true, fixable: false }],
    ["eslint.syntax", 0, { blocks: true }],
    ["biome", 1, {
      marked: "==",
      hint: "== is only allowed when comparing against null.\nUnsafe fix: Use === instead.",
    }],
    ["deno.lint", 0, { marked: "both", hint: "Use `const` instead" }],
    ["go.build", 0, { hint: "have (number, number)\nwant (int)", blocks: true }],
    ["rustc", 0, { suggestedImport: "use std::collections::HashMap;" }],
    ["rustc", 1, {
      hint: "expected `u8` because of return type\nexpected `u8`, found `&str`",
      marked: '"1"',
    }],
    ["clippy", 0, { hint: "remove `return`\ns.len() == 0", fixable: true }],
    ["gcc", 0, { suggestedImport: "#include <stdio.h>", marked: "puts" }],
    ["javac", 0, { message: "cannot find symbol: class List", missingName: "List" }],
    ["shellcheck", 0, { marked: "cd $1", hint: 'Did you mean: cd "$1" || exit' }],
  ];
  for (const [name, index, want] of cases) {
    const finding = read(output(name))[index]!;
    assert.deepEqual(finding, { ...finding, ...want }, `${name} ${index}`);
  }
});

Deno.test("reads the tools of one script together, and a repeated finding once", () => {
  const all = ["ruff", "mypy", "eslint", "tsc"].map(output);
  assert.deepEqual(places([...all, output("tsc")].join("")), all.flatMap(places));
});

Deno.test("reads the plain form from any tool", () => {
  const text =
    "checking…\ndocs/a b.md:3:7: error: too long [max-len]\nC:\\x\\a.rb:9: W101 odd\nhttp://a:80: no\n";
  assert.deepEqual(
    read(text).slice(0, 2).map(({ path, line, rule, message }) => [path, line, rule, message]),
    [
      ["docs/a b.md", 3, "max-len", "too long"],
      ["C:\\x\\a.rb", 9, "W101", "odd"],
    ],
  );
  assert.equal(read(text).length, 2);
});

Deno.test("reads SARIF behind a script, and passes over what is suppressed or malformed", () => {
  const at = (
    uri: unknown,
  ) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 2 } } }];
  const results = [
    { ruleId: "R1", locations: at("file:///repo/a%20%C3%A9.py") },
    { ruleId: "R2", locations: at("b.py"), suppressions: [{}] },
    { locations: at(7) },
    { locations: "none" },
    null,
  ];
  assert.deepEqual(places(`> lint\n${JSON.stringify({ runs: [{ results }] })}\nmake: *** Error 1\n`), [
    "a é.py:2: R1",
  ]);
});

Deno.test("the places in failing tests are no findings", () => {
  for (
    const name of [
      "pytest.fail",
      "pytest.broken",
      "unittest.fail",
      "go.fail",
      "node.fail",
      "jest.fail",
      "vitest.fail",
    ]
  ) {
    assert.deepEqual(read(captured(name)), [], name);
  }
});
