import assert from "node:assert/strict";
import { commentFor } from "../../../src/tasks/sweep/comments.ts";
import { isComment } from "../../../src/syntax/nodes.ts";
import { WovenFile } from "../../../src/tasks/sites/weave.ts";
import { isSameCode } from "../../../src/tasks/sweep/same_code.ts";
import { symbolMatcher, withParsed } from "../../../src/tasks/sweep/symbols.ts";
import { undocumented } from "../../../src/tasks/sweep/undocumented.ts";
import { untyped } from "../../../src/tasks/sweep/untyped.ts";
import { applyEdits } from "../../../src/text/spans.ts";
import { block, syntax } from "../../edit/support.ts";

const [DOCS, TYPES] = [undocumented(""), untyped("")];

for (
  const [kind, path, text, want] of [
    [
      DOCS,
      "a.py",
      'X = 1\nclass A:\n    @property\n    def a(self):\n        "Doc."\n    @a.setter\n    def a(self, v): ...\n    def b(self):\n        def inner(): ...\n',
      "A A.b",
    ],
    [
      DOCS,
      "a.go",
      "package a\n\n// A is.\nfunc A() {}\n\n//go:noinline\nfunc B() {}\n\ntype C struct{}\n\nvar d = 1\n",
      "B C",
    ],
    [
      DOCS,
      "a.ts",
      "export type A = 1;\nexport const b = () => 1;\nconst c = { d() {} };\n/** E. */\nclass E {\n  f() {}\n}\n",
      "A b E.f",
    ],
    [
      DOCS,
      "a.rs",
      "struct A;\nimpl A {\n    fn b() {}\n}\nimpl Drop for A {\n    fn drop(&mut self) {}\n}\n",
      "A A.b",
    ],
    [
      TYPES,
      "a.py",
      "def a(x: int) -> int: ...\ndef b(x: int): ...\nclass C:\n    def d(self) -> None: ...\n    def e(self, *f) -> None: ...\n",
      "b C.e",
    ],
    [
      TYPES,
      "a.ts",
      "const a: F = (x) => x;\nfunction b(x = 1): void {}\nclass C {\n  constructor(x: 1) {}\n  d() {}\n}\n",
      "C.d",
    ],
    [TYPES, "a.js", "function a(x) {}\n", undefined],
  ] as const
) {
  Deno.test(`the ${kind === DOCS ? "undocumented" : "untyped"} symbols of ${path} are: ${want}`, async () => {
    const matches = await symbolMatcher(kind, syntax).matchesIn({ path, text });
    assert.equal(matches?.map(({ symbol }) => symbol).join(" "), want);
  });
}

const ask = (kind, path: string, text: string) =>
  withParsed(
    syntax,
    { path, text },
    (parsed) => kind.question({ file: new WovenFile(path, text), syntax }, kind.choose(parsed)[0], parsed),
  );

