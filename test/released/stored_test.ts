// What users stored with the released lex opens whole, and today's lex can act on it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { call } from "../support/agent.ts";
import { needs } from "../support/needs.ts";
import { addReply, CALC } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { block } from "../support/scripted_server.ts";
import { restore, serveEmbeddings } from "./fixture.ts";

const needsPython = await needs("python3");

Deno.test("released runs are listed and shown as they were, with their audits", async () => {
  await using at = await restore("runs");
  const { listed, shown, diffs, logs } = at.facts;
  assert.partialDeepStrictEqual(await at.json(["runs"]), listed);
  for (const id of Object.keys(shown)) {
    assert.partialDeepStrictEqual(await at.json(["show", id]), shown[id]);
    assert.equal(await at.text(["show", id, "--diff"]), diffs[id]);
  }
  assert.match(await at.text(["show", at.facts.ids.failed, "--log"]), /6 != 5/);
  assert.partialDeepStrictEqual(await at.json(["logs"]), logs);
});

Deno.test("the report counts released runs, pruned ones too, and what their planner spent", async () => {
  await using at = await restore("runs");
  // The rest is an estimate, whose method may improve.
  const { method: _method, planner: { spent }, ...counts } = at.facts.report;
  const report = await at.json(["report", "--all"]);
  assert.partialDeepStrictEqual(report, counts);
  assert.partialDeepStrictEqual(
    report.planner.spent,
    spent.map(({ input, output }: Record<string, number>) => ({ input, output })),
  );
});

Deno.test("a released run, batch and agent run are undone", async () => {
  await using at = await restore("runs");
  const { applied, batch, agent } = at.facts.ids;
  const { "docs/new.txt": _made, ...files } = await at.project.snapshot();
  for (const id of [applied, batch, agent]) await at.text(["undo", id]);
  assert.deepEqual(await at.project.snapshot(), {
    ...files,
    "run.sh": "echo old\n",
    "a.ini": "size = 1\n",
    "b.ini": "size = 1\n",
    "name.txt": "Ann\n",
  });
  await assert.rejects(Deno.stat(at.project.path("docs")), Deno.errors.NotFound);
  if (Deno.build.os === "windows") return;
  assert.equal((await Deno.stat(at.project.path("run.sh"))).mode! & 0o777, 0o755);
});

Deno.test("a released run is applied if it was verified, and not if it failed or was rejected", async () => {
  await using at = await restore("runs");
  const { failed, rejected, verified } = at.facts.ids;
  await at.text(["apply", failed], 5);
  await at.text(["apply", rejected], 7);
  assert.equal(await at.project.read("calc.py"), CALC);
  await at.text(["apply", verified]);
  assert.equal(await at.project.read("calc.py"), CALC.replace(/0\n$/, "2 * a\n"));
});

Deno.test("a released run that failed is repaired", needsPython, async () => {
  await using at = await restore("runs");
  at.server.script.push(addReply("a + b"));
  const receipt = await at.json(["repair", at.facts.ids.failed, "--feedback", "Use plus", "--apply"]);
  assert.partialDeepStrictEqual(receipt, { status: "verified", attempts: 3, applied: true });
  assert.match(at.server.prompt(), /Mend add/);
  assert.equal(await at.project.read("calc.py"), CALC.replace("0", "a + b"));
});

Deno.test("an apply that the released lex was killed in is rolled back, and can be made again", async () => {
  await using at = await restore("journal");
  const { id, before } = at.facts;
  assert.equal(await at.project.read("run.sh"), "echo new\n");
  assert.match((await at.lex("undo", id)).stderr, /interrupted apply or undo was rolled back/);
  assert.deepEqual(await at.project.snapshot(), before);
  await at.text(["apply", id]);
  assert.deepEqual(await at.project.snapshot(), {
    ...before,
    "run.sh": "echo new\n",
    "docs/new.txt": "It prints new.\n",
  });
});

Deno.test("every released setting and grant keeps its value, also when another is saved", async () => {
  await using at = await restore("configuration");
  const { config, grants } = at.facts;
  for (const name of ["OLLAMA_HOST", "LEX_OLLAMA_DOWNLOAD_URL", "LEX_OLLAMA_LIBRARY_URL", "HF_ENDPOINT"]) {
    delete at.project.env[name];
  }
  const opened = await at.json(["config"]);
  assert.partialDeepStrictEqual(opened, config);
  assert.deepEqual(opened.warnings, []);
  await at.text(["config", "set", "attempts", "5"]);
  config.settings.attempts.value = 5;
  assert.partialDeepStrictEqual(await at.json(["config"]), config);
  assert.partialDeepStrictEqual(await at.json(["allow", "--list"]), grants);
});

Deno.test("released grants reach the tests in the sandbox", needsSandbox, async () => {
  await using at = await restore("configuration");
  const { project, server } = at;
  // The granted port may be another program's.
  await at.text(["allow", "--revoke", "--port", "5432"]);
  await project.write({ "a.ini": "size = 1\n" });
  project.env.COLOUR = "green";
  server.script.push(block("a.ini", "size = 2"));
  const copy = join(project.folder, "out", "copy");
  const test = `{ cat .env; echo $COLOUR; } >'${copy}' && grep -q 2 a.ini`;
  await at.text(["exec", "--goal", "Set size to 2", "--file", "a.ini", "--test", test]);
  assert.equal(await Deno.readTextFile(copy), "COLOUR=red\ngreen\n");
  assert.partialDeepStrictEqual(server.chats[0]!.options, { num_ctx: 8192, temperature: 0.3 });
});

Deno.test("uninstall takes back all that the released setup wrote", async () => {
  await using at = await restore("install");
  await at.text(["uninstall", "--yes"]);
  assert.deepEqual(await at.project.snapshot(at.project.folder), at.facts.before);
  await assert.rejects(Deno.stat(join(at.project.home, ".agents")), Deno.errors.NotFound);
});

Deno.test("a released chat goes on, with its undo, its checkpoint and its approvals", async () => {
  await using at = await restore("chat");
  const { project, server, facts: { chats } } = at;
  await at.text(["config", "unset", "recall_model"]);
  await at.text(["chat", "--resume", chats[1], "-p", "/undo"]);
  assert.equal(await project.read("name.txt"), "Ann\n");
  assert.match(await at.text(["chat", "-p", "/checkpoints"]), /planned/);

  server.script.push(call("write_file", { path: "note.txt", content: "Green\n" }), "Written.");
  assert.equal(await at.text(["chat", "--resume", chats[0], "-p", "Write that down."]), "Written.\n");
  assert.match(server.prompt(), /We deploy from the green branch[^]*never on a Friday[^]*Write that down/);
  assert.equal(await project.read("note.txt"), "Green\n");
});

Deno.test("released memories are recalled: facts by their words, and messages by their meaning", async () => {
  await using at = await restore("chat");
  serveEmbeddings(at.server);
  at.server.script.push("On Tuesdays.", '{"facts": []}');
  await at.text(["chat", "-p", "When do releases ship?"]);
  assert.match(at.server.prompt(), /Releases go out on Tuesdays/);
  assert.match(at.server.prompt(), /We deploy from the green branch/);
  assert.doesNotMatch(at.server.prompt(), /Rename Ann|Indent with tabs/);
  assert.match(await at.text(["chat", "-p", "/memory"]), /Indent with tabs/);
});
