import assert from "node:assert/strict";
import { arguesInComments, hasTalkedOn } from "../../src/attempt/reply_end.ts";
import { missingNames, showsSlip } from "../../src/attempt/slips.ts";
import { sizeIn } from "../../src/model/choice/size.ts";

const errors: [printed: string, isSlip: boolean, missing?: string][] = [
  ["E   AttributeError: 'Cart' object has no attribute 'sum'", true, "Cart sum"],
  ["AttributeError: module 'shop.tax' has no attribute 'rat'", true, "shop.tax rat"],
  ["ImportError: cannot import name 'a' from 'b' (b.py)", true, "b a"],
  ["NameError: name 'totl' is not defined", true, " totl"],
  ["TypeError: this.sum is not a function", true, "this sum"],
  ["a.ts(1,2): error TS2339: Property 'sum' does not exist on type 'Cart'.", true, "Cart sum"],
  ["./a.go:3:9: c.Sum undefined (type *Cart has no field or method Sum)", true, "Cart Sum"],
  ["./a.go:3:9: undefined: tax.Rat", true, "tax Rat"],
  ["error[E0599]: no method named `sum` found for reference `&Cart` in the current scope", true, "Cart sum"],
  ["TypeError: f() takes 1 positional argument but 2 were given", true],
  ["AssertionError: TypeError not raised", false],
  ["    a_test.go:12: got 1, want 2", false],
  ["IndexError: list index out of range", false],
];
Deno.test("errors of names and types are told from wrong answers", () => {
  for (const [printed, isSlip, missing] of errors) {
    assert.equal(showsSlip(printed, ""), isSlip, printed);
    assert.deepEqual(
      missingNames(printed).map(({ owner = "", name }) => `${owner} ${name}`),
      missing ? [missing] : [],
    );
    assert.equal(
      showsSlip(printed, `before\n${printed}`),
      false,
      "an error from before the change is the bug itself",
    );
  }
});

Deno.test("a reply is spent once the model only talks, after its code or inside it", () => {
  const code = "```python\ndef f():\n    return 1\n```\n";
  const talk = "But wait, that may be wrong too.\n".repeat(20);
  assert.deepEqual([talk, code, `${code}Also:\n`, code + talk].map(hasTalkedOn), [false, false, false, true]);
  const comments = Array.from({ length: 8 }, (_, n) => `    # Or else ${n}\n`).join("");
  const argues = (text: string) =>
    arguesInComments(`def f():\n${comments}`, { path: "a.py", text, targets: [] });
  assert.deepEqual([argues(""), argues(comments)], [true, false]);
});

Deno.test("sizeIn() reads a model's size from its name", () => {
  const names = ["3.1B", "360M", "qwen3.5:4b", "Qwen3-Coder-30B-A3B", "llama-4bit", "coder"];
  assert.deepEqual(names.map(sizeIn), [3.1e9, 3.6e8, 4e9, 3e10, undefined, undefined]);
});
