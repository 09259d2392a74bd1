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

const rustTest = (name: string, body: string) => `    #[test]\n    fn ${name}() {\n        ${body}\n    }\n`;
const library = (added = "", code = "a / b") =>
  `pub fn ratio(a: i32, b: i32) -> i32 {\n    ${code}\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n` +
  `    fn six() -> i32 {\n        6\n    }\n${rustTest("old", "assert_eq!(ratio(six(), 2), 3);")}${added}}\n`;
const GOOD_RUST = rustTest("good", "assert_eq!(ratio(8, 2), 4);");
const IDLE_RUST = rustTest("idle", "assert_eq!(six(), 6);");

const inside: [name: string, text: string, doubt?: RegExp][] = [
  ["verifies one that catches a fault", library(GOOD_RUST)],
  [
    "trusts one that expects a panic, beside a good one",
    library(`${GOOD_RUST}    #[should_panic]\n${rustTest("by_zero", "ratio(1, 0);")}`),
  ],
  [
    "verifies one that expects a panic and runs last",
    library(`${GOOD_RUST}    #[should_panic]\n${rustTest("zero", "ratio(1, 0);")}`),
  ],
  ["doubts one that calls only a helper", library(IDLE_RUST), /^idle would pass even with/],
  [
    "doubts one that looks at no result",
    library(rustTest("blind", "ratio(8, 2);")),
    /catch none of the faults/,
  ],
  ["leaves alone a change to the code too", library(IDLE_RUST, "a.wrapping_div(b)")],
];

Deno.test("a change that only writes tests inside a Rust file", await needs("cargo"), async (t) => {
  await using project = await Project.create({
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": library(),
  });
  await using judge = await judgeFor(project, ["src/lib.rs"], {
    test: ["cargo test --offline --lib -- --test-threads=1"],
  });
  for (const [name, text, doubt] of inside) {
    await t.step(name, async () => {
      const { status, message } = await judge.verify(await changesTo(project, { "src/lib.rs": text }));
      assert.equal(status, doubt ? "unproven" : "verified", message);
      assert.match(message, doubt ?? /passed/);
    });
  }
});
