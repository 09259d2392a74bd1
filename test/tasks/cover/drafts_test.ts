// From a reply to a test file, with what the probes would have reported given by the case.
import assert from "node:assert/strict";
import { readGrammar } from "../../../src/core/runtime.ts";
import { Syntax } from "../../../src/syntax/parsers.ts";
import { folded, gathered } from "../../../src/tasks/cover/fold.ts";
import { fewest } from "../../../src/tasks/cover/keeper.ts";
import { mended, readingsIn } from "../../../src/tasks/cover/mend.ts";
import { aimedQuestion, caseQuestion, openingQuestion } from "../../../src/tasks/cover/question.ts";
import { readTests } from "../../../src/tasks/cover/read_tests.ts";
import { kitFor } from "../../../src/tasks/cover/style.ts";
import { TestFile } from "../../../src/tasks/cover/test_file.ts";
import { varied } from "../../../src/tasks/cover/vary.ts";
import { cargo } from "../../../src/verify/runners/cargo.ts";
import { go } from "../../../src/verify/runners/go.ts";
import { jest } from "../../../src/verify/runners/jest.ts";
import { pytest } from "../../../src/verify/runners/pytest.ts";
import { RUNNERS } from "../../../src/verify/runners/registry.ts";

const syntax = new Syntax(readGrammar);
const PROJECTS = {
  py: [pytest, "test_a.py", "def f(n):\n    if n < 0:\n        raise KeyError(n, 50)\n    return n\n"],
  js: [jest, "a.test.js", "export function f(n) {\n  return n;\n}\n"],
  go: [go, "a_test.go", "package a\n\nfunc f(n int) int {\n\treturn n\n}\n"],
  rs: [cargo, "a.rs", "fn f(n: u8) -> String {\n    n.to_string()\n}\n"],
} as const;
type Ending = keyof typeof PROJECTS;

async function fileFor(ending: Ending, neighbour = "") {
  const [runner, into, text] = PROJECTS[ending];
  const desk = {
    source: `a.${ending}`,
    into,
    runner: RUNNERS.indexOf(runner),
    taken: [],
    imports: [],
    neighbour: { path: "other", text: neighbour },
  };
  const subject = { path: desk.source, symbol: "f", place: 0, isChanged: false, cases: [] };
  return new TestFile(await kitFor(syntax, desk, subject, text));
}

const lines = (code = "") => code.split("\n").map((line) => line.trim());

const mends: [name: string, ending: Ending, reply: string, seen: string[], want?: string][] = [
  ["a wrong value", "py", "assert f(1) == 2, 'is 2'", ["differs plain 1"], "assert f(1) == 1"],
  ["a value on the left", "py", "assert 2 == f(1)", ["differs plain 1"], "assert 1 == f(1)"],
  ["a variable", "py", "want = 2\nassert f(1) == want", ["differs plain 1"], "want = 1"],
  ["None", "py", "assert f(1) == 2", ["differs plain None"], "assert f(1) is None"],
  [
    "a long fraction",
    "py",
    "assert f(1) == 2",
    ["differs plain 0.333333333333"],
    "assert f(1) == pytest.approx(0.333333333333)",
  ],
  [
    "an error that the code raises",
    "py",
    "assert f(-1) == 0",
    ["differs raised KeyError"],
    "with pytest.raises(KeyError):",
  ],
  [
    "an error that is not raised",
    "py",
    "with pytest.raises(KeyError):\n    f(0)",
    ["differs plain 0"],
    "assert f(0) == 0",
  ],
  ["no accidental error", "py", "assert f('') == 0", ["differs raised TypeError"]],
  ["no object", "py", "assert f(1) == 2", ["differs opaque <A at 0x1>"]],
  ["no path", "py", "assert f(1) == ''", ["differs plain '/tmp/x'"]],
  ["no time", "py", "assert f(1) == 2", [`differs plain ${Date.now()}`]],
  ["no relation of two calls", "py", "assert f(1) == f(2)", ["differs plain 1"]],
  ["no call on which the user disagrees", "py", "assert f(7) == 7", ["same plain 7"]],
  [
    "a row of a table",
    "py",
    '@pytest.mark.parametrize("n, want", [(1, 1), (2, 5)])\ndef test_f(n, want):\n    assert f(n) == want',
    ["same plain 1", "differs plain 2"],
    '@pytest.mark.parametrize("n, want", [(1, 1), (2, 2)])',
  ],
  [
    "a list, by its content",
    "js",
    "expect(f(1)).toBe(2);",
    ["differs plain [1]"],
    "expect(f(1)).toEqual([1]);",
  ],
  ["a Rust string", "rs", 'assert_eq!(f(1), "2");', ['differs plain "1"'], 'assert_eq!(f(1), "1");'],
];
for (const [name, ending, reply, seen, want] of mends) {
  Deno.test(`mended() mends ${name}`, async () => {
    const file = await fileFor(ending);
    const readings = readingsIn(seen.map((each) => `lex-value 1000 ${each} lex-type  lex-end`).join("\n"));
    const draft = mended(
      { file, root: "/repo", disputed: new Set(["f(7)"]) },
      readTests(file, reply, 1)[0]!,
      readings,
    );
    assert.ok(want ? lines(draft?.code).includes(want) : !draft, draft?.code);
  });
}

