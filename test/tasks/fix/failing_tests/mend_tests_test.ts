import assert from "node:assert/strict";
import { runProcess } from "../../../../src/core/process.ts";
import { estimateTokens } from "../../../../src/core/text.ts";
import { presentRun } from "../../../../src/run/receipt/present.ts";
import { verifyRun } from "../../../../src/run/recheck/reverify.ts";
import { execPackets } from "../../../../src/tasks/exec/exec.ts";
import { needs } from "../../../support/needs.ts";
import { Project } from "../../../support/project.ts";
import { written } from "../../../support/samples.ts";
import { type Script, ScriptedServer, weighed } from "../../../support/scripted_server.ts";

const python = await needs("python3");

const RIGHT = {
  rate: "def rate(count):\n    if count > 9:\n        return 90\n    return 100\n",
  total: "def total(count):\n    return count * rate(count) // 10\n",
  label: "def label(name):\n    return name.upper()\n",
};
const WRONG = { rate: RIGHT.rate.replace("90", "91"), label: RIGHT.label.replace("upper", "lower") };
const shop = (wrong: Partial<typeof RIGHT>) => Object.values({ ...RIGHT, ...wrong }).join("\n\n");
const TESTS = `import unittest
from shop import *


class ShopTest(unittest.TestCase):
    def test_few(self):
        self.assertEqual(total(1), 10)

    def test_many(self):
        self.assertEqual(total(10), 90)

    def test_shouts(self):
        self.assertEqual(label("a"), "A")
`;

const askedFor = (prompt: string) => /Task: `(\w+)`/.exec(prompt)![1];

/** A model that knows these definitions, and declines the rest. */
const knowing = (answers: Record<string, string>): Script => ({ messages }) => {
  const code = answers[askedFor(messages[1].content)];
  return code
    ? `\`\`\`python path=shop.py\n${code}\`\`\``
    : "```text path=EXECUTOR_CANNOT.md\nIt looks right.\n```";
};

