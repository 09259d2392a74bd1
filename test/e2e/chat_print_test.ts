import assert from "node:assert/strict";
import { join } from "node:path";
import { call } from "../support/agent.ts";
import { eventually } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";

Deno.test("chat -p prints the answer alone, writes only with --yolo, and --continue goes on", async () => {
  const write = call("write_file", { path: "a.txt", content: "new\n" });
  await using server = new ScriptedServer([write, "I may \x1b[2Jnot.", write, "Done."]);
  await using project = await Project.create({}, server);
  const refused = await project.start(["chat", "-p", "-"], { input: "Write a.txt" }).result;
  assert.deepEqual([refused.code, refused.stdout, await project.snapshot()], [0, "I may \\x1b[2Jnot.\n", {}]);
  assert.match(refused.stderr, /write_file needs approval. Add --yolo/);

  const allowed = await project.lex("chat", "--continue", "--yolo", "-p", "Try again");
  assert.deepEqual([allowed.stdout, await project.snapshot()], ["Done.\n", { "a.txt": "new\n" }]);
  assert.match(server.prompt(2), /Write a.txt[^]*Try again/);

  assert.match((await project.lex("chat", "-c", "-p", "/undo")).stdout, /Took back the edits to a.txt/);
  assert.deepEqual(await project.snapshot(), {});
});

Deno.test("chat -p attaches a file, and takes a line with ! for a message", async () => {
  await using server = new ScriptedServer(["Seen."]);
  await using project = await Project.create({ "a.txt": "Buy milk\n" }, server);
  assert.equal((await project.lex("chat", "-p", "!echo @a.txt")).stdout, "Seen.\n");
  assert.match(server.prompt(), /Buy milk[^]*!echo @a.txt$/);
});

Deno.test("chat says why it cannot start, with the exit code of the cause", async () => {
  await using project = await Project.create();
  const cases: [string[], number, RegExp][] = [
    [[], 1, /needs a terminal[^]*lex chat -p/],
    [["-p", " "], 1, /message is empty/],
    [["--continue", "-p", "Hi"], 1, /no saved chat/],
    [["-p", "Hi", "there"], 1, /Put quotes/],
    [["--resume", "-p", "Hi"], 1, /needs an id/],
    [["-p", "Hi"], 2, /127\.0\.0\.1:1/],
  ];
  for (const [args, code, cause] of cases) {
    const result = await project.lex("chat", ...args);
    assert.deepEqual([result.code, result.stdout], [code, ""], result.output);
    assert.match(result.stderr, cause);
  }
  await Deno.remove(project.lexHome, { recursive: true });
  await project.write({ "../lex/chats.db": "not SQLite ".repeat(100) });
  assert.match((await project.lex("chat", "-p", "Hi")).stderr, /chats.db is damaged/);
  assert.equal(await Deno.readTextFile(join(project.lexHome, "chats.db")), "not SQLite ".repeat(100));
});

Deno.test("chat -p ends with 130 when interrupted", { ignore: Deno.build.os === "windows" }, async () => {
  await using server = new ScriptedServer([{ content: "Half", end: "stall" }]);
  await using project = await Project.create({}, server);
  const running = project.start(["chat", "-p", "Hi"]);
  await eventually(() => server.chats.length === 1);
  Deno.kill(running.pid!, "SIGINT");
  const { code, stdout } = await running.result;
  assert.deepEqual([code, stdout], [130, ""]);
});
