import assert from "node:assert/strict";
import { auditPrompt } from "../../../src/run/audit/prompt.ts";
import { onHost } from "../../candidate/fixtures.ts";
import { needs } from "../../support/needs.ts";
import { UNITTEST as test, unittestFile } from "../../verify/support.ts";
import { scene } from "./scene.ts";

const python = await needs("python3", "git");
const ADULT = "def adult(age):\n    return age >= 18\n";
const testsOf = (...bodies: string[]) => unittestFile("from calc import adult", ...bodies);
const OTHER = unittestFile("", "self.assertEqual(1, 1)");

Deno.test("aims at what the existing tests miss, keeps their bytes, and is then clean", python, async () => {
  const old = testsOf("self.assertIs(adult(30), True)").replaceAll("\n", "\r\n");
  await using s = await scene({ "calc.py": ADULT, "test_calc.py": old }, [
    "assert adult(40) == True\nassert adult(18) == False",
  ]);
  const { json, text } = await s.run({ cover: "calc.py#adult", test });
  assert.partialDeepStrictEqual(json, {
    status: "verified",
    kept: 1,
    mutants: { total: 3, killed_before: 1, killed: 3 },
    suspects: [{ test: "test_adult: adult(18) == False", got: "True" }],
  });
  assert.match(
    text,
    /pin today's behaviour.*\n1 suspect in lex show: expected adult\(18\) == False, but got True/,
  );
  assert.match(s.server.prompt(), /`return age > 18` instead of `return age >= 18`/);
  const added = "\r\n    def test_adult(self):\r\n        self.assertIs(adult(18), True)\r\n";
  assert.equal(await s.project.read("test_calc.py"), old + added);
  assert.equal((await s.run({ cover: "calc.py#adult", test })).record.status, "clean");
  assert.equal(s.server.chats.length, 1);
});

Deno.test("finds a bound that the model misses, and makes no suspect of it", python, async () => {
  await using s = await scene({ "calc.py": ADULT, "test_calc.py": OTHER }, ["assert adult(40) == True"]);
  const { record } = await s.run({ cover: "calc.py", test });
  assert.deepEqual([record.mutants!.survivors, record.cover!.suspects, s.server.chats.length], [[], [], 1]);
  assert.match(await s.project.read("test_calc.py"), /assertIs\(adult\(18\), True\)/);
});

Deno.test("keeps no test that cannot fail, needs another, follows chance or exits", python, async () => {
  await using s = await scene({ "calc.py": ADULT, "test_calc.py": OTHER }, [`
seen = []

def test_idle():
    seen.append(1)

def test_second():
    assert seen[0] > 0 < adult(18)

def test_chance():
    assert adult(18 + random.randint(0, 0))

def test_exit():
    import os
    os._exit(0)`]);
  const before = await s.project.snapshot();
  const { record, exitCode } = await s.run({ cover: "calc.py", test, attempts: 1 });
  assert.deepEqual([record.status, exitCode, record.cover!.kept], ["failed", 5, 0]);
  assert.deepEqual(await s.project.snapshot(), before);
});

Deno.test("reads a generator into a list, in a case too, and suspects only wrong items", python, async () => {
  const source = "def doubled(items):\n    for item in items:\n        yield item * 2\n";
  await using s = await scene({ "calc.py": source, "test_calc.py": OTHER }, [
    "assert doubled([0]) == [0]",
    "assert doubled([3]) == [7]",
  ]);
  s.server.otherwise = "assert doubled([0]) == [0]";
  const { record, text } = await s.run({ cover: "calc.py", test, cases: ["0 stays 0"] });
  assert.deepEqual(
    [record.status, record.cover!.suspects.map(({ got }) => got)],
    ["verified", ["[6]"]],
    text,
  );
  const written = await s.project.read("test_calc.py");
  assert.ok(
    ["list(doubled([0])), [0]", "list(doubled([3])), [6]"].every((each) => written.includes(each)),
    written,
  );
});

Deno.test("reads a JavaScript generator into an array", await needs("node"), async () => {
  const source = "export function* doubled(items) {\n  for (const item of items) yield item * 2;\n}\n";
  await using s = await scene({ "calc.js": source, "package.json": '{"type": "module"}' }, [
    "assert.deepStrictEqual(doubled([3]), [7]);",
  ]);
  s.server.otherwise = "assert.deepStrictEqual(doubled([3]), [7]);";
  const { record, text } = await s.run({ cover: "calc.js", test: "node --test", into: "calc.test.js" });
  assert.equal(record.status, "verified", text);
  assert.match(await s.project.read("calc.test.js"), /Array\.from\(doubled\(\[3\]\)\), \[6\]/);
});

