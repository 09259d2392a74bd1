import assert from "node:assert/strict";
import { DROPPED } from "../../../src/agent/loop/history.ts";
import { estimateTokens } from "../../../src/core/text.ts";
import { AgentScene, call, finish } from "../../support/agent.ts";
import { SCRIPTED_MODEL, type ScriptedReply } from "../../support/scripted_server.ts";

const FILES = { "a.txt": "alpha\n" };
const read = call("read_file", { path: "a.txt" });
const asText = (tool: string, args: object) => JSON.stringify({ tool, arguments: args });

Deno.test("a model without native tools has them described, and is held to a schema", async () => {
  await using scene = await AgentScene.create(FILES, [
    asText("read_file", { path: "a.txt" }),
    asText("finish", { summary: "It says alpha, and nothing else at all." }),
  ]);
  scene.server.models = [{ name: SCRIPTED_MODEL, capabilities: ["completion"] }];
  const { record } = await scene.run({ mode: "ask" });
  const { tools, format, messages } = scene.server.chats[1]!;
  assert.equal(tools, undefined);
  assert.match(JSON.stringify(format), /anyOf.*"enum":\["read_file"\].*"enum":\["finish"\]/);
  assert.match(messages[0]!.content, /- read_file\(path, from_line\?: integer\): Read a file/);
  assert.deepEqual(messages.map(({ role }) => role), ["system", "user", "assistant", "user"]);
  assert.match(messages[3]!.content, /^Result of read_file:\nalpha/);
  const streamed = scene.project.events.flatMap((event) => event.type === "text_delta" ? [event.text] : []);
  assert.ok(streamed.length > 1);
  assert.equal(streamed.join(""), record.answer);
});

Deno.test("a call printed as text is run, and replayed as a native one", async () => {
  const draft = `<seed:think>${asText("read_file", { path: "b.txt" })}</seed:think>`;
  const printed = `${draft}[TOOL_CALLS]read_file[ARGS]{"path": "a.txt"}`;
  await using scene = await AgentScene.create(FILES, [printed, finish()]);
  await scene.run();
  const [asked, answered] = scene.server.chats[1]!.messages.slice(-2);
  assert.equal(answered!.content, "alpha");
  assert.equal(answered!.tool_call_id, (asked!.tool_calls as { id: string }[])[0]!.id);
});

Deno.test("a repeated call is pointed out, and then ends the task", async () => {
  await using scene = await AgentScene.create(FILES);
  scene.server.otherwise = read;
  const { record } = await scene.run();
  assert.deepEqual([record.status, scene.server.chats.length], ["failed", 4]);
  assert.match(record.message, /kept repeating read_file a.txt/);
  assert.match(scene.server.prompt(2), /same call before/);
});

Deno.test("reading again after each new edit is no repetition, but undoing and redoing one is", async () => {
  const put = (content: string) => call("write_file", { path: "a.txt", content });
  const progress = ["1", "2", "3", "4", "5"].flatMap((content) => [put(content), read]);
  await using scene = await AgentScene.create(FILES, progress);
  scene.server.otherwise = () => put(scene.server.chats.length % 2 ? "4" : "5");
  const { record } = await scene.run();
  assert.match(record.message, /kept repeating write_file/);
  assert.ok(scene.server.chats.length > progress.length);
});

const unusable: [name: string, reply: ScriptedReply, told: RegExp][] = [
  ["an empty reply", "", /was empty/],
  [
    "a call that is cut off",
    { ...call("write_file", { path: "b", content: "half" }), end: "length" },
    /too long/,
  ],
  ["broken JSON", '{"tool": "read_file", "arguments": {"path": ', /not valid JSON/],
  ["a stream that breaks off", { content: "The", end: "none" }, /could not be read/],
  ["the server's parse error", { error: "XML syntax error on line 3" }, /XML syntax error/],
];
for (const [name, reply, told] of unusable) {
  Deno.test(`the loop survives ${name}`, async () => {
    await using scene = await AgentScene.create(FILES, [reply, "Fine."]);
    const { record } = await scene.run();
    assert.deepEqual([record.status, record.answer], ["answered", "Fine."]);
    assert.match(scene.server.chats[1]!.messages.at(-1)!.content, told);
  });
}

Deno.test("parse errors unload the model, lead to described tools, and in the end fail the task", async () => {
  await using scene = await AgentScene.create(FILES);
  scene.server.otherwise = { status: 500, error: "error parsing tool call: raw='{'" };
  const { record } = await scene.run();
  assert.equal(record.status, "failed");
  assert.deepEqual(scene.server.chats.map(({ tools }) => tools !== undefined), [true, true, false, false]);
  assert.equal(scene.server.loads[0]!.keep_alive, 0);
});

