import assert from "node:assert/strict";
import { estimateTokens } from "../../../src/core/text.ts";
import { acceptRun } from "../../../src/run/accept.ts";
import { undoRun } from "../../../src/run/apply/undo.ts";
import { auditPrompt } from "../../../src/run/audit/prompt.ts";
import { presentRun } from "../../../src/run/receipt/present.ts";
import { previewOrder } from "../../../src/tasks/exec/dry_run.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { written } from "../../support/samples.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";

const python = await needs("python3");
const GOAL = "find: old\\(\n---\nCall new in place of old.";

/** A model that renames the call in whatever it is shown. */
const renaming = ({ messages }) =>
  [...messages.at(-1).content.matchAll(/```python\n[^]*?\n```/g)].at(-1)[0].replaceAll("old(", "new(");

async function scene(files) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer());
  server.otherwise = renaming;
  const project = stack.use(await Project.create(files, server));
  const job = await project.job({ sandbox: "off" });
  const sweep = (keys: string, options = {}, signal = job.signal) =>
    execPackets({ ...job, signal }, written(`---\n${keys}\n`), options);
  return { server, project, job, sweep, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

const calls = (count: number, name = "old") =>
  Array.from({ length: count }, (_, n) => `v${n} = ${name}(${n})\r\n`).join("");

Deno.test(
  "a site that breaks a test is left, the rest is applied, and one undo takes it back",
  python,
  async () => {
    await using s = await scene({
      "a.py": `from lib import *\r\n${calls(8)}`,
      "lib.py": "old = lambda n: n\nnew = lambda n: 0 if n == 7 else n\n",
      "test_a.py":
        "import unittest, a\nclass T(unittest.TestCase):\n    def test_seven(self):\n        self.assertEqual(a.v7, 7)\n",
    });
    const before = await s.project.snapshot();
    const run = await s.sweep(`test: python3 -B -m unittest\nattempts: 1\n${GOAL}`, { apply: true });
    const { json, text, exitCode } = await presentRun(run);
    assert.equal(exitCode, 11);
    assert.match(
      text,
      /^partial, applied: run \w+ \(\w+\)\n7 of 8 sites changed in 1 file: 6 replayed, 1 by the model\. 1 test passed\.\nLeft: a\.py:9 \(breaks \S*test_seven/,
    );
    assert.deepEqual({ ...json.sites, left: json.sites.left.length }, {
      found: 8,
      done: 7,
      by: { rule: 0, replay: 6, model: 1 },
      left: 1,
    });
    assert.equal(
      await s.project.read("a.py"),
      `from lib import *\r\n${calls(8, "new").replace("new(7)", "old(7)")}`,
    );
    await undoRun(s.job, run);
    assert.deepEqual(await s.project.snapshot(), before);
  },
);

Deno.test("a receipt stays short however many sites are done, or left", async () => {
  await using s = await scene(
    Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`deep/folder/file_${n}.py`, calls(5)])),
  );
  const done = await presentRun(await s.sweep("find: old\nreplace: new\n---"));
  assert.match(done.text, /^drafted: .*\n200 sites changed in 40 files: 200 by rule\. No tests ran\./);
  assert.ok(estimateTokens(done.text) <= 100, done.text);
  s.server.otherwise = "No.";
  const left = await presentRun(await s.sweep(GOAL));
  assert.deepEqual([left.exitCode, left.json.sites.left.length], [5, 200]);
  assert.ok(estimateTokens(left.text) <= 400, left.text);
});

Deno.test("the audit of sixty like sites shows one, in under 1,500 tokens", async () => {
  await using s = await scene({ "a.py": calls(60) });
  const audit = await auditPrompt([await s.sweep(GOAL)]);
  assert.match(audit, /one of 60 like edits/);
  assert.ok(estimateTokens(audit) < 1500, `${estimateTokens(audit)}`);
});

