// What the model is shown over a whole chat: a start that stays the same, compaction, and attachments.
import assert from "node:assert/strict";
import { digestMessages, sayingsOf } from "../../src/agent/loop/digest.ts";
import { estimateTokens } from "../../src/core/text.ts";
import { call } from "../support/agent.ts";
import { TestChat } from "../support/chat.ts";
import { eventually } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { type ChatBody, SCRIPTED_MODEL, ScriptedServer } from "../support/scripted_server.ts";

function assertOnlyAppends(before: ChatBody, after: ChatBody) {
  assert.deepEqual([after.model, after.tools], [before.model, before.tools]);
  assert.deepEqual(after.messages.slice(0, before.messages.length), before.messages);
}

Deno.test("a fact, a new file, a mode, a skill, a correction and a restart only append to the prompt", async () => {
  await using server = new ScriptedServer([
    "One.",
    "",
    call("write_file", { path: "a.txt", content: "1" }),
    "Two.",
  ]);
  server.otherwise = "More.";
  await using project = await Project.create(
    { ".agents/skills/haiku.md": "# Verse\nCount the syllables." },
    server,
  );
  {
    await using chat = await TestChat.open(project, { mode: "ask", yolo: true });
    await chat.enter("/memory add Deploys are on Friday");
    await chat.enter("Is the sky blue?");
    server.models.push({ name: "qwen3-coder:30b", size: 2e9 });
    await project.write({ "new.txt": "", "AGENTS.md": "Use tabs." });
    await chat.enter("/mode build");
    await chat.enter("Note the deploy day");
    await chat.enter("/skill haiku When do we deploy?");
  }
  await using chat = await TestChat.open(project, { resume: true });
  await chat.enter("And now?");
  assert.equal(server.chats.length, 6);
  server.chats.slice(1).forEach((request, index) => assertOnlyAppends(server.chats[index]!, request));
  assert.doesNotMatch(server.prompt(0), /Friday/);
  assert.match(
    server.prompt(-1),
    /Use tabs[^]*mode is now build[^]*Friday[^]*was empty[^]*Count the syllables/,
  );
  assert.equal(server.prompt(-1).match(/Friday/g)!.length, 1);
  assert.equal(await project.read("a.txt"), "1");
});

Deno.test("ask mode describes every tool, but holds a model without native tools to those that read", async () => {
  await using server = new ScriptedServer(["See gone.py:3."]);
  server.models = [{ name: SCRIPTED_MODEL, capabilities: ["completion"] }];
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project, { mode: "ask" });
  assert.match(await chat.enter("Hello"), /warning: The answer cites what is not there: gone.py:3/);
  assert.match(server.prompt(), /- write_file/);
  assert.doesNotMatch(JSON.stringify(server.chats[0]!.format), /write_file|run_shell/);
});

Deno.test("a full context is compacted with a notice, and the user's rule outlasts a useless summary", async () => {
  await using server = new ScriptedServer();
  const isSummary = ({ messages }: ChatBody) => messages.at(-1)!.content.startsWith("Summarize");
  const words = (turn: number) =>
    Array.from({ length: 130 }, (_, i) => `w${turn}x${i * 7919 % 1009}`).join(" ");
  server.otherwise = (request) => isSummary(request) ? "We talked." : words(server.chats.length);
  await using project = await Project.create({}, server);
  await project.configure("num_ctx: 4096\n");
  await using chat = await TestChat.open(project);
  for (const text of ["Hello.", "Never use floats.", ..."abcde"]) await chat.enter(text);
  const summaries = server.chats.flatMap((request, index) => isSummary(request) ? [index] : []);
  assert.ok(summaries.length >= 2);
  assert.equal(chat.events.filter(({ type }) => type === "compacted").length, summaries.length);
  assertOnlyAppends(server.chats[summaries[0]! - 1]!, server.chats[summaries[0]!]!);
  assert.match(server.prompt(-1), /We talked[^]*- Never use floats/);
  assert.doesNotMatch(server.prompt(-1), /w1x/);
  assert.doesNotMatch(chat.said(), /We talked/);
  assert.equal(chat.session.state.messages.length, 14);
});