const layouts: [name: string, ending: Ending, neighbour: string, reply: string, want: string][] = [
  [
    "bare assertions as one test, and one with set-up apart",
    "py",
    "",
    "n = 5\nassert f(1) == 1  # one\nn = 2\nassert f(n) == 2\nassert f(3) == 3\nassert f(4",
    "def test_f():\n    assert f(1) == 1\n    assert f(3) == 3\n\n\ndef test_f():\n    n = 2\n    assert f(n) == 2\n",
  ],
  [
    "a table, as the project has",
    "py",
    '@pytest.mark.parametrize("a", [1])\ndef test_g(a):\n    assert g(a) == 1\n',
    "assert f(1) == 1\nassert f(2) == 2",
    'import pytest\n\n\n@pytest.mark.parametrize(\n    "n, expected",\n    [\n        (1, 1),\n        (2, 2),\n    ],\n)\ndef test_f(n, expected):\n    assert f(n) == expected\n',
  ],
  [
    "the project's assertion, quotes and lack of semicolons",
    "js",
    "it('g', () => {\n\texpect(g('a')).toStrictEqual('a')\n})\n",
    'test("one", () => {\n    assert.equal(f("x"), "x");\n});',
    "it('one', () => {\n\texpect(f('x')).toStrictEqual('x')\n})\n",
  ],
  [
    "bare assertions as one test in Go",
    "go",
    "",
    "if f(1) != 1 {\n\tt.Fail()\n}\nif f(2) != 2 {\n\tt.Fail()\n}",
    'package a\n\nimport "testing"\n\nfunc TestF(t *testing.T) {\n\tif f(1) != 1 {\n\t\tt.Fail()\n\t}\n\tif f(2) != 2 {\n\t\tt.Fail()\n\t}\n}\n',
  ],
  [
    "a table in Go",
    "go",
    "package a\n\nvar cases = []struct{ n int }{}\n",
    [1, 2].map((n) =>
      `func Test${n}(t *testing.T) {\n\tif got := f(${n}); got != ${n} {\n\t\tt.Fail()\n\t}\n}`
    ).join("\n"),
    'package a\n\nimport "testing"\n\nfunc TestF(t *testing.T) {\n\ttests := []struct {\n\t\tn    int\n\t\twant int\n\t}{\n\t\t{1, 1},\n\t\t{2, 2},\n\t}\n' +
    '\tfor _, tt := range tests {\n\t\tif got := f(tt.n); got != tt.want {\n\t\t\tt.Errorf("f(%v) = %v, want %v", tt.n, got, tt.want)\n\t\t}\n\t}\n}\n',
  ],
];
for (const [name, ending, neighbour, reply, want] of layouts) {
  Deno.test(`a test file has ${name}`, async () => {
    const file = await fileFor(ending, neighbour);
    assert.equal(file.render(null, gathered(file, folded(file, readTests(file, reply, 1)))), want);
  });
}

const briefing = { goal: "", reading: [] };

Deno.test("the questions share their start, and that about a case hides the code", async () => {
  const file = await fileFor("py");
  const opening = openingQuestion(file, briefing);
  const aimed = aimedQuestion(file, briefing, [{ was: "if n < 0:", now: "if n <= 0:" }]);
  assert.ok(aimed.startsWith(opening.slice(0, opening.lastIndexOf("\n"))));
  assert.match(aimed, /`if n <= 0:` instead of `if n < 0:`/);
  assert.doesNotMatch(caseQuestion(file, briefing, "1 is 1"), /KeyError/);
});

Deno.test("a question shows the project's test where the function needs a fixture", async () => {
  const example = "def test_f(store):\n    assert f(store) == 1";
  assert.ok(openingQuestion(await fileFor("py", `${example}\n`), briefing).includes(example));
});

Deno.test("fewest() prefers the test that kills most, and then the shortest", () => {
  const [a, b, c, d] = ["a", "bb", "c", "dd"].map((code, id) => ({
    id,
    name: "",
    code,
    imports: [],
    helpers: [],
  }));
  assert.deepEqual(fewest(new Map([[1, [a!, b!]], [2, [b!]], [3, [d!, c!]], [4, []]]), []), [b, c]);
});

const variations: [name: string, ending: Ending, reply: string, want: string[]][] = [
  ["a number, with the code's bound and no word of an error", "py", "assert f(7) == 7", ["0", "1", "8", "6"]],
  ["a flag, and no key", "py", "assert f({'a': True}) == 1", ["{'a': False}"]],
  ["a string", "js", "expect(f('ab')).toBe('ab');", ["''", "'b'", "'a'", "'AB'", "' ab '"]],
  [
    "nothing in a test of several steps",
    "py",
    "def test_f():\n    assert f(1) == 1\n    assert f(2) == 2",
    [],
  ],
];
for (const [name, ending, reply, want] of variations) {
  Deno.test(`varied() varies ${name}`, async () => {
    const file = await fileFor(ending);
    const drafts = varied(file.kit, readTests(file, reply, 1), [{ line: 2 }, { line: 3 }], {
      limit: 9,
      isNew: () => true,
    });
    assert.deepEqual(drafts.map(({ code }) => /\bf\((.*?)\)/.exec(code)![1]), want);
  });
}

for (
  const [written, want] of [
    ['import { sep } from "path";', 'const { sep } = require("path");'],
    ["import { delimiter as sep } from 'path';", 'const { delimiter: sep } = require("path");'],
    ['import * as sep from "path";', 'const sep = require("path");'],
  ]
) {
  Deno.test(`a CommonJS test file requires what a reply imports: ${written}`, async () => {
    const file = await fileFor("js", 'const { f } = require("./a");\n\ntest("f", () => {\n  f(1);\n});\n');
    const text = file.render(null, readTests(file, `${written}\nexpect(f(sep)).toBe(1);`, 1));
    assert.ok(lines(text).includes(want), text);
  });
}
