import assert from "node:assert/strict";
import { hidesFailure } from "../../../src/verify/output/hidden_failure.ts";
import { readReport } from "../../../src/verify/output/report.ts";
import { captured } from "../support.ts";

const hides = (output: string, command = "sh ci.sh") =>
  hidesFailure({ command, ...readReport(output, "/repo") });

for (const runner of ["pytest", "unittest", "node", "vitest", "jest", "deno", "go", "cargo"]) {
  Deno.test(`hidesFailure() reads ${runner} behind a script`, () => {
    const [failing, passing] = [captured(`${runner}.fail`), captured(`${runner}.pass`)];
    assert.deepEqual([failing, failing + passing, passing].map((output) => hides(output)), [
      true,
      true,
      false,
    ]);
  });
}

const traceback = (outermost: string) =>
  `Traceback (most recent call last):\n  File "a.py", line 2, in ${outermost}\n    assert x\nAssertionError\n`;
const outputs: [what: string, output: string, hidden: boolean][] = [
  ["tape", captured("tape.fail"), true],
  ["tsc", captured("tsc.fail"), true],
  ["the last line of pytest", "2 passed, 1 error in 0.01s\n", true],
  ["Mocha", "  1 passing (3ms)\n  1 failing\n", true],
  ["TAP", "1..2\nok 1 one\nnot ok 2 adds\n", true],
  ["TAP with a test to do", "1..1\nnot ok 1 adds # TODO later\n", false],
  ["console.assert", "Assertion failed: adds\n", true],
  ["a Python script's assert", traceback("<module>"), true],
  ["a traceback that was only logged", traceback("handle"), false],
];
for (const [what, output, hidden] of outputs) {
  Deno.test(`hidesFailure() is ${hidden} for ${what}`, () => assert.equal(hides(output), hidden));
}

Deno.test("hidesFailure() lets a test print another run's failure, and a command expect one", () => {
  assert.ok(!hides(captured("pytest.fail") + "\n".repeat(10) + captured("pytest.pass"), "pytest -s"));
  assert.ok(!hides(captured("pytest.fail"), "! pytest"));
});