Deno.test("/compact takes up the files of today, and lasts through a restart", async () => {
  await using server = new ScriptedServer([call("read_file", { path: "a.txt" }), "Read.", "Gist.", "Next."]);
  await using project = await Project.create({ "a.txt": "bulky text" }, server);
  {
    await using chat = await TestChat.open(project);
    assert.match(await chat.enter("/compact"), /empty/);
    await chat.enter("Read it");
    await project.write({ "new.txt": "" });
    await chat.enter("/compact the file names");
    assert.match(server.prompt(-1), /keep this: the file names$/);
    assert.equal(chat.session.state.counters.turns, 1);
  }
  await using chat = await TestChat.open(project, { resume: true });
  await chat.enter("Go on");
  assert.match(server.prompt(-1), /new.txt[^]*Gist[^]*- Read it\nRead.\nGo on$/);
  assert.doesNotMatch(server.prompt(-1), /bulky text/);
});

Deno.test("a digest keeps a rule from the middle of 400 turns, within its room", () => {
  const toolCalls = [{ id: "1", name: "read_file", arguments: {} }];
  const messages = Array.from({ length: 400 }, (_, turn) =>
    [
      {
        role: "user",
        content: turn === 200
          ? "Money is in cents, so never use floats."
          : turn % 2
          ? `Fix f${turn}`
          : `Why ${turn}?`,
      },
      { role: "assistant", content: "Ok.", toolCalls: turn % 2 ? toolCalls : undefined },
    ] as const).flat();
  const [digest] = digestMessages(messages, sayingsOf(messages), "", 2000);
  assert.match(digest!.content, /- Why 0\?[^]*never use floats[^]*- Fix f399$/);
  assert.ok(estimateTokens(digest!.content) < 500);
});

Deno.test("an answer stopped with Esc is in the next prompt and the export, and /retry leaves it out", async () => {
  await using server = new ScriptedServer([{ content: "Half a thou", end: "stall" }, "Wrong.", "Right."]);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  assert.match(await chat.enter("/retry"), /no message/);
  chat.controller.enter("Think");
  await eventually(() => chat.events.some(({ type }) => type === "text_delta"));
  chat.controller.cancel();
  await chat.controller.idle();
  await chat.enter("Go on");
  assert.match(server.prompt(-1), /Think\nHalf a thou\n\n\[This answer was stopped here.\]\nGo on$/);
  assert.equal(await chat.enter("/retry"), "Right.");
  assert.equal(server.prompt(2), server.prompt(1));
  await chat.enter("/export out.md");
  assert.match(await project.read("out.md"), /^Half a thou$/m);
});

Deno.test("@ attaches a file, a symbol or lines, once, and never a secret; /load takes a file", async () => {
  await using server = new ScriptedServer();
  server.otherwise = "Seen.";
  await using project = await Project.create({
    "a.py": "def one():\r\n\treturn 1\r\n\r\ndef two():\r\n\treturn 2\r\n",
    "my notes.md": "Buy milk",
    "lines.txt": "first\nsecond\nthird\n",
    ".env": "TOKEN=hunter2\n",
    "loaded.md": "Loaded words",
    "../home/outside.md": "Outside words",
  }, server);
  await using chat = await TestChat.open(project);
  const message = 'Explain @a.py#two, @lines.txt:2 and @"my notes.md". Keep @property and me@a.py.';
  assert.equal(await chat.enter(message), "Attached a.py#two, lines.txt:2-2, my notes.md\nSeen.");
  assert.match(server.prompt(), /def two\(\):\n\treturn 2\n```[^]*\nsecond\n```[^]*Buy milk/);
  assert.doesNotMatch(server.prompt(), /return 1|third/);
  assert.equal(server.chats[0]!.messages.at(-1)!.content, message);

  const said = await chat.enter('And @.env @src/gone.py @a.py#onw @"my notes.md"');
  assert.match(said, /no file src\/gone.py[^]*\.env is not attached[^]*Did you mean one\?/);
  assert.match(await chat.enter("/load .env"), /closed to the model/);
  await chat.enter("/load loaded.md");
  await chat.enter("/load ~/outside.md");
  await chat.enter("Well?");
  assert.match(server.prompt(-1), /return 1[^]*Loaded words[^]*Outside words/);
  assert.doesNotMatch(server.prompt(-1), /hunter2|Buy milk[^]*Buy milk/);
});
