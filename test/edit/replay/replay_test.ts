import assert from "node:assert/strict";
import { readGrammar } from "../../../src/core/runtime.ts";
import { Syntax } from "../../../src/syntax/parsers.ts";
import { lessonOf, replaysIn } from "../../../src/tasks/sites/replays.ts";
import { WovenFile } from "../../../src/tasks/sites/weave.ts";
import { applyEdits } from "../../../src/text/spans.ts";

const syntax = new Syntax(readGrammar);

const sitesIn = (file: WovenFile, search: RegExp) =>
  [...file.text.matchAll(new RegExp(search, "g"))].map(({ index, 0: message }) => (
    {
      path: file.path,
      line: file.indexAt(index) + 1,
      span: { start: index, end: index + message.length },
      rule: "",
      message,
    }
  ));

/** What `other` becomes by the edit from `before` to `after`. */
async function replayed(path: string, search: RegExp, before: string, after: string, other: string) {
  const [first, second] = [new WovenFile(path, before), new WovenFile(path, other)];
  const sites = sitesIn(first, search);
  const edit = { path, sites, kin: "f", edits: [{ start: 0, end: before.length, text: after }] };
  const lesson = await lessonOf(syntax, first, edit, sites);
  const made = await replaysIn(syntax, second, sitesIn(second, search), () => [lesson]);
  return applyEdits(other, made.flatMap(({ edits }) => edits));
}

const go = (body: string) => `package a\n\nfunc f() {\n\t${body}\n}\n`;
const EQUAL = ["a.py", /self\.assert\w+/, "self.assertEqual(f(1), 2)\n", "assert f(1) == 2\n"] as const;
const RENAME = ["a.py", /old\(/, "x = old(a)\n", "x = new(a)\n"] as const;
const READ = [
  "a.go",
  /ioutil\./,
  go("b, err := ioutil.ReadFile(p)"),
  go("b, err := os.ReadFile(p)"),
] as const;
const FROM = [
  "a.py",
  /raise \w+/,
  "try:\n    f()\nexcept A as e:\n    raise B(1)\n",
  "try:\n    f()\nexcept A as e:\n    raise B(1) from e\n",
] as const;

const cases: [string, readonly [string, RegExp, string, string], other: string, want?: string][] = [
  ["takes other values", EQUAL, "self.assertEqual(g.h, [1, 2])\n", "assert g.h == [1, 2]\n"],
  [
    "brackets a value that the new operator would take apart",
    EQUAL,
    "self.assertEqual(a or b, a < b)\n",
    "assert (a or b) == (a < b)\n",
  ],
  [
    "leaves a value that binds tightly as it is",
    EQUAL,
    "self.assertEqual(a + b, 3)\n",
    "assert a + b == 3\n",
  ],
  ["inserts text as text", EQUAL, `self.assertEqual("$& $1 \\n", "😀")\n`, `assert "$& $1 \\n" == "😀"\n`],
  ["leaves another method alone", EQUAL, "self.assertIn(a, b)\n"],
  ["leaves another number of arguments alone", EQUAL, "self.assertEqual(a, b, 'why')\n"],
  ["does not move a spread", EQUAL, "self.assertEqual(a, *b)\n"],
  ["does not lose a comment", EQUAL, "self.assertEqual(a,  # why\n    b)\n"],
  [
    "works in another kind of statement",
    RENAME,
    "if y:\n    return [old(b + 1)]\n",
    "if y:\n    return [new(b + 1)]\n",
  ],
  ["keeps the layout of a call", RENAME, "old(\n    b,\n)\n", "new(\n    b,\n)\n"],
  ["does not take a comment for code", RENAME, "# old(a)\n"],
  ["goes by the member, and not by its package alone", READ, go("b, err := ioutil.ReadAll(r)")],
  ["changes a member's package", READ, go("return ioutil.ReadFile(a + b)"), go("return os.ReadFile(a + b)")],
  [
    "swaps arguments",
    ["a.js", /old\(/, "old(a, 1);\n", "fresh(1, a);\n"],
    "x = old(b.c, 2);\n",
    "x = fresh(2, b.c);\n",
  ],
  ["does not copy a constant that the new code has by chance", [
    "a.py",
    /old\(/,
    "old(0)\n",
    "new(0, start=0)\n",
  ], "old(5)\n"],
  [
    "keeps a loose result out of a tighter place",
    ["a.py", /empty\(/, "x = empty(a)\n", "x = len(a) == 0\n"],
    "y = empty(b) + 1\n",
  ],
  [
    "learns each site of a line by itself",
    ["a.py", /List|Dict/, "x: Dict[str, List[int]]\n", "x: dict[str, list[int]]\n"],
    "y: List[Foo]\n",
    "y: list[Foo]\n",
  ],
  [
    "uses a local name where it is declared alike",
    FROM,
    "try:\n    g()\nexcept C as e:\n    raise B(2)\n",
    "try:\n    g()\nexcept C as e:\n    raise B(2) from e\n",
  ],
  ["does not use a local name that is missing", FROM, "try:\n    g()\nexcept C as error:\n    raise B(2)\n"],
  [
    "indents new lines for their place",
    ["a.py", /old\(/, "def f():\n    old(a)\n", "def f():\n    check(a)\n    new(a)\n"],
    "if x:\n    if y:\n        old(b)\n",
    "if x:\n    if y:\n        check(b)\n        new(b)\n",
  ],
  [
    "changes the same words in prose",
    ["a.md", /ioutil\./, "Use ioutil.ReadFile.\n", "Use os.ReadFile.\n"],
    "See ioutil.ReadFile, ioutil.ReadAll\n",
    "See os.ReadFile, ioutil.ReadAll\n",
  ],
];
for (const [name, lesson, other, want = other] of cases) {
  Deno.test(`a replay ${name}`, async () => assert.equal(await replayed(...lesson, other), want));
}

Deno.test("a renamed generic type is replayed whatever its arguments are", async () => {
  const other = "b: Tuple[str, Set[int], bytes]\n";
  assert.equal(
    await replayed("a.py", /Tuple\[/, "a: Tuple[int]\n", "a: tuple[int]\n", other),
    other.replace("Tuple", "tuple"),
  );
});

Deno.test("in prose, an edit of what touches the match is replayed where that is the same", async () => {
  assert.equal(
    await replayed(
      "a.md",
      /ioutil/,
      'use "io/ioutil"\n',
      'use "io"\n',
      '"io/ioutil", x/ioutil, "io/ioutil.A"\n',
    ),
    '"io", x/ioutil, "io/ioutil.A"\n',
  );
});
