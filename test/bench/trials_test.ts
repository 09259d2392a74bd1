import assert from "node:assert/strict";
import { defines } from "../../bench/parts/prompts.ts";
import { modelAt, runTrials } from "../../bench/parts/trials.ts";
import { Results } from "../../bench/results.ts";
import { pickTasks } from "../../bench/sets/choose.ts";
import { cutBlock } from "../../bench/sets/task.ts";
import { openTokenizer } from "../../bench/tokenizer.ts";
import { tablesOf, withTables } from "../../bench/tables.ts";
import { Project } from "../support/project.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { block, ScriptedServer } from "../support/scripted_server.ts";

const tokenizer = await openTokenizer();
const body = (expression: string) => `def add(a, b):\n    return ${expression}\n`;
const taskOf = (id: string) => ({
  id,
  set: "real" as const,
  path: "calc.py",
  symbol: "add",
  goal: "Return the sum.",
  before: "",
  broken: body("0"),
  right: body("a + b"),
  after: "",
  test: "grep -q 'a + ' calc.py",
  holdout: "grep -q '+ b' calc.py",
  suite: "grep -q negative calc.py",
  shown: { path: "test.txt", text: "", excerpt: "" },
});

Deno.test(
  "trials are judged with the holdout, capped, resumed, and tabled as they went",
  needsSandbox,
  async () => {
    await using server = new ScriptedServer([
      block("calc.py", body("a + b")),
      block("calc.py", body("a + 1")),
    ]);
    await using kept = await Project.create();
    const results = new Results(kept.root);
    const model = await modelAt(server.url);
    const run = (ids: string[], capSeconds: number) => {
      const sitting = { tokenizer, model, attempts: 1, capSeconds, minutes: Infinity, jobs: 1 } as const;
      return runTrials(
        ids.map(taskOf),
        { ...sitting, ways: ["bare"] },
        results,
        new AbortController().signal,
      );
    };
    await run(["right", "overfitted"], 600);
    server.otherwise = { end: "stall" };
    await run(["right", "overfitted", "slow"], 1);

    assert.deepEqual(
      (await results.rows("trials")).map(({ task, passed, status, wrong }) => [task, passed, status, wrong]),
      [
        ["right", true, "passed", true],
        ["overfitted", false, "failed", undefined],
        ["slow", false, "capped", undefined],
      ],
    );
    const { tokens } = (await results.rows("trials")).at(-1)!;
    assert.ok(tokens!.read > 0 && tokens!.written === 0, "a capped trial counts its own prompt");
    const page = withTables("Text\n<!-- trials -->\nold\n<!-- /trials -->\n", await tablesOf(results));
    assert.match(page, /\| not run \| 1 of 3 passed, 1 of them wrongly, ≥ \d+ s, 1 capped at 1 s \|/);
    assert.doesNotMatch(page, /\bold\b/);
  },
);

Deno.test("a task that passes before any change is refused, not counted", needsSandbox, async () => {
  await using server = new ScriptedServer();
  await using kept = await Project.create();
  const results = new Results(kept.root);
  const model = await modelAt(server.url);
  const sitting = { tokenizer, model, attempts: 1, capSeconds: 600, minutes: Infinity, jobs: 1 } as const;
  const task = { ...taskOf("solved"), broken: body("a + b") };
  await assert.rejects(
    runTrials([task], { ...sitting, ways: ["bare"] }, results, new AbortController().signal),
    /solved passes before any change/,
  );
  assert.deepEqual(await results.rows("trials"), []);
});

Deno.test("tasks are picked by id and by place, and an unknown one is refused", () => {
  const tasks = ["a", "b", "c", "d"].map(taskOf);
  assert.deepEqual(pickTasks(tasks, ["d", "1-2", "2"]).map(({ id }) => id), ["d", "a", "b"]);
  for (const word of ["e", "0", "9"]) assert.throws(() => pickTasks(tasks, [word]), /no task/);
});

Deno.test("a block is cut with its closing line, and without the blank lines after it", () => {
  assert.deepEqual(cutBlock("x\ndef f():\n  a\n\n  b\n\ny\n", "def f("), [
    "x\n",
    "def f():\n  a\n\n  b\n",
    "\ny\n",
  ]);
  assert.deepEqual(cutBlock("function f () {\n  a\n}\ny\n", "function f"), [
    "",
    "function f () {\n  a\n}\n",
    "y\n",
  ]);
});

Deno.test("a prompt holds a definition only where it is defined, not where it is used or imported", () => {
  const uses = "from m import Lexer, LIMIT\nx = parse(self.size, LIMIT)\nif self.size == 1: pass\n";
  const definitions = "class Lexer:\nLIMIT = 3\nfunc (v *V) parse() {\n    self.size: int = 0\n";
  for (const name of ["Lexer", "LIMIT", "parse", ".size"]) {
    assert.deepEqual([defines(uses, name), defines(definitions, name)], [false, true], name);
  }
});
