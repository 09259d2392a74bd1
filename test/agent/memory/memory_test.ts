import assert from "node:assert/strict";
import { recall } from "../../../src/agent/memory/recall.ts";
import { estimateTokens } from "../../../src/core/text.ts";
import { Store } from "../../../src/store/store.ts";
import { call } from "../../support/agent.ts";
import { TestChat } from "../../support/chat.ts";
import { eventually } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";

const TOPICS = [/deploy|ship/i, /colou?r/i];
const facts = (...facts: string[]) => JSON.stringify({ facts });

/** Gives the server an embedding model that knows two topics, and returns the texts that it is sent. */
function embedWith(server: ScriptedServer, model: { remote_host?: string } = {}): string[] {
  const texts: string[] = [];
  server.models.push({ name: "embed:1", capabilities: ["embedding"], ...model });
  server.routes["/api/embed"] = async (request) => {
    const { input } = await request.json() as { input: string[] };
    texts.push(...input);
    return Response.json({
      embeddings: input.map((text) => [...TOPICS.map((topic) => Number(topic.test(text))), 0.1]),
    });
  };
  return texts;
}

Deno.test("the model saves, updates, recalls and deletes facts, each change shown first", async () => {
  await using server = new ScriptedServer([
    call("save_memory", { fact: "Use tabs" }),
    call("update_memory", { id: 1, fact: "Use spaces" }),
    call("recall_memory", { query: "space" }),
    call("delete_memory", { id: 1 }),
    "Done.",
  ]);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  await chat.enter("Go", "yes", "yes", "yes");
  assert.deepEqual(chat.approvals.map(({ diff }) => diff), [
    "+Use tabs",
    "-Use tabs\n+Use spaces",
    "-Use spaces",
  ]);
  assert.equal(server.chats[3]!.messages.at(-1)!.content, "#1 Use spaces");
  assert.deepEqual(chat.session.store.facts.list(), []);
});

for (const mode of ["ask", "plan"] as const) {
  Deno.test(`${mode} mode may only recall, even with --yolo`, async () => {
    await using server = new ScriptedServer([call("save_memory", { fact: "x" }), "Done."]);
    embedWith(server);
    await using project = await Project.create({}, server);
    await project.configure("recall_model: embed:1\n");
    await using chat = await TestChat.open(project, { mode, yolo: true });
    await chat.enter("Remember x");
    await chat.session.memory.settled();
    assert.match(server.chats[1]!.messages.at(-1)!.content, /only reads/);
    assert.deepEqual([chat.session.store.facts.list(), server.chats.length], [[], 2]);
  });
}

Deno.test("without recall_model, saved facts are recalled and nothing is embedded or drawn out", async () => {
  await using server = new ScriptedServer(["Friday."]);
  const embedded = embedWith(server);
  await using project = await Project.create({}, server);
  await using chat = await TestChat.open(project);
  await chat.enter("/memory add Deploys happen on Friday");
  await chat.enter("When do we deploy?");
  await chat.session.memory.settled();
  assert.match(server.prompt(), /Deploys happen on Friday/);
  assert.deepEqual([embedded, server.chats.length], [[], 1]);
});

Deno.test("with recall_model, a later chat is shown what was said on its topic, and facts are drawn out", async () => {
  await using server = new ScriptedServer([
    "Noted.",
    facts("Releases are weekly"),
    "Noted.",
    "not JSON",
    "Friday.",
    facts(),
  ]);
  embedWith(server);
  await using project = await Project.create({}, server);
  await project.configure("recall_model: embed:1\n");
  await using chat = await TestChat.open(project);
  for (const line of ["We deploy each Friday", "The colour is teal", "/new", "When do we ship?"]) {
    await chat.enter(line);
    await chat.session.memory.settled();
  }
  assert.match(server.prompt(4), /the user said: We deploy each Friday/);
  assert.doesNotMatch(server.prompt(4), /teal/);
  assert.match(chat.said(), /Remembered #1 Releases are weekly/);
  assert.doesNotMatch(JSON.stringify(chat.session.state.messages), /We deploy/);
});

Deno.test("typing cancels the drawing of facts", async () => {
  await using server = new ScriptedServer(["Noted.", { content: '{"facts":["Half', end: "stall" }]);
  embedWith(server);
  await using project = await Project.create({}, server);
  await project.configure("recall_model: embed:1\n");
  await using chat = await TestChat.open(project);
  await chat.enter("We deploy each Friday");
  await eventually(() => server.chats.length === 2);
  chat.controller.typing();
  await chat.session.memory.settled();
  await eventually(() => server.abandoned === 1);
  assert.deepEqual([chat.said(), chat.session.store.facts.list()], ["Noted.", []]);
});

for (const [model, cause] of [["absent:1", /absent:1/], ["embed:1", /cloud/]] as const) {
  Deno.test(`an embedding model that is unusable (${cause.source}) gets no text, and costs one warning`, async () => {
    await using server = new ScriptedServer(["One.", "Two."]);
    const embedded = embedWith(server, { remote_host: "https://cloud.example" });
    await using project = await Project.create({}, server);
    await project.configure(`recall_model: ${model}\n`);
    await using chat = await TestChat.open(project);
    assert.match(await chat.enter("First"), new RegExp(`^warning: .*${cause.source}.*\nOne\\.$`));
    assert.equal(await chat.enter("Second"), "Two.");
    assert.deepEqual(embedded, []);
  });
}

Deno.test("recall keeps to its budget, and shares it between facts and messages", async () => {
  await using project = await Project.create();
  using store = await Store.open({ data: project.lexHome }, project.root);
  const texts = Array.from({ length: 20 }, (_, i) => `deploy ${i} ${"word ".repeat(20)}`);
  for (const text of texts) store.facts.save(text);
  store.chats.append("old", {
    title: "",
    state: {},
    entries: texts.map((content) => ({ message: { role: "user", content } })),
  });
  store.embeddings.add(
    "m",
    store.embeddings.missing("m", 20).map(({ entry }) => ({ entry, vector: [1, 0] })),
  );
  for (const maxTokens of [100, 200, 400]) {
    const found = recall(store, {
      text: "deploy",
      chat: "new",
      embedding: { model: "m", vector: [1, 0] },
      maxTokens,
    });
    assert.ok(
      estimateTokens(found.text) <= maxTokens && found.facts > 0 && found.passages > 0,
      JSON.stringify(found),
    );
  }
});