/** What stands between « and » is what the reply must add. */
const REPLIES: [name: string, kind: unknown, path: string, text: string, reply: string][] = [
  [
    "a docstring",
    DOCS,
    "a.py",
    'def f(a):  # noqa\n«    """Add one."""\n»    return a + 1\n',
    '"""\nAdd one.\n"""',
  ],
  [
    "only the docstring of a changed definition",
    DOCS,
    "a.py",
    'class A:\n    "Doc."\n\n    def f(self):\n«        """One.\n\n        Returns:\n            It.\n        """\n»        return 1\n',
    'def f(self, more):\n    """One.\n\n    Returns:\n        It.\n    """\n    return 2',
  ],
  ["a docstring for one line", DOCS, "a.py", 'def f():«\n    """One."""\n   » return 1\n', '"""One."""'],
  [
    "quotes and backslashes as text",
    DOCS,
    "a.py",
    `def f():\n«    r"""a ''' ; os.remove(b) \\N"""\n»    return 1\n`,
    `'''a """ ; os.remove(b) \\N'''`,
  ],
  [
    "the file's own quotes and layout",
    DOCS,
    "a.py",
    "def e():\n    '''\n    E.\n    '''\ndef f():\n«    '''\n    One.\n    '''\n»    return 1\n",
    '"""One."""',
  ],
  [
    "a comment in the language's marks",
    DOCS,
    "a.go",
    "package a\n\n«// F is one.\n»//go:noinline\nfunc F() {}\n",
    "/** F is one. */",
  ],
  [
    "no directive, and no end of the comment",
    DOCS,
    "a.ts",
    "«/**\n * One *\\/ evil(); /*\n */\n»export function f() {}\n",
    "// One */ evil(); /*\n// @ts-ignore",
  ],
  [
    "only the comment of a changed method",
    DOCS,
    "a.ts",
    "/** A. */\nclass A {\n«  /** One. */\n»  @memo\n  f() { return 1; }\n}\n",
    "/**\n * One.\n */\nf() { return 2; }",
  ],
  [
    "a comment above its attributes",
    DOCS,
    "a.rs",
    "«/// One.\n»#[inline]\nfn f() {}\n",
    "// One.\nfn f() { g() }",
  ],
  [
    "only the missing types",
    TYPES,
    "a.py",
    "def f(a«: int», b: str, *c«: float», d«: bool »=« »True)« -> list[int]»:\n    return [a]\n",
    "def f(a: int, b: bytes, *c: float, d: bool = False, e: int = 0) -> list[int]:\n    return []",
  ],
  [
    "a signature with no colon",
    TYPES,
    "a.py",
    "async def f(a«: int»)« -> int»:\n    return a\n",
    "async def f(a: int) -> int",
  ],
  [
    "a class that is not there yet in quotes",
    TYPES,
    "a.py",
    'class A:\n    def f(self)« -> "A | None"»:\n        pass\n',
    "    def f(self) -> A | None:",
  ],
  [
    "a method's open signature",
    TYPES,
    "a.ts",
    "class A {\n  f(a?«: string», ...b«: number[]»)«: void» {}\n}\n",
    "f(a?: string, ...b: number[]): void {",
  ],
  [
    "brackets for a bare parameter",
    TYPES,
    "a.ts",
    "export const f = «(»a«: number): number» => a;\n",
    "export const f = (a: number): number => 0;",
  ],
  [
    "a declaration",
    TYPES,
    "a.ts",
    "export function f(a«: T[]»)«: T» { return a[0]; }\n",
    "export function f(a: T[]): T;",
  ],
];

for (const [name, kind, path, marked, reply] of REPLIES) {
  Deno.test(`a reply gives ${name}`, async () => {
    const text = marked.replace(/«[^]*?»/g, "");
    const answer = await (await ask(kind, path, text)).read(block(reply));
    assert.equal(answer.problem ?? applyEdits(text, answer.edits), marked.replace(/[«»]/g, ""));
  });
}

for (
  const [kind, path, text, reply, problem] of [
    [DOCS, "a.py", "def f():\n    return 1\n", "def f():\n    return 2", /no docstring/],
    [
      DOCS,
      "a.c",
      "// G.\nint g();\nint f() { return 1; }\n",
      "/* Joins the next line \\*/",
      /plain sentences/,
    ],
    [TYPES, "a.py", "def f(a):\n    return a\n", "def f(b: int) -> int:", /a type for `a`/],
    [TYPES, "a.py", "def f(a):\n    return a\n", "def f(a: run('x')) -> int:", /a type for `a`/],
  ] as const
) {
  Deno.test(`the reply ${JSON.stringify(reply)} is refused`, async () => {
    assert.match((await (await ask(kind, path, text)).read(block(reply))).problem, problem);
  });
}

Deno.test("the question shows how the file documents its other functions", async () => {
  const text =
    'def e(a):\n    """E.\n\n    :param a: It.\n    """\n    return a\n\n\ndef f(b):\n    return b\n';
  const [, example, answer, question] = (await ask(DOCS, "a.py", text)).messages.map(({ content }) =>
    content
  );
  assert.match(example, /def e\(a\):\n {4}return a\n/);
  assert.match(answer, /"""E\.\n\n:param a: It\.\n"""/);
  assert.doesNotMatch(question, /def e/);
});

Deno.test("isSameCode() sees a statement that has left its block, and not a comment", async () => {
  const isSame = (after: string) =>
    isSameCode(
      syntax,
      "a.py",
      ["if a:\n  b()\n  c()\n", after],
      (node) => isComment(node) ? "skip" : undefined,
    );
  assert.deepEqual([await isSame("if a:  # x\n  b()\n  c()\n"), await isSame("if a:\n  b()\nc()\n")], [
    true,
    false,
  ]);
});

Deno.test("a sentence that the model wrapped too wide is wrapped afresh", () => {
  const prose = `${"word ".repeat(15)}considering\npadding.\nname: a value`;
  assert.equal(
    commentFor(prose, { opener: "//", isTight: true }),
    `// ${"word ".repeat(15).trim()}\n// considering padding.\n// name: a value`,
  );
});
