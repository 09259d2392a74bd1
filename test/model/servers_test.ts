import assert from "node:assert/strict";
import { chat } from "../../src/model/chat.ts";
import { chooseModel, loadChoice } from "../../src/model/choice/choose.ts";
import { findEndpoint } from "../../src/model/servers/endpoint.ts";
import { deleteModel } from "../../src/model/servers/ollama_library.ts";
import { APIS } from "../../src/model/servers/registry.ts";
import { AgentScene } from "../support/agent.ts";
import { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";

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

const answer = (content: string) =>
  new Response(`data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason: "stop" }] })}\n\n`);
const refusal = (message: string, status: number) => Response.json({ error: { message } }, { status });

Deno.test("llama-swap is not taken for Ollama", async (t) => {
  await using server = new ScriptedServer();
  await using project = await Project.create();
  const listed = (id: string, llamaswap: object) => ({ id, meta: { llamaswap } });
  const data = [
    listed("coder", { type: "model", aliases: ["usual"] }),
    listed("huge", { type: "model" }),
    listed("router/big", { type: "peer" }),
    listed("either", { type: "selector", targets: ["coder", "big"] }),
  ];
  Object.assign(server.routes, {
    "/api/tags": () => new Response("404 page not found", { status: 404 }),
    "/running": () => Response.json({ running: [] }),
    "/v1/models": () => Response.json({ data }),
    "/props": ({ url }: Request) =>
      url.endsWith("=huge")
        ? refusal("unspecific error: upstream command exited prematurely", 500)
        : Response.json({ default_generation_settings: { n_ctx: 2048 } }),
  });
  const load = async (flags: object) => {
    const job = await project.job({ server: server.url, ...flags });
    return (await loadChoice(await chooseModel(job), job.signal)).model;
  };
  await t.step("and tells the context once a model has started", async () => {
    const { endpoint, name, contextTokens } = await load({ model: "usual" });
    assert.deepEqual([endpoint.api, name, contextTokens], ["llama-swap", "usual", 2048]);
  });
  await t.step("and a model that does not start is passed over", async () => {
    assert.equal((await load({ model: "huge", fallback_model: "coder" })).name, "coder");
  });
  await t.step("and what it would send to a peer is refused", async () => {
    for (const model of ["router/big", "either"]) await assert.rejects(load({ model }), /cloud model/);
  });
});

Deno.test("server_api outranks what the server seems to be", async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create();
  const apiWith = async (server_api?: string) =>
    (await findEndpoint(await project.job({ server: server.url, server_api }))).api;
  assert.deepEqual([await apiWith(), await apiWith("openai")], ["ollama", "openai"]);
  await assert.rejects(apiWith("toString"), { status: "invalid", fix: /ollama, llama-swap, openai/ });
});

Deno.test("a server that refuses tools and reasoning_effort is asked without them", async () => {
  await using scene = await AgentScene.create({});
  const { routes } = scene.server;
  const taken: { messages: { content: string }[]; response_format?: object }[] = [];
  routes["/api/version"] = () => new Response("", { status: 404 });
  routes["/v1/models"] = () => Response.json({ data: [{ id: "m" }] });
  routes["/v1/chat/completions"] = async (request) => {
    const body = await request.json();
    if (body.reasoning_effort) {
      return refusal("reasoning_effort: Input should be 'low', 'medium' or 'high'", 400);
    }
    if (body.tools) return refusal('"auto" tool choice requires --enable-auto-tool-choice', 400);
    taken.push(body);
    return answer('{"name": "finish", "arguments": {"summary": "Nothing to do."}}');
  };
  delete scene.project.env.OLLAMA_HOST;
  await scene.project.configure(`server: ${scene.server.url}\n`);
  const { record } = await scene.run();
  assert.match(JSON.stringify(record), /Nothing to do/);
  assert.ok(taken[0].response_format && /read_file/.test(taken[0].messages[0].content));
});