Deno.test("finish counts beside an edit, but not beside a result that was never seen", async () => {
  const together = (first: ReturnType<typeof call>, summary: string) => ({
    toolCalls: [...first.toolCalls, ...finish(summary).toolCalls],
  });
  await using scene = await AgentScene.create(FILES, [
    together(read, "A guess."),
    together(call("write_file", { path: "b", content: "b" }), "Wrote b."),
  ]);
  assert.equal((await scene.run()).record.answer, "Wrote b.");
});

Deno.test("old results go before the context overflows, and the task stays", async () => {
  const names = Array.from({ length: 25 }, (_, index) => `f${index}.txt`);
  const files = Object.fromEntries(names.map((name) => [name, `${name} holds some words\n`.repeat(200)]));
  await using scene = await AgentScene.create(files, [
    ...names.map((path) => call("read_file", { path })),
    "Done.",
  ]);
  const { record } = await scene.run({ task: "Read them all", mode: "ask" }, { num_ctx: 2048 });
  assert.equal(record.status, "answered");
  for (const [index, { messages, options }] of scene.server.chats.entries()) {
    assert.ok(estimateTokens(scene.server.prompt(index)) + Number(options.num_predict) < 2048);
    assert.equal(messages[1]!.content, "Read them all");
    assert.notEqual(messages[2]?.role, "tool");
    if (index > 0) assert.ok(messages.at(-1)!.content.startsWith(names[index - 1]!));
  }
  assert.ok(scene.server.prompt(4).includes(DROPPED));
});

Deno.test("an overflow that only the server sees shortens the history", async () => {
  const overflow = { status: 400, error: "the input length exceeds the context length" };
  await using scene = await AgentScene.create({ "a.txt": "many words here\n".repeat(500), "b.txt": "beta" }, [
    read,
    call("read_file", { path: "b.txt" }),
    overflow,
    "Done.",
  ]);
  assert.equal((await scene.run({ mode: "ask" })).record.status, "answered");
  assert.ok(scene.server.prompt(3).includes(DROPPED) && scene.server.prompt(3).includes("beta"));
});

Deno.test("a task that cannot fit is invalid, and is never sent", async () => {
  await using scene = await AgentScene.create(FILES);
  const { record } = await scene.run({ task: "word ".repeat(3000) }, { num_ctx: 2048 });
  assert.deepEqual([record.status, scene.server.chats.length], ["invalid", 0]);
  assert.match(record.message, /raise num_ctx/);
});

Deno.test("a model without native tools is shown the files that the task names, and steered off a repeat", async () => {
  const list = asText("list_files", {});
  await using scene = await AgentScene.create({ ...FILES, "data.txt": "other" }, [
    list,
    list,
    asText("finish", { summary: "Ok." }),
  ]);
  scene.server.models = [{ name: SCRIPTED_MODEL, capabilities: ["completion"] }];
  await scene.run({ task: "Explain data.txt" });
  const [opening] = scene.server.chats;
  assert.equal(opening!.messages[2]!.content, '{"tool": "read_file", "arguments": {"path": "data.txt"}}');
  assert.doesNotMatch(JSON.stringify(opening!.format), /read_file/);
  assert.match(
    scene.server.prompt(0),
    /Result of read_file:\nother\n\nThe task: Explain data.txt\n.*call finish.$/,
  );
  assert.deepEqual(scene.server.chats.map(({ format }) => JSON.stringify(format).includes("list_files")), [
    true,
    true,
    false,
  ]);
});

Deno.test("a model without native tools that only reads must answer once it repeats itself", async () => {
  const search = asText("search", { query: "alpha" });
  await using scene = await AgentScene.create(FILES, [search, search, "It is in a.txt."]);
  scene.server.models = [{ name: SCRIPTED_MODEL, capabilities: ["completion"] }];
  await scene.run({ mode: "ask" });
  assert.deepEqual(scene.server.chats.map(({ format }) => (format as { anyOf: unknown[] }).anyOf.length), [
    4,
    4,
    1,
  ]);
});

for (
  const [task, mustAnswer] of [
    ["Which word does b.txt hold?", true],
    ["Can you change the word?", false],
    ["Why is the word wrong? Can you fix it?", false],
  ] as const
) {
  Deno.test(`in build mode, a repeat ${mustAnswer ? "ends" : "does not end"} the task "${task}"`, async () => {
    const search = asText("search", { query: "alpha" });
    await using scene = await AgentScene.create(FILES, [search, search, "It is alpha."]);
    scene.server.models = [{ name: SCRIPTED_MODEL, capabilities: ["completion"] }];
    await scene.run({ task });
    const { anyOf } = scene.server.chats[2]!.format as { anyOf: unknown[] };
    assert.equal(anyOf.length === 1, mustAnswer);
  });
}
