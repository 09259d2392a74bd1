import assert from "node:assert/strict";
import { needsReference, reference } from "../agent/mcp_clients/reference_server.ts";
import { call } from "../support/agent.ts";
import { TestChat } from "../support/chat.ts";
import { eventually } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { ScriptedServer } from "../support/scripted_server.ts";

const write = (path: string, content: string) => call("write_file", { path, content });

Deno.test("a write shows its diff and waits: no leaves the file, yes changes it", async () => {
  await using server = new ScriptedServer([
    write("a.txt", "two\n"),
    "Refused.",
    write("a.txt", "two\n"),
    "Done.",
  ]);
  await using project = await Project.create({ "a.txt": "one\n" }, server);
  await using chat = await TestChat.open(project);
  await chat.enter("Change it", "no");
  assert.match(chat.approvals[0]!.diff!, /^-one\n\+two$/m);
  assert.equal(await project.read("a.txt"), "one\n");
  assert.match(await chat.enter("Do change it", "yes"), /Changed a.txt \+1 -1/);
  assert.equal(await project.read("a.txt"), "two\n");
});

Deno.test('"always" holds for one tool in later chats, until it is revoked', async () => {
  await using server = new ScriptedServer(
    [write("a", "1"), write("b", "1"), call("save_memory", { fact: "x" }), write("d", "1")].flatMap((
      call,
    ) => [call, "Done."]),
  );
  await using project = await Project.create({}, server);
  {
    await using first = await TestChat.open(project);
    await first.enter("Write a", "always");
  }
  await using chat = await TestChat.open(project);
  await chat.enter("Write b");
  await chat.enter("Remember x", "no");
  assert.match(await chat.enter("/approvals", "write_file"), /asked again before write_file/);
  await chat.enter("Write d", "no");
  assert.deepEqual(Object.keys(await project.snapshot()).sort(), ["a", "b"]);
  assert.deepEqual(chat.session.store.facts.list(), []);
});

Deno.test("the model reads the reason for a no", async () => {
  await using server = new ScriptedServer([write("a", "1"), "I see."]);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  await chat.enter("Write a", { reason: "call it b" });
  assert.match(server.chats[1]!.messages.at(-1)!.content, /declined[^]*They said: call it b$/);
  assert.deepEqual([await project.snapshot(), chat.session.consents.list()], [{}, []]);
});

Deno.test("a grant for this chat or this command is not stored, and ends with the chat", async () => {
  const run = (command: string) => call("run_shell", { command });
  await using server = new ScriptedServer([
    ...[write("a", "1"), write("b", "1"), run("echo 1"), run("echo 1"), run("echo 1; echo 2"), "Done."],
    ...[write("d", "1"), run("echo 1"), "Done."],
  ]);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  await chat.enter("Go", "chat", "command", "no");
  await chat.enter("/new");
  await chat.enter("Go", "no", "no");
  assert.deepEqual(chat.approvals.map(({ summary }) => summary), [
    "a",
    "echo 1",
    "echo 1; echo 2",
    "d",
    "echo 1",
  ]);
  assert.deepEqual(Object.keys(await project.snapshot()).sort(), ["a", "b"]);
  assert.deepEqual(chat.session.store.approvals.list(), []);
});

Deno.test('an "always" for sandboxed commands does not cover unconfined ones', async () => {
  await using server = new ScriptedServer([call("run_shell", { command: "echo ran > ran" }), "Done."]);
  await using project = await Project.create({}, server);
  await project.configure("sandbox: off\n");
  await using chat = await TestChat.open(project);
  chat.session.store.approvals.grant("run_shell");
  await chat.enter("Run it", "no");
  assert.equal(chat.approvals[0]!.kind, "unsandboxed");
  assert.deepEqual(await project.snapshot(), {});
});

Deno.test("a reopened chat has exactly the state that it had, and shows the same", async () => {
  await using server = new ScriptedServer([{ thinking: "Hm", ...write("a.txt", "1\n") }, "Done.", "Again."]);
  server.models.push({ name: "other:2b" });
  await using project = await Project.create({
    "../home/.agents/agents/terse/agent.yaml": "prompt: Be terse.\n",
  }, server);
  const first = await TestChat.open(project, { yolo: true, model: "other:2b", profile: "terse" });
  await first.enter("Write it");
  await first.enter("/mode ask");
  const before = first.session.conversation.state;
  await first[Symbol.asyncDispose]();

  await using chat = await TestChat.open(project, { resume: true });
  const plain = (value: unknown) => JSON.parse(JSON.stringify(value));
  assert.deepEqual(plain(chat.session.conversation.state), plain(before));
  assert.deepEqual([before.mode, before.pinnedModel, before.profile, before.counters.toolCalls], [
    "ask",
    "other:2b",
    "terse",
    1,
  ]);
  chat.session.replay();
  const shown = ({ events }: TestChat) =>
    plain(events.filter(({ type }) => /^(user_said|reply_finished|tool_finished)$/.test(type)));
  assert.deepEqual(shown(chat), shown(first));
  await chat.enter("More");
  assert.match(server.prompt(-1), /Be terse[^]*Write it[^]*Done\.[^]*More/);
});

