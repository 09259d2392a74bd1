import assert from "node:assert/strict";
import { estimateTokens } from "../../../src/core/text.ts";
import { MAX_EXCERPT_TOKENS, readReport } from "../../../src/verify/output/report.ts";
import { packagesEndedEarly, verboseGo } from "../../../src/verify/runners/go.ts";
import { captured } from "../support.ts";

const report = (name: string) => readReport(captured(name), "/repo");
const excerptOf = (output: string) => readReport(output, "/repo").excerpt;

const tallies: [passed: number, failed: number, skipped: number, outputs: string][] = [
  [
    1,
    2,
    1,
    "pytest.fail pytest.fail_quiet unittest.fail node.fail node.fail_tap vitest.fail jest.fail deno.fail",
  ],
  [1, 1, 1, "cargo.fail"],
  [1, 1, 0, "go.fail_verbose"],
  [1, 0, 0, "pytest.pass unittest.pass deno.pass go.pass cargo.pass"],
  [1, 0, 0, "pytest.subtests"],
  [1, 0, 3, "node.pass vitest.pass jest.pass"],
  [0, 0, 0, "pytest.none unittest.none node.none vitest.none jest.none deno.none go.none cargo.none"],
  [0, 0, 0, "pytest.broken node.broken vitest.broken jest.broken go.broken"],
  [0, 0, 1, "pytest.skipped unittest.skipped deno.skipped go.skipped cargo.skipped"],
  [0, 0, 4, "node.skipped node.filtered vitest.skipped jest.skipped"],
];
for (const [passed, failed, skipped, outputs] of tallies) {
  Deno.test(`readReport() counts ${passed} passed, ${failed} failed and ${skipped} skipped in ${outputs}`, () => {
    for (const name of outputs.split(" ")) {
      assert.deepEqual(report(name).tally, { passed, failed, skipped }, name);
      assert.equal(report(name).cutShort, false, name);
    }
  });
}

const excerpts: [output: string, kept: string[]][] = [
  ["pytest.fail", ["FAILED test_add", "assert -1 == 3", "calc.py:5: ZeroDivisionError", "adding"]],
  ["pytest.fail_quiet", ["assert add(1, 2) == 3", "ZeroDivisionError: division by zero"]],
  ["pytest.broken", ["tests/test_missing.py:1", "cannot import name 'triple' from 'calc' (calc.py)"]],
  ["unittest.fail", ["self.assertEqual(add(1, 2), 3)", "-1 != 3", 'File "calc.py", line 5']],
  ["unittest.broken", ["from calc import triple", "ImportError: cannot import name"]],
  ["node.fail", ["✖ adds\n", "-1 !== 3", "calc.mjs:3:9"]],
  ["node.fail_tap", ["not ok 2 - adds", "-1 !== 3", "cannot halve 4"]],
  ["node.broken", ["does not provide an export named 'triple'"]],
  ["node.script", ["missing.mjs:1", "does not provide an export named 'triple'"]],
  ["tape.fail", ["# add\nnot ok 2 small numbers\n    expected: 3\n    actual: -1\n", "calc.test.js:6:5"]],
  ["tape.broken", ["# add\n", "Error: no", "calc.test.js:5:11"]],
  ["vitest.fail", ["calc.test.ts > adds", "expected -1 to be 3", "expect(add(1, 2)).toBe(3)"]],
  ["vitest.broken", ["Cannot find module './triple.ts'"]],
  ["jest.fail", ["● adds", "Received: -1", "expect(add(1, 2)).toBe(3)", "calc.js:3:9"]],
  ["jest.broken", ["Cannot find module './triple.js'"]],
  ["deno.fail", ["adds => ./calc.test.ts:6:1", "-1 !== 3", "cannot halve 4"]],
  ["deno.broken", ["TS2345", "typed.ts:1:61"]],
  ["go.fail", ["Add(1, 2) = -1, want 3", "index out of range", "calc/calc.go:5"]],
  ["go.fail_verbose", ["--- FAIL: TestAdd\n    calc_test.go:9: Add(1, 2) = -1, want 3"]],
  ["go.broken", ["calc/calc.go:6:25: undefined: missing"]],
  ["cargo.fail", ["tests::adds", "left: -1", "src/lib.rs:12:17"]],
  ["cargo.broken", ["error[E0308]", "expected `i32`, found `&str`"]],
  ["tsc.fail", ["calc.ts(2,3): error TS2322", "Types of parameters"]],
  ["tsc.fail_pretty", ["calc.ts:2:3 - error TS2322"]],
];
const NOISE =
  /\/repo|\/usr\/|\/tmp\/|node_modules|node:internal|\d ?[mµ]?s\b|0x[\da-f]{4}|\bzero"|test_zero|TestZero|unused|not yet|of four|\(\d{4,}\)/;
