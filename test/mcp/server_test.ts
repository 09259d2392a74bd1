import assert from "node:assert/strict";
import { join } from "node:path";
import { estimateTokens } from "../../src/core/text.ts";
import { readLedger } from "../../src/run/cost/ledger.ts";
import { findRun, listRuns } from "../../src/run/record/store.ts";
import { connect } from "../support/mcp_host.ts";
import { eventually } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { block, ScriptedServer } from "../support/scripted_server.ts";

const posix = { ignore: Deno.build.os === "windows" };
const FILES = { "a.txt": "old\n", "b.txt": "old\n" };
const DRAFT = { goal: "Say new.", files: ["a.txt"] };
const TESTED = { ...DRAFT, test: "read word < a.txt; test $word = new" };
const NEW = block("a.txt", "new");

const turnsOf = async (project: Project, id: string) => readLedger(await findRun(project.root, id)).turns;

Deno.test("the tool list costs the planner under 1,400 tokens", async () => {
  await using project = await Project.create();
  await using host = await connect(project);
  const { tools } = await host.client.listTools();
  assert.equal(
    tools.map(({ name }) => name).join(" "),
    "delegate wait show verify repair audit apply undo status agent",
  );
  const tokens = estimateTokens(JSON.stringify(tools));
  assert.ok(tokens < 1400, `${tokens} tokens`);
});

Deno.test(
  "one delegate call tests and applies a change, with progress, as one turn",
  needsSandbox,
  async () => {
    await using server = new ScriptedServer([NEW]);
    await using project = await Project.create(FILES, server);
    await using host = await connect(project, { cwd: project.home, modern: true });
    const { text, run, isError } = await host.call("delegate", {
      ...TESTED,
      root: project.root,
      apply: true,
      read: null,
    });
    assert.match(text, /^verified, applied: run /);
    assert.deepEqual([isError, await project.read("a.txt"), await turnsOf(project, run)], [
      false,
      "new\n",
      1,
    ]);
    assert.ok(
      host.progress.some((message) => message.startsWith("Attempt 1 of 3")),
      host.progress.join("\n"),
    );

    assert.equal((await host.call("undo", { run })).text, `undone: run ${run}`);
    assert.deepEqual([await project.read("a.txt"), await turnsOf(project, run)], ["old\n", 2]);
  },
);

Deno.test("delegate makes a command pass, with no goal and no file named", needsSandbox, async () => {
  await using server = new ScriptedServer(["```\nnew\n```"]);
  await using project = await Project.create({ "a.txt": "old\n" }, server);
  await using host = await connect(project);
  const fix = "read word < a.txt; test $word = new || { echo a.txt:1: outdated; exit 1; }";
  const { text } = await host.call("delegate", { fix, apply: true });
  assert.match(text, /^verified, applied: run .*\n1 finding fixed in 1 file/);
  assert.equal(await project.read("a.txt"), "new\n");
});

Deno.test("a failed run is shown, repaired, verified and applied", needsSandbox, async () => {
  await using server = new ScriptedServer([block("a.txt", "wrong"), NEW]);
  await using project = await Project.create(FILES, server);
  await using host = await connect(project);
  const { text, run, isError } = await host.call("delegate", { ...TESTED, attempts: 1 });
  assert.deepEqual([text.split(":")[0], isError], ["failed", false], text);
  assert.equal((await host.call("apply", { run })).isError, true);
  assert.match((await host.call("show", { run })).text, /-old\n\+wrong/);
  assert.match((await host.call("repair", { run, feedback: "The word is new." })).text, /^verified: /);
  assert.match(server.prompt(-1), /The word is new\./);
  assert.match((await host.call("verify", { run })).text, /^verified: /);
  assert.match((await host.call("apply", { run: "last" })).text, /^verified, applied: /);
  assert.deepEqual([await project.read("a.txt"), await turnsOf(project, run)], ["new\n", 6]);
});

Deno.test("packets share the keys beside them, and come back as one batch", async () => {
  await using server = new ScriptedServer([NEW, block("b.txt", "new")]);
  await using project = await Project.create(FILES, server);
  await using host = await connect(project);
  await host.call("delegate", {
    goal: "Say new.",
    packets: [{ files: "a.txt" }, { files: ["b.txt"] }],
    apply: true,
  });
  assert.deepEqual(await project.snapshot(), { "a.txt": "new\n", "b.txt": "new\n" });
  await host.call("undo", { run: "last" });
  assert.deepEqual(await project.snapshot(), FILES);
});

Deno.test("a call that runs out of time gives the run's id, and wait collects the receipt", async () => {
  const reply = Promise.withResolvers<string>();
  await using server = new ScriptedServer([() => reply.promise]);
  await using project = await Project.create(FILES, server);
  await using host = await connect(project, { callSeconds: 0.1 });
  const { text, run } = await host.call("delegate", { ...DRAFT, apply: true });
  assert.equal(text, `running: run ${run}\nNext: wait`);
  assert.equal((await host.call("wait", { run })).text, text);
  reply.resolve(NEW);
  let waits = 1;
  const receipt = await eventually(async () => {
    waits++;
    const answer = await host.call("wait", { run });
    return answer.text === text ? undefined : answer.text;
  });
  assert.match(receipt, /^drafted, applied: /);
  assert.equal(await turnsOf(project, run), 1 + waits);
});

