import assert from "node:assert/strict";
import { readGrammar } from "../../../src/core/runtime.ts";
import { Syntax } from "../../../src/syntax/parsers.ts";
import { mutantsOf } from "../../../src/verify/mutants/mutate.ts";
import { functionsOf } from "../../../src/verify/since_head.ts";

const syntax = new Syntax(readGrammar);

async function mutants(path: string, text: string, limit = 30, lines?: Set<number>) {
  const [outline, parseTree] = [
    (await syntax.outline({ path, text }))!,
    (await syntax.treesFor({ path, text }))!,
  ];
  return mutantsOf({ path, outline, parseTree }, functionsOf(outline)[0]!, limit, lines).map(({ now }) =>
    now
  );
}

const cases: [name: string, path: string, text: string, want: string[]][] = [
  ["a condition, its bound and its number", "a.py", "def f(n):\n    if n < 1:\n        return True\n", [
    "if not (n < 1):",
    "if n <= 1:",
    "if n < 2:",
    "return False",
  ]],
  [
    "no docstring, type or wording of an error",
    "a.py",
    'def f(n: Literal[1]):\n    """One."""\n    raise ValueError("a" + n)\n',
    ["pass"],
  ],
  ["only the function itself", "a.js", "const A = 1 + 1;\nfunction f(s) {\n  return s.trim();\n}\nf(2);\n", [
    "return s;",
    "return undefined;",
  ]],
  ["a string after an emoji", "a.ts", 'function f(): void {\n  log("😀", "b");\n}\n', [
    ";",
    'log("😀X", "b");',
    'log("😀", "bX");',
  ]],
  ["a Go statement", "a.go", "package a\n\nfunc f(n *int) {\n\t*n += 2\n}\n", ["", "*n -= 2", "*n += 3"]],
  ["a Rust range", "a.rs", "fn f(n: u8) -> Range<u8> {\n    0..n\n}\n", ["1..n", "0..=n"]],
];
for (const [name, path, text, want] of cases) {
  Deno.test(`mutantsOf() mutates ${name}`, async () => assert.deepEqual(await mutants(path, text), want));
}

Deno.test("mutantsOf() spreads a few mutants over the lines, or keeps to those given", async () => {
  const text = "def f(a):\n    b = a + 1 + 2 + 3\n    return b * a\n";
  assert.deepEqual(await mutants("a.py", text, 2), ["b = a - 1 + 2 + 3", "return b / a"]);
  assert.deepEqual(await mutants("a.py", text, 9, new Set([3])), ["return None", "return b / a"]);
});