Deno.test("a call that was waiting for approval when the process died is shown and told as interrupted", async () => {
  await using server = new ScriptedServer([write("a.txt", "1\n"), "Done.", "Sorry."]);
  await using project = await Project.create({}, server);
  await using first = await TestChat.open(project);
  const { chats } = first.session.store;
  await first.enter(
    "Write it",
    () => Promise.resolve(chats.append("killed", chats.load(first.session.saved.id))),
  );
  await using chat = await TestChat.open(project, { resume: "killed" });
  chat.session.replay();
  assert.match(JSON.stringify(chat.events.at(-1)), /tool_finished.*"ok":false.*interrupted/);
  await chat.enter("Well?");
  assert.deepEqual(server.chats.at(-1)!.messages.slice(-3).map(({ role }) => role), [
    "assistant",
    "tool",
    "user",
  ]);
});

Deno.test("two chats run at once, but one chat cannot be open twice", async () => {
  await using server = new ScriptedServer();
  server.otherwise = ({ messages }) => `Re: ${messages.at(-1)!.content}`;
  await using project = await Project.create({}, server);
  await using one = await TestChat.open(project);
  await using two = await TestChat.open(project);
  await Promise.all([one.enter("one"), two.enter("two")]);
  for (const [chat, text] of [[one, "one"], [two, "two"]] as const) {
    const { entries } = chat.session.store.chats.load(chat.session.saved.id);
    assert.deepEqual(entries.map(({ message }) => message.content), [text, `Re: ${text}`]);
  }
  const { id } = one.session.saved;
  await assert.rejects(TestChat.open(project, { resume: id }), /open in another terminal/);
  assert.match(await two.enter(`/sessions delete ${id}`), /open in another terminal/);
});

Deno.test("lines entered during a turn wait for it, and a cancel hands them back", async () => {
  await using server = new ScriptedServer([{ content: "Slow", end: "stall" }, "First.", "Second."]);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  chat.controller.enter("Take your time");
  chat.controller.enter("Never sent");
  await eventually(() => chat.events.some(({ type }) => type === "text_delta"));
  assert.deepEqual(chat.controller.cancel(), ["Never sent"]);
  await chat.controller.idle();
  await eventually(() => server.abandoned === 1);
  assert.equal(chat.controller.failure?.status, "cancelled");

  chat.controller.enter("One");
  assert.equal(await chat.enter("Two"), "First.\nSecond.");
  assert.doesNotMatch(server.prompt(-1), /Never sent/);
});

Deno.test("a failing server is reported, the question is kept, and the chat goes on", async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  server.otherwise = { status: 400, error: "out of order" };
  assert.match(await chat.enter("Hello?"), /^problem: .*out of order/);
  assert.equal(chat.session.store.chats.list()[0]!.title, "Hello?");
  server.otherwise = "Back.";
  assert.equal(await chat.enter("Hello again"), "Back.");
});

Deno.test(
  "a command is shown before it runs, and what it writes before that is kept",
  needsSandbox,
  async () => {
    const command = "echo made > made.txt";
    await using server = new ScriptedServer([call("run_shell", { command }), "Done."]);
    await using project = await Project.create({}, server);
    await using chat = await TestChat.open(project);
    await chat.enter("Make it", "yes", "yes");
    assert.deepEqual(chat.approvals[0]!.arguments, { command });
    assert.match(chat.approvals[1]!.diff!, /^\+made$/m);
    assert.equal(await project.read("made.txt"), "made\n");
    await chat.enter("/undo");
    assert.deepEqual(await project.snapshot(), {});
  },
);

Deno.test("/servers shows each MCP server, and a call to one is shown first", needsReference, async () => {
  await using server = new ScriptedServer([call("local__echo", { message: "ping" }), "Done."]);
  const mcpServers = { local: reference, dead: { command: "no-such-program" } };
  await using project = await Project.create(
    { "../home/.agents/mcp.json": JSON.stringify({ mcpServers }) },
    server,
  );
  await using chat = await TestChat.open(project);
  await eventually(async () =>
    /local \| connected: \d+ tools\ndead \| failed: /.test(await chat.enter("/servers"))
  );
  await chat.enter("Echo", "yes");
  assert.deepEqual([chat.approvals[0]!.kind, chat.approvals[0]!.arguments], ["mcp", { message: "ping" }]);
  assert.match(server.prompt(-1), /Echo: ping/);
});