for (const [name, kept] of excerpts) {
  Deno.test(`readReport() trims ${name} to its failures`, () => {
    const { excerpt } = report(name);
    for (const text of kept) assert.ok(excerpt.includes(text), `${text} is not in:\n${excerpt}`);
    assert.doesNotMatch(excerpt, NOISE);
    assert.ok(estimateTokens(excerpt) < 200, excerpt);
    assert.equal(excerptOf(captured(name).replaceAll("\n", "\r\n")), excerpt);
  });
}

Deno.test("readReport() sees a runner that began and never finished", () => {
  const upTo = (name: string, end: string) => captured(name).slice(0, captured(name).indexOf(end));
  for (
    const output of [
      upTo("pytest.pass", "collected"),
      upTo("cargo.pass", "test result"),
      captured("deno.exit"),
    ]
  ) {
    assert.equal(readReport(output, "/repo").cutShort, true, output);
  }
  assert.equal(packagesEndedEarly("go test -v ./...", captured("go.pass")), 1);
  assert.equal(packagesEndedEarly("go test -v ./...", captured("go.skipped")), 0);
  assert.equal(packagesEndedEarly("make test", captured("go.pass")), 0);
});

Deno.test("readReport() adds up several runners, and pnpm's prefixed packages", () => {
  const prefixed = captured("vitest.pass").replace(/^/gm, "packages/app test: ");
  const { tally } = readReport(captured("cargo.none") + captured("cargo.pass") + prefixed, "/repo");
  assert.deepEqual(tally, { passed: 2, failed: 0, skipped: 3 });
});

const alike: [string, string][] = [
  ["No such file: '/tmp/tmpa1b2_c3d/out.txt'", "No such file: '/tmp/tmpzz9y8x7w/out.txt'"],
  ["open /tmp/TestSave1234567/001/a: denied", "open /tmp/TestSave7654321/001/a: denied"],
  ["/tmp/pytest-of-me/pytest-1/test_a0", "/tmp/pytest-of-me/pytest-22/test_a0"],
  ["ENOENT '/tmp/case-aB3dEf/x'", "ENOENT '/tmp/case-Zy9xWv/x'"],
  ["<Box object at 0x7f12ab34cd56> != 1", "<Box object at 0x7f99ab34cd00> != 1"],
  ["  1 passing (12ms)\n  1 failing", "  1 passing (340ms)\n  1 failing"],
  ["Finished in 0.012 seconds\n1 failure", "Finished in 1.5 seconds\n1 failure"],
];
Deno.test("readReport() gives equal excerpts for equal failures", () => {
  for (const [first, second] of alike) assert.equal(excerptOf(first), excerptOf(second));
});

Deno.test("readReport() keeps values that only look like timings or temp paths", () => {
  for (
    const line of [
      "AssertionError: '45s' != 90ms",
      "parse(1.5s) gave (20ms)",
      "'/tmp/a/b' != '/tmp/a/../b'",
      "0xdeadbeef != 0x0",
    ]
  ) {
    assert.equal(excerptOf(line), line);
  }
});

Deno.test("readReport() finds the trouble in the long output of an unknown tool", () => {
  const chatter = (from: number) => Array.from({ length: 5000 }, (_, line) => `step ${from + line} done`);
  const excerpt = excerptOf(
    [...chatter(0), "check total: expected 3, got 4", ...chatter(5000), "giving up"].join("\n"),
  );
  assert.match(excerpt, /expected 3, got 4[^]*giving up$/);
  assert.ok(estimateTokens(excerpt) < 100);
});

Deno.test("readReport() bounds many failures, and one huge one", () => {
  const many = Array.from(
    { length: 300 },
    (_, line) => `a.ts(${line},1): error TS2304: Cannot find name 'x'.`,
  ).join("\n");
  assert.match(excerptOf(many), /^a\.ts\(0,1\)[^]*… and \d+ more failures$/);
  for (const output of [many, "error ".repeat(200_000), "_ ".repeat(500_000), "/tmp/a".repeat(150_000)]) {
    assert.ok(estimateTokens(excerptOf(output)) <= MAX_EXCERPT_TOKENS + 20);
  }
});

Deno.test("verboseGo() adds -v only where nothing reads the output", () => {
  const cases = [
    ["go test ./...", "go test -v ./..."],
    ["cd a && CGO_ENABLED=0 go test -run 'A|B'", "cd a && CGO_ENABLED=0 go test -v -run 'A|B'"],
    ["go test -json ./..."],
    ["go test ./... | grep -c ok"],
    ["cargo test"],
    ["echo 'a; go test b'"],
  ];
  for (const [command, want = command] of cases) assert.equal(verboseGo(command!), want);
});
