import assert from "node:assert/strict";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { changesTo, judgeFor, RIGHT, UNITTEST, unittestFile } from "../support.ts";

const OLD = "self.assertEqual(add(1, 2), 3)";
const GOOD = "self.assertEqual(add(2, 2), 4)";
const IDLE = /^test_\d would pass even with the code under test broken/;
const after = (...bodies: string[]) => unittestFile("from calc import ZERO, add", OLD, ...bodies);

const cases: [name: string, text: string, doubt?: RegExp][] = [
  ["verifies one that catches a fault", after(GOOD)],
  ["trusts one that reads a constant", after("self.assertEqual(ZERO, 0)")],
  ["doubts one that calls nothing, beside a good one", after(GOOD, "self.assertTrue(True)"), IDLE],
  [
    "doubts one that looks at no result",
    after("add(1, 1); self.assertTrue(True)"),
    /catch none of the faults/,
  ],
  [
    "doubts a file that imports nothing",
    unittestFile("", "self.assertTrue(True)"),
    /use no code of the project/,
  ],
];

Deno.test("a change that only writes tests", await needs("python3"), async (t) => {
  await using project = await Project.create({ "calc.py": `ZERO = 0\n${RIGHT}`, "test_calc.py": after() });
  await using judge = await judgeFor(project, ["test_calc.py"], { test: [UNITTEST] });
  for (const [name, text, doubt] of cases) {
    await t.step(name, async () => {
      const { status, message } = await judge.verify(await changesTo(project, { "test_calc.py": text }));
      assert.equal(status, doubt ? "unproven" : "verified", message);
      assert.match(message, doubt ?? /passed/);
    });
  }
});
