import assert from "node:assert/strict";
import { definedOnly } from "../../src/core/process.ts";
import { findRun } from "../../src/run/record/store.ts";
import { eventually } from "../support/needs.ts";
import { LEX_ARGV, Project } from "../support/project.ts";
import { block, ScriptedServer } from "../support/scripted_server.ts";

const delegate = (id: number) => ({
  id,
  method: "tools/call",
  params: {
    name: "delegate",
    arguments: { goal: "Say more.", files: ["a.txt"], apply: true },
    _meta: { progressToken: id },
  },
});

for (const ending of Deno.build.os === "windows" ? ["end of input"] : ["end of input", "SIGTERM"]) {
  Deno.test(`lex mcp prints only protocol, and on ${ending} stops its run and exits`, async () => {
    await using server = new ScriptedServer([block("a.txt", "new"), { end: "stall" }]);
    await using project = await Project.create({ "a.txt": "old\n", ".lex.yaml": "sandbox: off\n" }, server);
    await using child = new Deno.Command(LEX_ARGV[0]!, {
      args: [...LEX_ARGV.slice(1), "mcp"],
      cwd: project.root,
      env: definedOnly(project.env),
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    let stdout = "";
    const drained = child.stdout.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => void (stdout += text) }));
    const stdin = child.stdin.getWriter();
    const send = (message: object) =>
      stdin.write(new TextEncoder().encode(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n"));

    const clientInfo = { name: "test", version: "1" };
    await send({
      id: 0,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
    });
    await send({ method: "notifications/initialized" });
    await send(delegate(1));
    await eventually(() => stdout.includes('"id":1') && server.chats.length === 1);
    await eventually(async () => await project.read("a.txt") === "new\n");
    await send(delegate(2));
    await eventually(() => server.chats.length === 2);
    if (ending === "SIGTERM") child.kill("SIGTERM");
    else await stdin.close();

    assert.equal((await child.status).code, 0);
    await drained;
    const messages = stdout.trimEnd().split("\n").map((line) => JSON.parse(line));
    assert.ok(messages.every(({ jsonrpc }) => jsonrpc === "2.0"));
    assert.match(
      messages.find(({ id }) => id === 1).result.content[0].text,
      /^drafted, applied[^]*"sandbox" is ignored/,
    );
    const stored = JSON.parse((await (await findRun(project.root, "last")).read("run.json"))!);
    assert.equal(stored.status, "cancelled");
  });
}
