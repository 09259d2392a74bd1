import assert from "node:assert/strict";
import { readGrammar } from "../../../src/core/runtime.ts";
import { Syntax } from "../../../src/syntax/parsers.ts";
import { silencing, unusedDefinition } from "../../../src/tasks/fix/objection.ts";

const objects = (path: string, before: string, after: string) =>
  silencing({ path, line: 1, rule: "E501", message: "" }, before, after) !== undefined;

Deno.test("refuses an edit that only hides a finding", () => {
  const cases: Record<string, string[]> = {
    "a.py": [
      "f(x)  # noqa: F821",
      "f(x)  # type: ignore[arg-type]",
      "f(x)  # pyright: ignore",
      "# pylint: disable=all\nf(x)",
      "f(cast(int, x))",
      "y: Any = f(x)",
      "y: dict[str, typing.Any] = f(x)",
      "def g() -> Any: f(x)",
      "f(x)  # nosec",
      "# f(x)\npass",
    ],
    "a.ts": [
      "// @ts-ignore\nf(x)",
      "// eslint-disable-next-line\nf(x)",
      "/* global x */ f(x)",
      "// biome-ignore lint: no\nf(x)",
      "// deno-lint-ignore\nf(x)",
      "f(x as any)",
      "f(x as unknown as string)",
      "export const y = f(x) as Box",
      "f(<string>x)",
      "f(x!)",
      "f(x!.y)",
      "const y: any = f(x)",
      "f<any>(x)",
    ],
    "a.go": ["f(x) //nolint:errcheck", "f(x)\n_ = y"],
    "a.rs": ["#[allow(unused)]\nf(x)", "unsafe { f(x) }"],
    "a.c": ["#pragma GCC diagnostic ignored\nf(x)", "f((char *) x)"],
    "A.java": ['@SuppressWarnings("all") f(x)'],
    "a.sh": ["# shellcheck disable=SC2086\nf(x)"],
    "a.rb": ["f(x) # rubocop:disable Style"],
  };
  for (const [path, afters] of Object.entries(cases)) {
    assert.deepEqual(afters.filter((after) => !objects(path, "f(x)", after)), [], path);
  }
  assert.ok(objects("a.py", "f(x)  # noqa: F821", "f(x)  # noqa: F821, E501"));
});

Deno.test("lets a real change pass, beside what was silenced before", () => {
  const cases: Record<string, string[]> = {
    "a.py": [
      "return any(f(x) for x in xs)",
      "with open(x) as y:\n    f(y)",
      "f(int(x))",
      '"""Any value will do."""',
      "f(broadcast(x))",
    ],
    "a.ts": [
      "f([x] as const)",
      'import * as y from "y"',
      "export { x as y }",
      "if (x !== y && !z) f(x)",
      "Promise.any([f(x)])",
      'f("Hello!")',
      "const y = <T>(x: T) => x",
      "f(String(x))",
    ],
    "a.go": ["_, err = f(x)", "f(int(x))"],
    "a.rs": ['f(x).expect("is there")', "f(x as u8)"],
  };
  for (const [path, afters] of Object.entries(cases)) {
    assert.deepEqual(afters.filter((after) => objects(path, "f(x)", after)), [], path);
  }
  assert.ok(!objects("a.py", "f(x)  # noqa: F821", "g(x)  # noqa: F821"));
});

Deno.test("refuses a new function that nothing calls", async () => {
  const parse = (await new Syntax(readGrammar).parserFor({ path: "a.js", text: "" }))!;
  const cases: [known: string, before: string, after: string, isRefused: boolean][] = [
    ["", "var a = f();", "function myFunction() {\n  var a = f();\n}", true],
    ["", "var a = f();", "function g() {\n  return f();\n}\nlet a = g();", false],
    ["", "function Bad_name() {}", "function goodName() {}", false],
    ["Class A lacks the method close", "class A {}", "class A {\n  close() {}\n}", false],
  ];
  for (const [known, before, after, isRefused] of cases) {
    assert.equal(
      unusedDefinition(parse, `${before}\n${known}`, before, after) !== undefined,
      isRefused,
      after,
    );
  }
});