for (const how of ["cancelling the call", "hanging up"]) {
  Deno.test(`${how} stops the model, and the run is recorded as cancelled`, async () => {
    await using server = new ScriptedServer([{ content: "```", end: "stall" }]);
    await using project = await Project.create(FILES, server);
    await using host = await connect(project);
    const cancel = new AbortController();
    const refused = assert.rejects(host.call("delegate", { ...DRAFT, apply: true }, cancel.signal));
    await eventually(() => host.progress.length > 0 && server.chats.length > 0);
    if (how === "hanging up") await host.client.close();
    else cancel.abort();
    await refused;
    await eventually(() => server.abandoned === 1, "the request to the model to end");
    await eventually(async () => (await findRun(project.root, "last")).record.status === "cancelled");
    assert.deepEqual(await project.snapshot(), FILES);
  });
}

Deno.test("delegate and status say when lex is not ready, with the fix", async () => {
  await using project = await Project.create(FILES);
  await using host = await connect(project);
  const { text, isError } = await host.call("delegate", DRAFT);
  assert.match(text, /^server_error[^]*(lex setup|ollama serve)/);
  assert.equal(isError, true);
  assert.match((await host.call("status")).text, /^NOT RUNNING/);
});

Deno.test("status gives the model, its speed and the savings", async () => {
  await using server = new ScriptedServer([NEW]);
  await using project = await Project.create(FILES, server);
  await using host = await connect(project);
  await host.call("delegate", { ...DRAFT, apply: true });
  assert.match((await host.call("status")).text, /^READY: scripted:1b[^]*tokens\/s[^]*1 run/);
});

const refusals: [tool: string, args: Record<string, unknown>, text: RegExp][] = [
  ["delegate", { ...TESTED, sandbox: "off" }, /no argument "sandbox"\. Only the user/],
  ["delegate", { ...TESTED, server: "http://127.0.0.1:1" }, /no argument "server"/],
  ["delegate", { packets: [{ ...TESTED, no_sandbox: true }] }, /packet 1: unknown key "no_sandbox"/],
  ["delegate", { ...TESTED, audit: "sh" }, /delegate: audit: /],
  ["delegate", { ...TESTED, audit: true }, /No auditor is set/],
  ["delegate", { ...TESTED, root: "../home" }, /is the home folder/],
  ["delegate", { ...TESTED, files: ["../home/x"] }, /leads outside the repository/],
  ["delegate", { ...TESTED, tests: "x" }, /Did you mean "test"/],
  ["delegate", { files: "a.txt" }, /there is no goal/],
  ["delegate", { packets: [] }, /delegate: packets: /],
  ["verify", { run: "last", reviewed: true }, /no argument "reviewed"\. Only the user/],
  ["audit", { run: "last", with: "sh" }, /audit: with: /],
  ["agent", { task: "x", yolo: true }, /no argument "yolo"\. Only the user/],
  ["wait", { run: "nosuch" }, /There is no run "nosuch"/],
  ["show", {}, /show: run: /],
  ["exec", {}, /There is no tool "exec"/],
];
Deno.test("bad arguments are refused with a fix, and nothing runs", async (t) => {
  await using server = new ScriptedServer();
  await using project = await Project.create(FILES, server);
  await using host = await connect(project);
  for (const [tool, args, want] of refusals) {
    await t.step(`${tool} ${JSON.stringify(args)}`, async () => {
      const { text, isError } = await host.call(tool, args);
      assert.match(text, want);
      assert.equal(isError, true);
    });
  }
  assert.deepEqual([server.chats, await project.snapshot()], [[], FILES]);
});

Deno.test("a subagent gets the audit prompt by path, and its rejection holds the change back", async () => {
  await using server = new ScriptedServer([NEW]);
  await using project = await Project.create(FILES, server);
  await using host = await connect(project);
  const { run } = await host.call("delegate", DRAFT);
  const path = /answer (.*)\n/.exec((await host.call("audit", { run })).text)![1]!;
  assert.match(await Deno.readTextFile(path), /Say new\.[^]*\+new/);
  const verdict = "VERDICT: REJECT\nISSUES:\n1. [severity: major] Too terse.\nMISSING TESTS: none";
  assert.match((await host.call("audit", { run, verdict })).text, /Too terse/);
  assert.match((await host.call("apply", { run })).text, /^rejected: /);
  assert.equal(await project.read("a.txt"), "old\n");
});

Deno.test("audit: true has the host's own program review the change", posix, async () => {
  await using server = new ScriptedServer([NEW]);
  const answer = JSON.stringify({ type: "result", result: "VERDICT: ACCEPT" });
  await using project = await Project.create(
    { ...FILES, "../bin/claude": `#!/bin/sh\necho '${answer}'\n` },
    server,
  );
  await Deno.chmod(project.path("../bin/claude"), 0o755);
  project.env.PATH = `${join(project.folder, "bin")}:${project.env.PATH}`;
  await using host = await connect(project, { name: "claude-code" });
  const { run } = await host.call("delegate", { ...DRAFT, audit: true, apply: true });
  const { audits, applied } = (await findRun(project.root, run)).record;
  assert.deepEqual([audits.map(({ auditor, accepted }) => [auditor, accepted]), applied], [
    [["claude", true]],
    true,
  ]);
});

Deno.test("the agent's work ends in an ordinary run", needsSandbox, async () => {
  const write = { toolCalls: [{ name: "write_file", arguments: { path: "c.txt", content: "new\n" } }] };
  await using server = new ScriptedServer([write]);
  server.otherwise = "Wrote it.";
  await using project = await Project.create(FILES, server);
  await using host = await connect(project);
  const { text } = await host.call("agent", { task: "Write c.txt.", apply: true });
  assert.match(text, /applied: run /);
  assert.equal(await project.read("c.txt"), "new\n");
  const [run] = (await listRuns(project.root)).runs;
  assert.equal(readLedger(run!).turns, 1);
});