const SHAPES = { "a.py": "a = old(1)\n\nb = old(1, 2)\n" };

Deno.test("a cancelled run keeps what is done: it can be applied, and the next run asks only about the rest", async () => {
  await using s = await scene(SHAPES);
  const stop = new AbortController();
  s.server.script.push(renaming, () => (stop.abort(), { end: "stall" }));
  const run = await s.sweep(GOAL, {}, stop.signal);
  assert.deepEqual([run.record.status, s.server.chats.length], ["cancelled", 2]);
  assert.equal((await s.sweep(GOAL)).record.status, "drafted");
  assert.equal(s.server.chats.length, 3);
  await acceptRun(s.job, run);
  assert.deepEqual([run.record.status, await s.project.read("a.py")], [
    "partial",
    "a = new(1)\n\nb = old(1, 2)\n",
  ]);
});

Deno.test("when the server fails, what is done is kept and the receipt says why", async () => {
  await using s = await scene(SHAPES);
  s.server.script.push(renaming);
  s.server.otherwise = { status: 401, error: "not allowed" };
  const { record } = await s.sweep(GOAL);
  assert.deepEqual([record.status, record.sites.done], ["partial", 1]);
  assert.match(record.message, /not allowed/);
});

Deno.test("max_seconds ends a reply that never comes", async () => {
  await using s = await scene(SHAPES);
  s.server.otherwise = { end: "stall" };
  const { record } = await s.sweep(`max_seconds: 1\n${GOAL}`);
  assert.deepEqual([record.status, record.message], ["failed", "The time ran out."]);
});

Deno.test("the model is shown what `read` names", async () => {
  await using s = await scene({ ...SHAPES, "lib.py": "def new(a, b=0): ...\n" });
  await s.sweep(`read: lib.py\n${GOAL}`);
  assert.match(s.server.prompt(), /def new\(a, b=0\)/);
});

const FOREIGN = {
  "src/a.py": "old\n",
  "docs/a.md": "old\n",
  "vendor/b.py": "old\n",
  "package-lock.json": '"old"\n',
  "src/made.go": "// Code generated by stringer. DO NOT EDIT.\npackage old\n",
  "build/c.py": "old\n",
  ".gitignore": "build/\n",
  ".env": "TOKEN=old\n",
  "image.png": "old\0",
};
for (
  const [within, want] of [
    ["", ["docs/a.md", "src/a.py"]],
    ["in: src", ["src/a.py"]],
    ["in: '**/*.{py,go}'", ["src/a.py"]],
    ["in: *.md", ["docs/a.md"]],
    ["in: ['!docs']", ["src/a.py"]],
    ["in: [./vendor/, src/made.go]", ["src/made.go", "vendor/b.py"]],
  ]
) {
  Deno.test(`with "${within}", a sweep may change ${want}`, async () => {
    await using s = await scene(FOREIGN);
    const { record } = await s.sweep(`${within}\nfind: old\nreplace: fresh\n---`);
    assert.deepEqual(record.files.map(({ path }) => path).sort(), want);
  });
}

Deno.test("a character that a file's encoding cannot hold costs only its own site", async () => {
  await using s = await scene({
    "a.txt": new Uint8Array([0xe9, 10, 0xe9, ...new TextEncoder().encode("old\n")]),
    "b.txt": "old\n",
  });
  const { record } = await s.sweep("find: old\nreplace: →\n---");
  assert.deepEqual([record.status, record.files.map(({ path }) => path)], ["partial", ["b.txt"]]);
});

Deno.test("a dry run says what the search passed over", async () => {
  await using s = await scene({ "a.py": "old(1)\n", "huge.py": "#".repeat(5_000_000) });
  const { json, text } = await previewOrder(s.job, written("---\nfind: old\nreplace: new\n---\n"));
  assert.match(text, /^Not searched, .*: huge\.py\.$/m);
  assert.equal(json.notes.length, 1);
});
