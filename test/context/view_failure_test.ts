import assert from "node:assert/strict";
import { failingLine, firstFailure } from "../../src/context/view_failure.ts";

const PYTEST = `\`pytest -q\` failed (exit 1):
FAILED test_mean
>       assert mean([]) == 0
test_m.py:4:
m.py:3: in mean
>       return a / b
E       ZeroDivisionError: division by zero
E
lib.py:9: ZeroDivisionError`;

Deno.test("firstFailure() keeps what failed and why, without commands and line numbers", () => {
  assert.equal(
    firstFailure(PYTEST),
    "FAILED test_mean\n>       assert mean([]) == 0\n>       return a / b\nE       ZeroDivisionError: division by zero",
  );
  const kept = "`go test` was stopped after 5s, perhaps in an endless loop:\nm_test.go:7: got 1, want 2";
  assert.equal(firstFailure(kept), kept);
});

Deno.test("firstFailure() gives the start of many failures, in whole lines", () => {
  const lines = Array.from({ length: 200 }, (_, n) => `FAILED test_number_${n}`);
  const shown = firstFailure(lines.join("\n")).split("\n");
  assert.ok(shown.length > 5 && shown.length < 50);
  assert.deepEqual(shown, lines.slice(0, shown.length));
});

Deno.test("failingLine() finds the line of the code to change that a traceback passes through", () => {
  const code = "def mean(all):\n    total = sum(all)\n    return divide(total, len(all))\n";
  const files = [{ path: "m.py", text: code }];
  assert.equal(failingLine(PYTEST, files, [code]), "return divide(total, len(all))");
  assert.equal(failingLine(PYTEST, files, ["def other(): pass"]), undefined);
});
