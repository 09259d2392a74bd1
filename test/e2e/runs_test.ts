import assert from "node:assert/strict";
import { join } from "node:path";
import { diffForTerminal } from "../../src/cli/colour_diff.ts";
import { runProcess } from "../../src/core/process.ts";
import { packetWith } from "../../src/packet/packet.ts";
import { fakeAuditor } from "../support/fake_auditor.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { storeRun } from "../support/runs.ts";
import { block, ScriptedServer } from "../support/scripted_server.ts";

Deno.test(
  "a run is listed, shown, audited, applied, undone, finished and reported",
  await needs("git"),
  async () => {
    await using server = new ScriptedServer([block("a.py", "x = 2")]);
    await using project = await Project.create({ "a.py": "x = 1\r\n" }, server);
    const { run } = (await project.json("exec", "--goal", "Make x 2.", "--file", "a.py")).value;
    assert.match(
      (await project.lex("runs")).stdout,
      new RegExp(`${run} +drafted +\\d+m ago +a.py +Make x 2.`),
    );
    assert.match((await project.lex("show", run)).stdout, /Attempt 1: drafted; scripted:1b/);

    const diff = (await project.lex("show", "last", "--diff")).stdout;
    const check = await runProcess(["git", "apply", "--check"], {
      cwd: project.root,
      env: project.env,
      input: diff,
    });
    assert.equal(check.code, 0, check.output);

    const verdict = (input: string) => project.start(["audit", run, "--verdict", "-"], { input }).result;
    assert.equal((await verdict("VERDICT: ACCEPT\nISSUES:\n1. [severity: major] x should be 3")).code, 7);
    assert.equal((await project.lex("apply", run)).code, 7);
    assert.equal((await verdict("**Verdict:** accept")).code, 0);

    assert.equal((await project.json("apply", run)).value.applied, true);
    assert.equal(await project.read("a.py"), "x = 2\r\n");
    assert.equal((await project.lex("undo", run)).stdout, `undone: run ${run}\na.py restored\n`);
    assert.equal(await project.read("a.py"), "x = 1\r\n");

    assert.equal((await project.lex("finish", run, "--outcome", "escalated", "--reason", "mine")).code, 0);
    const { runs, accepted, planner } = (await project.json("report", "--all")).value;
    assert.deepEqual([runs, accepted, planner.net.usd < 0], [1, 0, true]);
  },
);

Deno.test("of eight applies at once, all on their own files land, and one of those that share a file", async () => {
  await using project = await Project.create({ "shared.txt": "old" });
  const runs = [];
  for (let n = 0; n < 8; n++) {
    const edits = { [`new/${n}.txt`]: `${n}`, ...n < 4 && { "shared.txt": `${n}` } };
    runs.push(await storeRun(project, edits, { status: "drafted", packet: packetWith({}) }));
  }
  const codes = await Promise.all(runs.map(async ({ id }) => (await project.lex("apply", id)).code));
  const winner = codes.indexOf(0);
  assert.deepEqual(codes, [0, 1, 2, 3].map((n): number => n === winner ? 0 : 8).concat([0, 0, 0, 0]));
  const files = [winner, 4, 5, 6, 7].map((n) => [`new/${n}.txt`, `${n}`]);
  assert.deepEqual(await project.snapshot(), { "shared.txt": `${winner}`, ...Object.fromEntries(files) });
});

Deno.test(
  "a cloud is asked only by `audit`, and only the one that the user named",
  await needs("sh"),
  async () => {
    await using project = await Project.create({ ".lex.yaml": "auditor: copilot" });
    const fake = await fakeAuditor(project, "copilot", "VERDICT: ACCEPT");
    await storeRun(project, { "a.py": "new\n" });
    assert.match((await project.lex("audit", "last")).stderr, /No auditor is named/);
    await project.configure("auditor: copilot\nauditor_model: big");
    const { prompt } = (await project.json("audit", "last", "--print")).value;
    await assert.rejects(fake.call(), Deno.errors.NotFound);
    assert.equal((await project.json("audit", "last")).value.verdict, "accept");
    const { stdin, args } = await fake.call();
    assert.deepEqual([stdin, args.includes("--model big")], [prompt, true]);
  },
);

Deno.test("a file corrected in `show --path` shows in the diff, and is not applied unverified", async () => {
  await using project = await Project.create();
  await storeRun(project, { "a.py": "new\n" });
  await Deno.writeTextFile(
    join((await project.lex("show", "last", "--path")).stdout.trim(), "a.py"),
    "mine\n",
  );
  assert.match((await project.json("show", "last", "--diff")).value.diff, /^\+mine$/m);
  const { code, value } = await project.json("apply", "last");
  assert.deepEqual([code, /lex verify/.test(value.fix), await project.snapshot()], [1, true, {}]);
});

Deno.test("a diff on a terminal is coloured, and its own escape codes are spelled out", () => {
  const patch = new TextEncoder().encode("--- a/x\n@@ -1 +1 @@\n--- old\n+\x1b[2J\n");
  assert.equal(
    diffForTerminal(patch, true),
    "\x1b[1m--- a/x\x1b[0m\n\x1b[36m@@ -1 +1 @@\x1b[0m\n\x1b[31m--- old\x1b[0m\n\x1b[32m+\\x1b[2J\x1b[0m\n",
  );
  assert.equal(diffForTerminal(patch, false), "--- a/x\n@@ -1 +1 @@\n--- old\n+\\x1b[2J\n");
});
