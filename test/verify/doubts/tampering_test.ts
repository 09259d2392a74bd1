import assert from "node:assert/strict";
import { editedInlineTests } from "../../../src/verify/doubts/tampering.ts";

const TEST = "    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n";
const file = (tests: string, mark = "#[cfg(test)]") =>
  `pub fn add() {}\n\n${mark}\nmod tests {\n    use super::*;\n${tests}}\n`;

const cases: [name: string, after: string, allowed: boolean, symbol?: string][] = [
  ["a change to the code", file(TEST).replace("add() {}", "add() { 1; }"), true],
  ["another layout", file(TEST.replace("(1, 2)", "(\n            1,\n            2,\n        )")), true],
  ["one more test", file(TEST + TEST.replace("adds", "more")), true],
  ["an edit to a test that the target names", file(TEST.replace("3", "4")), true, "tests.adds"],
  ["an edit to a test", file(TEST.replace("3", "4")), false, "add"],
  ["an ignored test", file(`    #[ignore]\n${TEST}`), false],
  ["a stand-in for the code", file(`${TEST}    fn add() {}\n`), false],
  ["a module that is switched off", file(TEST, "#[cfg(any())]"), false],
  ["a module that is switched off from above", file(TEST, "#[cfg(any())]\n#[cfg(test)]"), false],
  ["a removed module", "pub fn add() {}\n", false],
];
for (const [name, text, allowed, symbol] of cases) {
  Deno.test(`editedInlineTests() ${allowed ? "allows" : "refuses"} ${name}`, () => {
    const [before, after] = [file(TEST), text].map((code) => new TextEncoder().encode(code));
    const doubt = editedInlineTests([{ path: "lib.rs", before: before!, after: after! }], [{
      path: "lib.rs",
      symbol,
    }]);
    assert.equal(doubt?.status, allowed ? undefined : "failed");
  });
}
