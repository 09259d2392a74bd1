import assert from "node:assert/strict";
import { readGrammar } from "../../../src/core/runtime.ts";
import { patternMatcher } from "../../../src/tasks/sweep/find_pattern.ts";
import { textMatcher } from "../../../src/tasks/sweep/find_text.ts";
import { applyEdits } from "../../../src/text/spans.ts";
import { syntax } from "../../edit/support.ts";

async function replaced(matcher, path: string, text: string) {
  const matches = await matcher.matchesIn({ path, text });
  return applyEdits(text, matches.map((match) => ({ ...match, text: match.replacement })));
}

for (
  const [find, replace, text, want] of [
    ["old\\((\\w+), (?<b>.+)\\)", "new($<b>, $1)", "old(a, '$&$1')\n", "new('$&$1', a)\n"],
    ["(?P<a>\\d)(x)?", "$$$<a>$2$10[$&]", "1", "$110[1]"],
    ["^", "# ", "a\nb\n", "# a\n# b\n"],
    ["a\\n\\s*b", "ab", "a\n  b\n", "ab\n"],
    ["interface{}", "any", "var a interface{}", "var a any"],
    ["(?i)todo", "x", "TODO", "x"],
    ["'.'", "c", "'😀'", "c"],
  ]
) {
  Deno.test(`find ${find} writes ${replace}`, async () => {
    assert.equal(await replaced(textMatcher(find, replace), "a.txt", text), want);
  });
}

for (
  const [find, replace, message] of [
    ["old(", "x", /`old\(` is no regular expression: unterminated group/],
    ["old|", "x", /matches the empty text/],
    ["\\Aold", "x", /have no \\A/],
    ["[[:space:]]", "x", /have no \[:space:\]/],
    ["(a)", "$2", /has no group \$2/],
    ["(a)", "$<b>", /has no group \$<b>/],
    ["(a)", "\\1", /\\1 would be written as it is/],
  ] as const
) {
  Deno.test(`find ${find} with ${replace} is refused`, () =>
    assert.throws(() => textMatcher(find, replace), message));
}

const inGo = (code: string) => `package a\n\nfunc f() {\n\t${code}\n}\n`;

for (
  const [path, pattern, replace, text, want] of [
    [
      "a.py",
      "old($A, $B)",
      "new($B, $A)",
      "old(1, '$B$&')  # old(1, 2)\n'old(1, 2)'\nold(1)",
      "new('$B$&', 1)  # old(1, 2)\n'old(1, 2)'\nold(1)",
    ],
    ["a.py", "old($A)", "new($A)", "old([old(old(1)), old(2)])", "new([new(new(1)), new(2)])"],
    ["a.py", "old($$$ARGS)", "new(db, $$$ARGS)", "old()\nold(1, b=2)", "new(db)\nnew(db, 1, b=2)"],
    [
      "a.py",
      "old($A, $A)",
      "twice($A)",
      "'😀😀'; old('😀', '😀'); old('😀', '😁')",
      "'😀😀'; twice('😀'); old('😀', '😁')",
    ],
    ["a.py", "$A = old()", "$A = 0\nfill($A)", "if a:\n    b = old()\n", "if a:\n    b = 0\n    fill(b)\n"],
    [
      "a.go",
      "ioutil.ReadFile($F)",
      "os.ReadFile($F)",
      inGo("a, _ := ioutil.ReadFile(p)"),
      inGo("a, _ := os.ReadFile(p)"),
    ],
    ["a.go", "old($$$A)", "g($$$A)", inGo("old(old(1), 2)"), inGo("g(g(1), 2)")],
    ["a.go", "interface{}", "any", inGo("var a []interface{}"), inGo("var a []any")],
    ["a.ts", "$(id).on($$$A)", "on($$$A)", "$(id).on(1);\nf(id).on(2);", "on(1);\nf(id).on(2);"],
    ["a.js", "var $A = $B", "let $A = $B;", "var a = 1;", "let a = 1;"],
    ["a.rs", "$A.unwrap()", "$A?", "fn f() { g(a.b().unwrap()); }", "fn f() { g(a.b()?); }"],
    ["A.java", "old($A)", "g($A)", "class A { int a = old(1); }", "class A { int a = g(1); }"],
    ["a.c", "old($A)", "g($A)", "int f() { return old(1); }", "int f() { return g(1); }"],
    ["a.cs", "Old($A)", "G($A)", "class A { int a = Old(1); }", "class A { int a = G(1); }"],
    ["a.rb", "old($A)", "g($A)", "puts old(1)", "puts g(1)"],
    ["a.php", "old($this, $A)", "g($A)", "<?php old($this, $b); old($a, 1);", "<?php g($b); old($a, 1);"],
  ]
) {
  Deno.test(`pattern ${pattern} in ${path} writes ${JSON.stringify(replace)}`, async () => {
    const matcher = await patternMatcher(pattern, replace, syntax, { readGrammar });
    assert.equal(await replaced(matcher, path, text), want);
  });
}

for (
  const [pattern, replace, message] of [
    ["old($A", undefined, /does not parse as python/],
    ["old(1)\nold(2)", undefined, /does not parse as python/],
    ["$A", undefined, /matches all code/],
    ["old($A)", "new($B)", /gives \$B no value/],
  ] as const
) {
  Deno.test(`pattern ${JSON.stringify(pattern)} is refused`, () =>
    assert.rejects(async () => {
      const matcher = await patternMatcher(pattern, replace, syntax, { readGrammar });
      await matcher.matchesIn({ path: "a.py", text: "old(1)\n" });
      matcher.review!(false);
    }, message));
}
