import assert from "node:assert/strict";
import { chat, FaultStreak } from "../../src/model/chat.ts";
import { chooseModel, loadChoice } from "../../src/model/choice/choose.ts";
import { repeatingTail } from "../../src/model/repetition.ts";
import { eventually } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { SCRIPTED_MODEL, ScriptedServer } from "../support/scripted_server.ts";

const modelOn = (url: string, more = {}) => ({
  endpoint: { api: "ollama", url },
  name: SCRIPTED_MODEL,
  capabilities: ["completion"],
  contextTokens: 4096,
  temperature: 0.1,
  think: false,
  keepAlive: "30m",
  timeoutSeconds: 600,
  ...more,
});
const ask = (content = "hi") => ({ messages: [{ role: "user", content }], maxOutputTokens: 99 });

Deno.test("chat() streams, sets every option, and forbids cutting the prompt", async () => {
  await using server = new ScriptedServer([{ content: "été ".repeat(9), thinking: "hm" }]);
  let streamed = "";
  const reply = await chat(modelOn(server.url), { ...ask(), onDelta: ({ content }) => streamed += content });
  assert.deepEqual([reply.content, streamed, reply.thinking, reply.stopReason], [
    "été ".repeat(9),
    "été ".repeat(9),
    "hm",
    "stop",
  ]);
  const { truncate, shift, think, keep_alive, options } = server.chats[0];
  assert.deepEqual([truncate, shift, think, keep_alive], [false, false, false, "30m"]);
  assert.partialDeepStrictEqual(options, {
    num_ctx: 4096,
    num_predict: 99,
    temperature: 0.1,
    repeat_penalty: 1,
    presence_penalty: 0,
  });
});

const failures = [
  ["no closing record", { content: "a", end: "none" }, { status: "server_error", code: "stream_cut" }],
  ["a web page", { raw: "<html>" }, { status: "server_error", message: /not a model server's answer/ }],
  ["a failing proxy", { raw: "Bad gateway", status: 502 }, { status: "server_error", message: /502/ }],
  ["a prompt that is too long", { status: 400, error: "the input length exceeds the context length" }, {
    status: "invalid",
  }],
];
for (const [name, reply, want] of failures) {
  Deno.test(`chat() fails on ${name}`, async () => {
    await using server = new ScriptedServer([reply, reply, reply]);
    await assert.rejects(chat(modelOn(server.url), ask()), want);
  });
}

Deno.test("chat() gives an error inside the stream as a reply that did not finish", async () => {
  await using server = new ScriptedServer([{ content: "a", error: "boom" }, {
    content: "!",
    error: "prediction aborted, token repeat limit reached",
  }]);
  const broken = await chat(modelOn(server.url), ask());
  assert.deepEqual([broken.stopReason, broken.fault], ["fault", `Ollama at ${server.url} reported: boom`]);
  assert.equal((await chat(modelOn(server.url), ask())).stopReason, "loop");
  assert.deepEqual(server.loads.map(({ keep_alive }) => keep_alive), [0]);

  const streak = new FaultStreak();
  for (const fault of ["a", "b", "c", undefined, "d", "e", "f"]) streak.note({ ...broken, fault });
  assert.throws(() => streak.note(broken), { status: "server_error", message: /boom/ });
});

for (const fault of [{ status: 503, error: "server busy" }, { content: "half", end: "none" }]) {
  Deno.test(`chat() asks again after ${JSON.stringify(fault)}`, async () => {
    await using server = new ScriptedServer([fault, "whole"]);
    assert.equal((await chat(modelOn(server.url), { ...ask(), onDelta() {} })).content, "whole");
  });
}

Deno.test("chat() asks again when the server hangs up without a word", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const asked = chat(modelOn(`http://127.0.0.1:${listener.addr.port}`), ask());
  for (const answer of ["", 'HTTP/1.0 200 OK\r\n\r\n{"message":{"content":"whole"},"done":true}\n']) {
    using connection = await listener.accept();
    await connection.read(new Uint8Array(65536));
    await connection.write(new TextEncoder().encode(answer));
  }
  assert.equal((await asked).content, "whole");
});

Deno.test("chat() takes a stream of empty pieces for silence", async () => {
  await using server = new ScriptedServer();
  const pull = async (body) => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    body.enqueue(new TextEncoder().encode('{"message":{"content":""}}\n'));
  };
  server.routes["/api/chat"] = () => new Response(new ReadableStream({ pull }));
  await assert.rejects(chat(modelOn(server.url, { timeoutSeconds: 0.3 }), ask()), { code: "stalled" });
});

Deno.test("chat() follows no redirect", async () => {
  await using elsewhere = new ScriptedServer(["leaked"]);
  await using server = new ScriptedServer();
  server.routes["/api/chat"] = () => Response.redirect(`${elsewhere.url}/api/chat`, 307);
  await assert.rejects(chat(modelOn(server.url), ask()), { status: "server_error" });
  assert.equal(elsewhere.chats.length, 0);
});

Deno.test("chat() stops a loop and hangs up, but not a copy of repetitive input", async () => {
  const loop = "    x = x + 1\n".repeat(200);
  await using server = new ScriptedServer([{ content: loop, end: "stall" }, loop, {
    content: "!".repeat(31),
    end: "none",
  }]);
  const stopped = await chat(modelOn(server.url), ask());
  assert.ok(stopped.stopReason === "loop" && stopped.content.length < 1200);
  await eventually(() => server.abandoned === 1);
  assert.equal((await chat(modelOn(server.url), ask(loop))).stopReason, "stop");
  assert.equal((await chat(modelOn(server.url), ask())).stopReason, "loop");
});