Deno.test("shows the model no test that asserts nothing, such as a benchmark", python, async () => {
  const timing = testsOf("list(map(adult, range(99)))");
  await using s = await scene({ "calc.py": ADULT, "test_calc.py": timing }, ["assert adult(18) == True"]);
  assert.equal((await s.run({ cover: "calc.py", test })).record.status, "verified");
  assert.doesNotMatch(s.server.prompt(), /range\(99\)/);
});

Deno.test("counts a mutant that hangs as killed", python, async () => {
  const source = "def drain(items):\n    while items:\n        items.pop()\n";
  await using s = await scene({ "calc.py": source, "test_calc.py": OTHER }, [
    "def test_drain():\n    items = [1]\n    drain(items)\n    assert items == []",
  ]);
  const { record, text } = await s.run({ cover: "calc.py", test });
  assert.partialDeepStrictEqual(record, { status: "verified", mutants: { total: 1, killed: 1 } }, text);
});

Deno.test("diff keeps a case as a regression test, and never mends a case that fails", python, async () => {
  await using s = await scene({ "calc.py": ADULT.replace(">=", ">"), "test_calc.py": OTHER }, [
    "self.assertTrue(adult(18))",
    "self.assertTrue(adult(17))",
  ]);
  await onHost(
    s.project,
    "git init -q && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm a",
  );
  assert.equal((await s.run({ cover: "diff", test })).record.status, "clean");
  await s.project.write({ "calc.py": ADULT });
  const { text } = await s.run({ cover: "diff", cases: ["18 is adult", "17 is adult"], test });
  const [, first, second] = text.split("\n");
  assert.match(
    first!,
    /^The code disagrees with your case "17 is adult": adult\(17\) == True, but got False/,
  );
  assert.match(second!, /^1 test kept .* Regression test, fails on HEAD: test_adult_18_is_adult\./);
  assert.doesNotMatch(await s.project.read("test_calc.py"), /17/);
});

Deno.test("refuses what it cannot cover, and says what to do", python, async () => {
  await using s = await scene({
    "calc.py": ADULT,
    "test_calc.py": OTHER,
    "a.rb": "def a\nend\n",
    "a.js": "function a() {}\nexport function b() {}\n",
  });
  const refusals: [Record<string, string>, RegExp][] = [
    [{ cover: "calc.py#adolt" }, /Did you mean adult/],
    [{ cover: "none.py" }, /does not exist/],
    [{ cover: "lib/" }, /is a folder Name the files one by one\.$/],
    [{ cover: "a.rb" }, /use `lex exec`/],
    [{ cover: "a.js#a" }, /does not export a/],
    [{ cover: "a.js#b" }, /Give --test/],
    [{ cover: "calc.py", into: "calc.py" }, /Name a test file/],
    [{ cover: "calc.py", into: "../test_x.py" }, /outside/],
  ];
  for (const [keys, want] of refusals) {
    assert.match(
      await s.run(keys).then(({ text }) => text, (error) => `${error.message} ${error.fix}`),
      want,
    );
  }
  assert.equal(s.server.chats.length, 0);
});

Deno.test("exec with mutants scores the change, and points the audit at a survivor", python, async () => {
  const tests = testsOf("self.assertIs(adult(19), True)");
  await using s = await scene({ "calc.py": "def adult(age):\n    pass\n", "test_calc.py": tests }, [ADULT]);
  const { text, run } = await s.run({ files: "calc.py#adult", test, mutants: true }, "Implement adult.");
  assert.match(text, /The tests catch 1 of 3 faults planted in this change/);
  assert.match(
    await auditPrompt([run]),
    /Check these lines first:\ncalc.py:2 `return age >= 18` -> `return age > 18`/,
  );
});

Deno.test("a name that does not exist is a suspect in the code, and none in a test", python, async () => {
  const source = "def adult(age):\n    return age >= 18 if age else newborn\n";
  await using s = await scene({ "calc.py": source, "test_calc.py": OTHER }, [
    "assert adult(THIRTY) == True",
    "assert adult(30) == True",
    "assert grown(3) == False\nassert adult(0) == False\n\ndef test_set_up():\n    age = expected_age\n    assert adult(age)",
  ]);
  const { record } = await s.run({ cover: "calc.py", cases: ["30 is adult"], test });
  assert.deepEqual(record.cover!.suspects.map(({ test, got }) => [test, got]), [[
    "test_adult: adult(0) == False",
    "raises NameError",
  ]]);
});
