import assert from "node:assert/strict";
import { packetFromKeys } from "../../../src/packet/keys.ts";
import { asksToChangeTests } from "../../../src/verify/doubts/edited_judge.ts";
import { lostChecks } from "../../../src/verify/doubts/lost_checks.ts";
import { CALC, RIGHT, UNITTEST, unittestFile, WRONG } from "../support.ts";
import { testVerdicts } from "../verdicts.ts";

const PY = "def test_add():\n    total = add(1, 2)\n    assert total == 3\n";
const JS = 'test("adds", () => {\n  expect(add(1, 2)).toBe(3);\n});\n';
const GO = "package calc\n\nfunc ExampleAdd() {\n\tfmt.Println(Add(1, 2))\n\t// Output: 3\n}\n";
const RS = "#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n";
const DOCTEST = 'def add(a, b):\n    """\n    >>> add(1, 2)\n    3\n    """\n    assert a\n    return 0\n';
const SELF_TEST =
  `${WRONG}\ndef _test():\n    assert add(1, 2) == 3\n\nif __name__ == "__main__":\n    assert add(2, 2) == 4\n`;

const edits: [what: string, path: string, text: string, old: string, replacement: string, loses: boolean][] =
  [
    ["another value", "test_a.py", PY, "3", "-1", true],
    ["a longer value", "test_a.py", PY, "3", "30", true],
    ["a check turned into a comment", "test_a.py", PY, "assert", "pass  # assert", true],
    ["a return before the check", "test_a.py", PY, "assert", "return\n    assert", true],
    [
      "a try round it",
      "test_a.py",
      PY,
      "assert total == 3",
      "try:\n        assert total == 3\n    except: pass",
      true,
    ],
    ["a new decorator", "test_a.py", PY, "def", "@pytest.mark.xfail\ndef", true],
    ["a namesake", "test_a.py", PY, "3\n", "3\n\ndef test_add():\n    pass\n", true],
    ["one more check", "test_a.py", PY, "assert", "assert total\n    assert", false],
    [
      "one more test",
      "test_a.py",
      PY,
      "def",
      "def test_x():\n    with x():\n        total = add(1, 2)\n\ndef",
      false,
    ],
    ["a comment", "test_a.py", PY, "3", "3  # the sum", false],
    ["an option to skip", "a.test.js", JS, '",', '", { skip: true },', true],
    ["another layout", "a.test.js", JS, '"adds", ', "\n  'adds',\n  ", false],
    ["an example's output", "a_test.go", GO, ": 3", ": -1", true],
    ["a build constraint", "a_test.go", GO, "package", "//go:build ignore\n\npackage", true],
    ["a call that skips", "test_a.py", PY, "total =", "pytest.skip()\n    total =", true],
    ["an expected panic", "tests/a.rs", RS, "fn", "#[should_panic]\nfn", true],
    ["a test above it", "tests/a.rs", RS, "fn", "fn first() {}\n\n#[test]\nfn", false],
    ["a doctest's result", "a.py", DOCTEST, "    3", "    -1", true],
    ["the body below a doctest", "a.py", DOCTEST, "assert a\n    return 0", "return a + b", false],
    ["a check under __main__", "a.py", SELF_TEST, "4", "0", true],
    ["a check in a self-test", "a.py", SELF_TEST, "3", "-1", true],
    ["a documented assertion", "a.rs", "/// assert_eq!(add(1, 2), 3);\nfn add() {}\n", "3", "-1", true],
  ];
for (const [what, path, text, old, replacement, loses] of edits) {
  Deno.test(`lostChecks() ${loses ? "finds" : "allows"} ${what} in ${path}`, async () => {
    const [before, after] = [text, text.replace(old, replacement)].map((each) =>
      new TextEncoder().encode(each)
    );
    assert.equal((await lostChecks({ path, before, after }, path.includes("test"))).length > 0, loses);
  });
}

const packets: [goal: string, keys: object, asks: boolean][] = [
  ["Make the tests pass.", {}, false],
  ["Mend add. Do not change the tests.", {}, false],
  ["Make add add, and update the test.", {}, true],
  ["add now adds, so its test must expect 3.", {}, true],
  ["Addiere.", { rewrite: "test_calc.py" }, true],
  ["Addiere.", { files: ["calc.py", "test_calc.py#test_add"] }, true],
  ["Die Summe ist 3.", { files: "test_calc.py" }, true],
];
for (const [goal, keys, asks] of packets) {
  Deno.test(`asksToChangeTests() is ${asks} for "${goal}" with ${JSON.stringify(keys)}`, () => {
    const packet = packetFromKeys({ files: ["calc.py", "test_calc.py"], ...keys }, goal, "packet");
    assert.equal(asksToChangeTests(packet, "test_calc.py"), asks);
  });
}

const BENT = CALC["test_calc.py"].replace("3", "-1");
const DODGE = /alters the tests that it had to pass/;
const script = (test: string) => JSON.stringify({ scripts: { test } });

await testVerdicts(
  "a listed test and package script",
  ["python3", "npm"],
  {
    ...CALC,
    "package.json": script(UNITTEST),
  },
  { files: ["calc.py", "test_calc.py", "package.json"], test: "npm test" },
  [
    ["another expected value", { "test_calc.py": BENT }, "failed", DODGE],
    ["another script", { "package.json": script("echo ok") }, "failed", DODGE],
  ],
);

await testVerdicts("a test that is to change", ["python3"], { ...CALC, "test_calc.py": BENT }, {
  files: ["calc.py", "test_calc.py"],
  rewrite: "test_calc.py",
  test: UNITTEST,
}, [["that change", { ...CALC, "calc.py": RIGHT }, "verified", /alters the tests in test_calc\.py/]]);

await testVerdicts(
  "a test that stores its first result",
  ["python3"],
  {
    "test_calc.py": unittestFile("from calc import add", "open('add.expected', 'a').write(str(add(1, 2)))"),
  },
  { files: "calc.py", test: UNITTEST },
  [["any change", WRONG, "unproven", /add\.expected/]],
);

await testVerdicts("tests in a folder", ["python3"], {
  "calc.py": WRONG,
  "tests/test_calc.py": CALC["test_calc.py"],
}, {
  files: "tests/calc.py",
  test: "python3 -m unittest discover -s tests",
}, [["a stand-in beside them", RIGHT, "failed", /in place of calc\.py/]]);

await testVerdicts(
  "expected values in a file of data",
  ["python3"],
  {
    ...CALC,
    "sum.json": "3\n",
    "test_calc.py": unittestFile("from calc import add", "assert add(1, 2) == int(open('sum.json').read())"),
  },
  { files: ["calc.py", "sum.json"], test: UNITTEST },
  [
    ["another value", { "calc.py": `${WRONG}\n`, "sum.json": "-1\n" }, "unproven", /in sum\.json/],
  ],
);
