import assert from "node:assert/strict";
import type { Mode } from "../../../src/core/config/agent_settings.ts";
import { openConversation } from "../../../src/agent/conversation.ts";
import { orderModels, type Stock } from "../../../src/model/choice/order.ts";
import { readiness } from "../../../src/setup/readiness.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { packetFromKeys } from "../../../src/packet/keys.ts";
import type { Placement } from "../../../src/model/choice/fit.ts";
import { AgentScene, finish } from "../../support/agent.ts";

const MACHINE: Record<string, [gb: number, tools: boolean, fit: Placement["fit"], tokensPerSecond: number]> =
  {
    huge: [70, true, "too_big", 1],
    large: [9, true, "spills", 3],
    plain: [6, false, "gpu", 30],
    medium: [4, true, "gpu", 40],
    small: [1, true, "gpu", 90],
  };
const stock: Stock = {
  installed: Object.entries(MACHINE).map(([name, [gb, tools]]) => ({
    name,
    sizeBytes: gb * 1e9,
    capabilities: tools ? ["completion", "tools"] : ["completion"],
    cloud: false,
  })),
  loaded: ["small"],
  placeOf: ({ name }) => ({ needBytes: 0, fit: MACHINE[name]![2], tokensPerSecond: MACHINE[name]![3] }),
};

const cases: [name: string, mode: Mode | undefined, order: string][] = [
  ["a brisk model for a packet", undefined, "medium small large plain huge"],
  ["the same for an edit", "build", "medium small large plain huge"],
  ["the strongest for a plan", "plan", "large medium small plain huge"],
  ["the loaded one for a question", "ask", "small medium large plain huge"],
];
for (const [name, mode, order] of cases) {
  Deno.test(`orderModels() starts with ${name}`, () => {
    assert.equal(orderModels(stock, mode).map(({ name }) => name).join(" "), order);
  });
}

Deno.test("orderModels() puts a last resort after a stronger model that is slow or has no tools", () => {
  const installed = [stock.installed[2], { ...stock.installed[4], name: "qwen3.5:0.8b" }];
  const order = orderModels({ installed, loaded: [], placeOf: () => undefined });
  assert.deepEqual(order.map(({ name }) => name), ["plain", "qwen3.5:0.8b"]);
});

Deno.test("check, exec, agent and chat choose the same model", async (t) => {
  await using scene = await AgentScene.create({ "a.txt": "one\n" });
  scene.server.otherwise = finish();
  scene.server.models = [
    { name: "vast:1t", size: 1e14 },
    { name: "plain:2b", size: 2e7, capabilities: ["completion"] },
    { name: "tools:1b", size: 1e7 },
  ];
  const chosen = async (settings) => {
    const job = await scene.project.job(settings);
    const packet = packetFromKeys({ files: "a.txt" }, "Say two", "p");
    await using conversation = await openConversation(job);
    return [
      (await readiness(job)).model,
      (await execPackets(job, [{ packet, text: "" }], { attempts: 1 })).record.model,
      (await scene.run({ task: "Refactor it" }, settings)).record.model,
      (await conversation.currentModel()).name,
    ];
  };
  const same: [name: string, settings: object, want: string][] = [
    ["with none named", {}, "tools:1b"],
    ["with one named", { model: "plain:2b" }, "plain:2b"],
    ["with one named that seems too big", { model: "vast:1t" }, "vast:1t"],
    ["with a fallback that seems too big", { model: "gone:1b", fallback_model: "vast:1t" }, "vast:1t"],
  ];
  for (const [name, settings, want] of same) {
    await t.step(name, async () => assert.deepEqual(await chosen(settings), Array(4).fill(want)));
  }
  await t.step("but for routes, which check then names", async () => {
    const settings = { model: "tools:1b", routes: { build: ["gone:1b", "plain:2b"] } };
    assert.deepEqual(await chosen(settings), ["tools:1b", "tools:1b", "plain:2b", "plain:2b"]);
    const { line } = await readiness(await scene.project.job(settings));
    assert.match(line, /In build mode, the agent and the chat try gone:1b, plain:2b first/);
  });
  await t.step("and only the agent goes on when the named one is missing", async () => {
    assert.equal((await readiness(await scene.project.job({ model: "gone:1b" }))).state, "MISSING MODEL");
    assert.partialDeepStrictEqual((await scene.run({}, { model: "gone:1b" })).record, {
      model: "tools:1b",
      warnings: ["gone:1b is not installed, so tools:1b is used."],
    });
  });
});

Deno.test("routing passes over what is too big, falls back from what will not load, and makes room", async () => {
  await using scene = await AgentScene.create({});
  scene.server.otherwise = finish();
  scene.server.models = [
    { name: "vast:1t", size: 1e14 },
    { name: "broken:1b", size: 2e7, unloadable: "unable to load model" },
    { name: "good:1b", size: 1e7 },
    { name: "other:1b", size: 1e7 },
    { name: "far:cloud", size: 3e7 },
  ];
  scene.server.routes["/api/ps"] = () =>
    Response.json({ models: [{ name: "vast:1t" }, { name: "other:1b" }] });
  const { record } = await scene.run({}, { routes: { build: ["vast:1t", "broken:1b", "good:1b"] } });
  assert.deepEqual([record.status, record.model], ["answered", "good:1b"]);
  assert.match(record.warnings.join("\n"), /vast:1t does not fit the memory.*\nbroken:1b will not load/);
  assert.deepEqual(
    [...new Set(scene.server.loads.map(({ model, keep_alive }) => `${model} ${keep_alive}`))],
    ["vast:1t 0"],
  );

  const pinned = async (model: string) =>
    (await scene.run({ model }, { fallback_model: "good:1b" })).record.status;
  assert.deepEqual(
    [await pinned("vast:1t"), await pinned("broken:1b"), await pinned("gone:1b"), await pinned("far:cloud")],
    ["answered", "server_error", "server_error", "invalid"],
  );
});

Deno.test("runAgent() takes a model by the name under which it was imported", async () => {
  await using scene = await AgentScene.create({}, [finish()]);
  scene.server.models = [{ name: "hf.co/some/model:latest" }];
  assert.partialDeepStrictEqual((await scene.run({ model: "hf:some/model" })).record, {
    status: "answered",
    model: "hf.co/some/model",
  });
});