Deno.test("chat() stops a loop that counts, but not cases that differ", async () => {
  const cases = (result) =>
    Array.from({ length: 200 }, (_, n) => `    if x == ${n}:\n        return ${result(n)}\n`).join("");
  await using server = new ScriptedServer([cases(() => "True"), cases((n) => n * n)]);
  assert.equal((await chat(modelOn(server.url), ask())).stopReason, "loop");
  assert.equal((await chat(modelOn(server.url), ask())).stopReason, "stop");
});

Deno.test("chat() bounds a reply that ignores the cap", async () => {
  await using server = new ScriptedServer();
  const lines = Array.from(
    { length: 40 },
    (_, i) =>
      JSON.stringify({ message: { content: Array.from({ length: 9000 }, (_, j) => i * j + j).join() } }),
  );
  server.script.push({ raw: lines.join("\n") + "\n" });
  const reply = await chat(modelOn(server.url), ask());
  assert.ok(reply.stopReason === "length" && reply.content.length < 1.2e6);
});

Deno.test("repeatingTail() passes over code that is merely alike", () => {
  assert.equal(repeatingTail(Array.from({ length: 200 }, (_, i) => `assert f(${i})\n`).join("")), undefined);
});

Deno.test("a slow server is told from a dead one", async () => {
  await using server = new ScriptedServer([{ end: "stall" }, { end: "stall" }]);
  const model = modelOn(server.url, { timeoutSeconds: 3 });
  await assert.rejects(chat(model, ask()), { message: /is up, but sent nothing/, fix: /timeout_seconds/ });
  const released = Promise.withResolvers<Response>();
  server.routes["/api/version"] = () => released.promise;
  await assert.rejects(chat({ ...model, timeoutSeconds: 0.2 }, ask()), {
    message: /stopped answering/,
    fix: /Restart/,
  });
  released.resolve(new Response());
});

const sse = (...chunks: unknown[]) =>
  new Response(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("") + "data: [DONE]\n\n");

Deno.test("chat() joins an OpenAI-compatible stream, tool calls included", async () => {
  await using server = new ScriptedServer();
  const model = modelOn(server.url, { endpoint: { api: "openai", url: server.url } });
  const call = (piece: object) => ({
    choices: [{ delta: { tool_calls: [{ index: 0, id: "c", function: piece }] } }],
  });
  server.routes["/v1/chat/completions"] = () =>
    sse(
      { choices: [{ delta: { content: "ok" } }] },
      call({ name: "f", arguments: '{"a"' }),
      call({ arguments: ":1}" }),
      { choices: [{ delta: {}, finish_reason: "tool_calls" }] },
      { choices: [], usage: { prompt_tokens: 7, completion_tokens: 3 } },
    );
  const { content, toolCalls, tokens } = await chat(model, ask());
  assert.deepEqual([content, toolCalls, tokens], ["ok", [{ id: "c", name: "f", arguments: { a: 1 } }], {
    prompt: 7,
    output: 3,
  }]);
  server.routes["/v1/chat/completions"] = () => sse({ choices: [{ delta: { content: "cut" } }] });
  await assert.rejects(chat(model, ask()), { code: "stream_cut" });
});

Deno.test("chooseModel()", async (t) => {
  await using server = new ScriptedServer();
  await using project = await Project.create({}, server);
  server.models = [
    { name: "small:1b", size: 1e8, contextTokens: 2048 },
    { name: "large:3b", size: 3e8 },
    { name: "embedder:9b", size: 9e8, capabilities: ["embedding"] },
    { name: "alias:9b", size: 9e8, remote_host: "https://cloud.example" },
    { name: "broken:1b", size: 1e6, unloadable: "model requires more system memory" },
  ];
  const choose = async (flags = {}) => {
    const job = await project.job(flags);
    return await loadChoice(await chooseModel(job), job.signal);
  };
  await t.step(
    "takes the largest local one that can chat",
    async () => assert.equal((await choose()).model.name, "large:3b"),
  );
  await t.step("holds num_ctx to what the model can take", async () => {
    assert.equal((await choose({ model: "small:1b" })).model.contextTokens, 2048);
    assert.equal(server.loads.at(-1).options.num_ctx, 2048);
  });
  for (const model of ["alias:9b", "x:CLOUD", "gpt-oss:120b-cloud"]) {
    await t.step(
      `refuses ${model}`,
      () => assert.rejects(choose({ model }), { status: "invalid", message: /cloud model/ }),
    );
  }
  await t.step(
    "names the cure for a missing model",
    () => assert.rejects(choose({ model: "no:1b" }), { status: "server_error", fix: /lex switch no:1b/ }),
  );
  for (const model of ["no:1b", "broken:1b"]) {
    await t.step(`falls back from ${model}, and says so`, async () => {
      const choice = await choose({ model, fallback_model: "small:1b" });
      assert.equal(choice.model.name, "small:1b");
      assert.match(choice.warnings[0], new RegExp(`^${model} .* fallback model small:1b`));
    });
  }
});
