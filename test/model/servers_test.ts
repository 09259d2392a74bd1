import assert from "node:assert/strict";
import { chat } from "../../src/model/chat.ts";
import { chooseModel, loadChoice } from "../../src/model/choice/choose.ts";
import { deleteModel } from "../../src/model/servers/ollama_library.ts";
import { APIS } from "../../src/model/servers/registry.ts";
import { AgentScene } from "../support/agent.ts";

Deno.test("a kind of server needs only its entry in the registry", async () => {
  await using scene = await AgentScene.create({});
  const info = { name: "own:1b", sizeBytes: 1, capabilities: ["completion", "tools"], cloud: false };
  APIS.own = {
    identify: () => Promise.resolve("Own 1.0"),
    listModels: () => Promise.resolve([info]),
    describeModel: () => Promise.resolve(info),
    async *streamChat() {
      yield { content: "Hello", end: "stop" };
    },
  };
  using _entry = { [Symbol.dispose]: () => void delete APIS.own };
  scene.server.routes["/api/version"] = () => new Response("", { status: 404 });
  const job = await scene.project.job({ server: scene.server.url });
  const { model } = await loadChoice(await chooseModel(job), job.signal);
  const reply = await chat(model, { messages: [], maxOutputTokens: 9 });
  assert.deepEqual([model.endpoint.api, model.name, reply.content], ["own", "own:1b", "Hello"]);
});

Deno.test("deleting a model sends the server's token, as every other request does", async () => {
  const tokens: unknown[] = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ headers }) => {
    tokens.push(headers.get("authorization"));
    return new Response();
  });
  const endpoint = { api: "ollama", url: `http://127.0.0.1:${server.addr.port}`, token: "t" };
  await deleteModel(endpoint, "m", new AbortController().signal);
  assert.deepEqual(tokens, ["Bearer t"]);
});
