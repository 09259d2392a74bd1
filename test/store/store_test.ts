import assert from "node:assert/strict";
import type { ChatEntry } from "../../src/store/chats.ts";
import { Store } from "../../src/store/store.ts";
import { Project } from "../support/project.ts";

const said = (content: string): ChatEntry => ({ message: { role: "user", content } });
const chat = (...texts: string[]) => ({ title: "Title", state: {}, entries: texts.map(said) });

function storeTest(name: string, body: (here: Store, elsewhere: Store) => void) {
  Deno.test(name, async () => {
    await using project = await Project.create();
    using here = await Store.open({ data: project.lexHome }, "/here");
    using elsewhere = await Store.open({ data: project.lexHome }, "/elsewhere");
    body(here, elsewhere);
  });
}

storeTest("a chat comes back exactly, NULs and lone surrogates included", (store) => {
  const entries: ChatEntry[] = [
    said("a\0b \ud800 日本語\r\n'; DROP TABLE chats; --"),
    {
      message: {
        role: "assistant",
        content: "",
        toolCalls: [{ id: "c1", name: "t", arguments: { a: [null] } }],
      },
    },
    {
      message: { role: "tool", content: "", toolName: "t", toolCallId: "c1" },
      card: { summary: "s", ok: false },
    },
  ];
  store.chats.append("abc", { title: "Title", state: { turns: 1 }, entries: entries.slice(0, 1) });
  store.chats.append("abc", { title: "Title", state: { turns: 2 }, entries: entries.slice(1) });
  assert.deepEqual(store.chats.load("ab"), { title: "Title", state: { turns: 2 }, entries });
});

storeTest("a prefix must name exactly one chat", (store) => {
  store.chats.append("abc", chat("one"));
  store.chats.append("abd", chat("two"));
  assert.throws(() => store.chats.find("ab"), /Several chats/);
  for (const prefix of ["", "%", "x"]) assert.throws(() => store.chats.find(prefix), /no chat/);
});

storeTest("nothing crosses from one repository to another", (here, elsewhere) => {
  here.chats.append("abc", chat("hello"));
  here.checkpoints.add({ name: "mark", chat: "abc", entries: 1, state: {} });
  here.approvals.grant("run_shell");
  here.prompts.add("hello");
  const fact = here.facts.save("tabs are used");
  assert.deepEqual(elsewhere.embeddings.missing("m", 9), []);
  here.embeddings.add("m", [{ entry: 1, vector: [1, 0] }]);

  for (
    const part of [
      elsewhere.chats,
      elsewhere.checkpoints,
      elsewhere.approvals,
      elsewhere.prompts,
      elsewhere.facts,
    ]
  ) {
    assert.deepEqual(part.list(), []);
  }
  assert.deepEqual(elsewhere.facts.search("tabs", 9), []);
  assert.deepEqual(elsewhere.embeddings.nearest("m", [1, 0], ""), []);
  assert.throws(() => elsewhere.chats.load("abc"), /no chat/);
  assert.throws(() => elsewhere.facts.update(fact.id, "spaces"), /no fact/);
  assert.throws(() => elsewhere.facts.delete(fact.id), /no fact/);
  elsewhere.chats.delete("abc");
  assert.deepEqual(here.facts.list(), [fact]);
  assert.equal(here.embeddings.nearest("m", [1, 0], "").length, 1);
});

storeTest("facts are found by stem, whatever the query holds", ({ facts }) => {
  ["Tests run with pytest", "The foo-bar service is deployed on Fridays", "設定は日本語で書く"].forEach((
    text,
  ) => facts.save(text));
  const cases: [string, number[]][] = [
    ["testing", [1]],
    ["foo-bar", [2]],
    ['"deploy* AND (NOT', [2]],
    ["日本語", [3]],
    ["*", []],
    ["absent", []],
    ["What is the time?", []],
    ["the", []],
    ["vice", []],
  ];
  for (const [query, ids] of cases) assert.deepEqual(facts.search(query, 9).map(({ id }) => id), ids, query);
});

storeTest("search follows updates and deletions, and a repeated fact is kept once", ({ facts }) => {
  const { id } = facts.save("Indent with tabs");
  assert.equal(facts.save("  indent with\ntabs ").id, id);
  facts.update(id, "Indent with spaces");
  assert.deepEqual([facts.search("tabs", 9).length, facts.search("spaces", 9).length], [0, 1]);
  facts.delete(id);
  assert.deepEqual(facts.search("spaces", 9), []);
  assert.notEqual(facts.save("Another").id, id);
  for (const text of [" ", "x".repeat(501)]) assert.throws(() => facts.save(text), /A fact cannot be/);
});

storeTest("the nearest message is found among more than the shortlist holds", ({ chats, embeddings }) => {
  const vectorOf = (seed: number) =>
    Array.from({ length: 100 }, (_, i) => Math.sin(seed * 12.9898 * (i + 1) ** 2));
  chats.append("old", chat(...Array.from({ length: 600 }, (_, i) => `message ${i + 1}`)));
  embeddings.add("m", embeddings.missing("m", 600).map(({ entry }) => ({ entry, vector: vectorOf(entry) })));
  assert.deepEqual(embeddings.missing("m", 9), []);
  assert.equal(embeddings.missing("other", 9).length, 9);
  for (const wanted of [1, 317, 600]) {
    const [best] = embeddings.nearest("m", vectorOf(wanted).map((value) => value + 0.2), "new");
    assert.equal(best!.text, `message ${wanted}`);
    assert.ok(best!.similarity > 0.9);
  }
  assert.deepEqual(embeddings.nearest("m", vectorOf(1), "old"), []);
  assert.deepEqual(embeddings.nearest("other", vectorOf(1), "new"), []);
  assert.deepEqual(embeddings.nearest("m", [1, 2, 3], "new"), []);
  chats.delete("old");
  assert.deepEqual(embeddings.nearest("m", vectorOf(1), "new"), []);
});

storeTest("the editor's history keeps the latest hundred lines, each once", ({ prompts }) => {
  for (let i = 0; i < 105; i++) prompts.add(`line ${i}`);
  prompts.add("line 50");
  assert.deepEqual([prompts.list().length, prompts.list()[0], prompts.list().at(-1)], [
    100,
    "line 5",
    "line 50",
  ]);
});
