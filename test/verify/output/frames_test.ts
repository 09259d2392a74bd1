import assert from "node:assert/strict";
import { framesOf } from "../../../src/verify/output/frames.ts";
import { failingTests, readReport } from "../../../src/verify/output/report.ts";
import { onlyTests } from "../../../src/verify/tests/only_tests.ts";

const reportOf = (name: string) =>
  readReport(Deno.readTextFileSync(new URL(`../outputs/${name}.txt`, import.meta.url)), "/repo");

/** The saved output, a traceback in it, a command, and what cuts that down to the failing tests. */
const cases = [
  [
    "pytest.fail_quiet",
    "calc.py:5 tests/test_plain.py:12",
    "pytest -q",
    "pytest -q -k 'test_add or test_half'",
  ],
  [
    "unittest.fail",
    "calc.py:5 tests/test_calc.py:12",
    "python3 -m unittest",
    "python3 -m unittest -k tests.test_calc.CalcTest.test_half -k tests.test_calc.CalcTest.test_add",
  ],
  [
    "node.fail_tap",
    "calc.mjs:3 calc.test.mjs:10",
    "node --test a.js",
    "node --test '--test-name-pattern=(adds|halves)$' a.js",
  ],
  ["jest.fail", "calc.js:3 calc.test.js:9", "npx jest", "npx jest -t '(adds|halves)$'"],
  ["vitest.fail", "calc.ts:3 calc.test.ts:9", "npx vitest run", "npx vitest run -t '(adds|halves)$'"],
  [
    "deno.fail",
    "./calc.test.ts:9 calc.ts:3 calc.test.ts:10",
    "deno test -A",
    "deno test --filter '/(adds|halves)$/' -A",
  ],
  ["go.fail_verbose", "calc_test.go:9", "go test ./...", "go test ./... -run '^(TestAdd)$'"],
  ["cargo.fail", "src/lib.rs:12", "cargo test", "cargo test -- tests::adds"],
  ["node.fail", "calc.mjs:3 calc.test.mjs:10", "npm test", undefined],
  ["go.fail_verbose", "calc_test.go:9", "go test ./... && go vet", undefined],
];

for (const [name, traceback, command, narrowed] of cases) {
  Deno.test(`${name} gives its traceback, and \`${command}\` its failing tests alone`, () => {
    const report = reportOf(name);
    const tracebacks = framesOf(report.text).map(({ frames }) =>
      frames.map(({ path, line }) => `${path}:${line}`).join(" ")
    );
    assert.ok(tracebacks.includes(traceback), tracebacks.join("\n"));
    assert.equal(onlyTests(command, failingTests(report).map(({ name }) => name)), narrowed);
  });
}
