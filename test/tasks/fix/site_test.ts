import assert from "node:assert/strict";
import { markedCode } from "../../../src/tasks/fix/site.ts";

const cases: [code: string, finding: object, want: string][] = [
  ["str[0].toUpperCase()", { isAboutTypes: true }, "str[0]"],
  ["str.get(key).size", { isAboutTypes: true }, "str.get(key)"],
  ["str.trim();", { isAboutTypes: true }, "str"],
  ["str[0].length", { isAboutTypes: true, endColumn: 4 }, "str"],
  ["str[0].length", {}, "str"],
];
for (const [code, finding, want] of cases) {
  Deno.test(`markedCode() of ${code} with ${JSON.stringify(finding)} is ${want}`, () => {
    assert.equal(markedCode(finding, code, { start: 0, end: 3 }), want);
  });
}
