import assert from "node:assert/strict";
import { readReport } from "../../src/verify/output/report.ts";
import { guardCase, Judge } from "../../src/verify/judge.ts";
import { regressionOf } from "../../src/verify/regression.ts";
import type { Trial } from "../../src/verify/trial.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { captured, changesTo, jobFor, packetOf, RIGHT, unittestFile } from "./support.ts";

const trial = (output: string, code = 1): Trial => (
  { command: "test", kind: "test", code, timedOut: false, ...readReport(output, "/repo") }
);

const PLAIN = "tests/test_plain.py::";
const named: [output: string, failing: string[], passing?: string[]][] = [
  ["pytest.fail", [`${PLAIN}test_add`, `${PLAIN}test_half`]],
  ["pytest.fail_quiet", [`${PLAIN}test_add`, `${PLAIN}test_half`]],
  ["pytest.subtests", Array(3).fill("tests/test_sub.py::SubTest::test_sums")],
  ["pytest.broken", ["tests/test_missing.py"]],
  ["unittest.fail", ["tests.test_calc.CalcTest.test_half", "tests.test_calc.CalcTest.test_add"]],
  ["unittest.broken", ["test_missing"]],
  ["node.fail", ["adds", "halves"], ["zero"]],
  ["node.fail_tap", ["adds", "halves"], ["zero"]],
  ["node.broken", ["missing.mjs"]],
  ["tape.fail", ["add", "add"]],
  ["vitest.fail", ["calc.test.ts > adds", "calc.test.ts > halves"]],
  ["vitest.broken", ["missing.test.ts"]],
  ["jest.fail", ["calc.test.js › adds", "calc.test.js › halves"], ["calc.test.js › zero"]],
  ["deno.fail", ["adds", "halves"], ["zero"]],
  ["go.fail", ["TestAdd", "TestFirst"]],
  ["go.fail_verbose", ["TestAdd"], ["TestZero"]],
  ["go.broken", ["example.com/m/calc"]],
  ["cargo.fail", ["tests::adds"], ["tests::zero"]],
];
Deno.test("readReport() names the tests that fail, and those that pass where the runner does", () => {
  for (const [name, failing, passing = []] of named) {
    const { outcomes } = trial(captured(name));
    const names = (fails: boolean) =>
      outcomes.filter(({ error }) => fails === (error !== undefined)).map(({ name }) => name);
    assert.deepEqual([names(true), names(false)], [failing, passing], name);
  }
});

Deno.test("regressionOf() forgives a failure that moved, and names one that changed or is new", () => {
  for (const [name, failing] of named) {
    const before = trial(captured(name));
    const moved = captured(name).replace(/(?<=\.\w+:|line )\d+/g, (line) => `${Number(line) + 10}`);
    assert.equal(regressionOf(before, trial(moved)), undefined, name);
    assert.deepEqual(regressionOf(trial("", 0), before)?.broke, [...new Set(failing)], name);
    if (!name.includes("fail")) continue;
    const changed = regressionOf(before, trial(captured(name).replace(/(?<=\s)-1\b/g, "7")));
    assert.match(changed!.broke.join(), /^[^,]*add[^,]*$/i, name);
    assert.doesNotMatch(changed!.excerpt, /half|halves/, name);
  }
});

Deno.test("regressionOf() compares the lines of a tool that it does not know", () => {
  const before = trial("check a: error in a.cfg:3\ncheck b: ok");
  assert.equal(regressionOf(before, trial("check a: error in a.cfg:9\ncheck c: ok")), undefined);
  assert.equal(regressionOf(before, trial(`${before.text}\ncheck c: failed`))?.excerpt, "check c: failed");
  assert.ok(regressionOf(before, trial(before.text, 2)));
  assert.ok(regressionOf(before, { ...before, timedOut: true }));
});

Deno.test("regressionOf() compares findings by file and message, however many there are", () => {
  const mypy = (...places: string[]) =>
    trial(
      places.map((place) => `${place}: error: Name "x" is not defined  [name-defined]\n`).join("") +
        `Found ${places.length} errors in 2 files (checked 3 source files)`,
    );
  const before = mypy("a.py:1", "a.py:5", "b.py:2");
  assert.equal(regressionOf(before, mypy("a.py:8", "b.py:3")), undefined);
  assert.match(regressionOf(before, mypy("a.py:1", "b.py:2", "b.py:7"))!.excerpt, /^b\.py:\d: Name[^\n]*$/);
});

Deno.test("tests that guard forgive old failures, and no loss", await needs("python3"), async () => {
  const tests = (name: string, ...more: string[]) =>
    unittestFile(`from calc import ${name}`, "self.assertEqual(1, 2)", ...more);
  const adds = (name: string) => `self.assertEqual(${name}(1, 2), 3)`;
  await using project = await Project.create({ "calc.py": RIGHT, "test_calc.py": tests("add", adds("add")) });
  const { checks } = packetOf([], { test: ["python3 -m unittest"] });
  await using judge = await Judge.open(await jobFor(project), guardCase(checks, []));
  const verify = async (files: Record<string, string>) => {
    const changes = await changesTo(project, files);
    return await judge.verify(changes, guardCase(checks, changes));
  };
  const renamed = await verify({
    "calc.py": RIGHT.replace("add", "plus"),
    "test_calc.py": `\n${tests("plus", adds("plus"))}`,
  });
  assert.equal(renamed.status, "verified");
  assert.match(renamed.message, /^1 test passed\. 1 failure from before/);
  const wrong = await verify({ "calc.py": RIGHT.replace("+", "-") });
  assert.deepEqual([wrong.status, wrong.broke], ["failed", ["test_calc.Test.test_1"]]);
  assert.doesNotMatch(wrong.feedback, /test_0/);
  assert.equal((await verify({ "test_calc.py": tests("add") })).status, "failed");
});
