import assert from "node:assert/strict";
import { packetFromKeys } from "../../src/packet/keys.ts";
import { readReport } from "../../src/verify/output/report.ts";
import { ranWhole, timeLimit } from "../../src/verify/time_limit.ts";
import { captured } from "./support.ts";

const limits: [testTimeout: string | undefined, longest: number | undefined, limit: number][] = [
  [undefined, 0.2, 60],
  [undefined, 12, 120],
  [undefined, 100, 300],
  [undefined, undefined, 300],
  ["300", 0.2, 300],
];
for (const [test_timeout, longest, limit] of limits) {
  Deno.test(`timeLimit() is ${limit} with test_timeout ${test_timeout}, after a run of ${longest}`, () => {
    assert.equal(timeLimit(packetFromKeys({ files: "a", test_timeout }, "Go.", "p").checks, longest), limit);
  });
}

const runs: [what: string, command: string, output: string, code: number, isWhole: boolean][] = [
  ["tests that pass", "pytest", captured("pytest.pass"), 0, true],
  ["tests that fail", "pytest", captured("pytest.fail"), 1, true],
  ["a script that passes", "sh check.sh", "", 0, true],
  ["a script that fails", "sh check.sh", "", 1, false],
  ["a stop at the first failure", "python -m unittest -f", captured("unittest.fail"), 1, false],
  ["Go's cached result", "go test", "ok  \tcalc\t(cached)\n", 0, false],
  ...["pytest", "unittest", "node", "vitest", "jest", "deno", "go", "cargo"].map((
    runner,
  ): (typeof runs)[number] => [
    `code that ${runner} cannot load`,
    "make test",
    captured(`${runner}.broken`),
    1,
    false,
  ]),
];
for (const [what, command, output, code, isWhole] of runs) {
  Deno.test(`ranWhole() is ${isWhole} for ${what}`, () => {
    const trial = { command, kind: "test" as const, code, timedOut: false, seconds: 1 };
    assert.equal(ranWhole({ ...trial, ...readReport(output, "/repo") }), isWhole);
  });
}