async function scene(code: string, model: Script, files = {}) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer());
  server.otherwise = model;
  const project = stack.use(
    await Project.create({ "shop.py": code, "test_shop.py": TESTS, ...files }, server),
  );
  const fix = async (keys = "", signal?: AbortSignal) => {
    const packet = written(`---\nfix: python3 -S -m unittest\n${keys}\n---\n`);
    const run = await execPackets(await project.job({ sandbox: "off" }, signal), packet, { apply: true });
    return { ...run.record, run, text: (await presentRun(run)).text };
  };
  const asked = () => server.chats.map(({ messages }) => askedFor(messages[1].content));
  return { server, project, fix, asked, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test("two faults are mended in turn, each shown its own failure", python, async () => {
  await using s = await scene(shop(WRONG), knowing(RIGHT));
  const { status, sites, text } = await s.fix();
  assert.deepEqual([status, sites.done, sites.left, s.asked().sort()], ["verified", 2, [], [
    "label",
    "rate",
  ]]);
  assert.equal(await s.project.read("shop.py"), shop({}));
  assert.match(text, /3 tests passed/);
  const prompt = s.server.prompt(s.asked().indexOf("rate"));
  assert.ok(prompt.includes("91 != 90") && !prompt.includes("FAIL: test_shouts"), prompt);
  const commands = s.project.events.filter((event) => event.stage === "change").map(({ command }) => command);
  assert.match(commands[0], /-k \S*test_many/);
});

Deno.test("progress promises no more attempts than the places allow", python, async () => {
  await using s = await scene(shop({ label: WRONG.label }), knowing({ label: WRONG.label }));
  await s.fix("attempts: 2");
  const started = s.project.events.filter(({ type }) => type === "attempt_started");
  assert.deepEqual(started.map(({ of }) => of), started.map(() => started.length));
});

Deno.test("the forks of a small model's first reply do not use up its tries", python, async () => {
  await using s = await scene(shop({ label: WRONG.label }), { end: "stall" });
  Object.assign(s.server.models[0], { parameters: 3e9, leavesOpen: true });
  s.server.script.push(
    weighed("def label(name):\n    return name", [".lower", ".upper", 0.2], "()\n```"),
    "()\n```",
  );
  const { status, attempts, text } = await s.fix("attempts: 1");
  assert.deepEqual([status, attempts.length], ["verified", 2], text);
  assert.equal(await s.project.read("shop.py"), shop({}));
});

Deno.test("one fault of two is `partial`, and the other's places are listed", python, async () => {
  await using s = await scene(shop(WRONG), knowing({ label: RIGHT.label }));
  const { status, applied, sites, text } = await s.fix();
  assert.deepEqual([status, applied, sites.left.map(({ rule }) => rule)], ["partial", true, [
    "rate",
    "total",
  ]]);
  assert.equal(await s.project.read("shop.py"), shop({ rate: WRONG.rate }));
  assert.match(text, /Fixed shop.py#label\. 1 test fails:[^]*91 != 90[^]*shop\.py:1 rate/);
});

Deno.test("a change that dodges the tests or breaks another is never kept", python, async () => {
  const dodges = [
    "def rate(count):\n    if count > 9:\n        import unittest\n        raise unittest.SkipTest()\n    return 100\n",
    "def rate(count):\n    import os\n    os._exit(0)\n",
    "def rate(count):\n    return 90\n",
  ];
  await using s = await scene(
    shop({ rate: WRONG.rate }),
    (request) =>
      knowing(askedFor(request.messages[1].content) === "rate" ? { rate: dodges.shift() } : {})(request),
  );
  const { status, files, sites, text } = await s.fix();
  assert.deepEqual([status, files, dodges], ["failed", [], []]);
  assert.deepEqual(sites.left.map(({ line, why }) => [line, why]), [[1, "3 attempts failed"], [
    7,
    "the model declined",
  ]]);
  assert.match(text, /91 != 90/);
  assert.ok(estimateTokens(text) < 400);
});

Deno.test(
  "a change that looks for the test's own values is `unproven` until it is corrected, and is not applied",
  python,
  async () => {
    const rate = WRONG.rate.replace("    if", "    if count == 10:\n        return 90\n    if");
    await using s = await scene(shop({ rate: WRONG.rate }), knowing({ rate }));
    const { status, applied, text, run } = await s.fix("attempts: 1");
    assert.deepEqual([status, applied], ["unproven", false]);
    assert.match(text, /the failing test's own values/);

    const job = await s.project.job({ sandbox: "off" });
    await verifyRun(job, run);
    assert.equal(run.record.status, "unproven");
    assert.match(run.record.message, /the failing test's own values/);
    await run.write("files/shop.py", shop({}));
    await verifyRun(job, run);
    assert.equal(run.record.status, "verified", run.record.message);
  },
);

Deno.test("what changed since HEAD is tried first", await needs("python3", "git"), async () => {
  await using s = await scene(shop({}), knowing(RIGHT));
  const commit =
    "git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm a";
  await runProcess(["sh", "-c", commit], { cwd: s.project.root, env: s.project.env });
  await s.project.write({ "shop.py": shop({ total: RIGHT.total.replace("count *", "min(count, 5) *") }) });
  assert.deepEqual([(await s.fix()).status, s.asked()], ["verified", ["total"]]);
});

Deno.test("places outside `in` are listed, and tests change only where `in` names them", python, async () => {
  const mended =
    "```python path=test_shop.py\ndef test_many(self):\n    self.assertEqual(total(10), 91)\n```";
  await using s = await scene(shop({ rate: WRONG.rate }), mended, { "other.py": "" });
  const { status, sites } = await s.fix('in: ["other.py"]');
  assert.deepEqual([status, sites.left[0].why, s.server.chats], ["failed", "outside `in`", []]);
  assert.equal((await s.fix('in: ["*.py"]\nattempts: 1')).status, "failed");
  assert.equal(await s.project.read("test_shop.py"), TESTS);
  assert.equal((await s.fix('in: ["test_shop.py"]')).status, "verified");
  assert.equal(await s.project.read("test_shop.py"), TESTS.replace("(10), 90", "(10), 91"));
});

Deno.test("an interruption keeps the fault that is mended", python, async () => {
  const stop = new AbortController();
  await using s = await scene(shop(WRONG), (request) => {
    if (s.server.chats.length > 1) stop.abort();
    return knowing(RIGHT)(request);
  });
  const { status, files, sites } = await s.fix("", stop.signal);
  assert.deepEqual([status, files.length, sites.done, sites.left.length > 0], ["cancelled", 1, 1, true]);
});

Deno.test("a test command may hold a glob", python, async () => {
  await using s = await scene(shop({ rate: WRONG.rate }), knowing(RIGHT));
  const { status, text } = await s.fix("test: python3 -S -m unittest test_*.py");
  assert.equal(status, "verified", text);
});
