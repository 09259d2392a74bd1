import assert from "node:assert/strict";
import { type Choices, type Need, orderModels } from "../../../src/model/choice/route.ts";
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
const choices: Choices = {
  installed: Object.entries(MACHINE).map(([name, [gb, tools]]) => ({
    name,
    sizeBytes: gb * 1e9,
    capabilities: tools ? ["completion", "tools"] : ["completion"],
    cloud: false,
  })),
  named: [],
  loaded: ["small"],
  placeOf: ({ name }) => ({ needBytes: 0, fit: MACHINE[name]![2], tokensPerSecond: MACHINE[name]![3] }),
};

const cases: [name: string, need: Need, named: string[], order: string][] = [
  ["a brisk model for an edit", { mode: "build", task: "Fix the typo" }, [], "medium small large plain huge"],
  [
    "the strongest for a hard task",
    { mode: "build", task: "Refactor it" },
    [],
    "large medium small plain huge",
  ],
  ["the strongest for a plan", { mode: "plan", task: "Add a flag" }, [], "large medium small plain huge"],
  [
    "the loaded one for a short question",
    { mode: "ask", task: "Where?" },
    [],
    "small medium large plain huge",
  ],
  [
    "the named ones that fit",
    { mode: "ask", task: "Where?" },
    ["huge", "gone", "plain"],
    "plain small medium large huge",
  ],
];
for (const [name, need, named, order] of cases) {
  Deno.test(`orderModels() starts with ${name}`, () => {
    assert.equal(orderModels(need, { ...choices, named }).map(({ info }) => info.name).join(" "), order);
  });
}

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
