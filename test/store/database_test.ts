import assert from "node:assert/strict";
import { join } from "node:path";
import { runProcess } from "../../src/core/process.ts";
import { Database } from "../../src/store/database.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { Store } from "../../src/store/store.ts";
import { Project } from "../support/project.ts";

const said = (content: string) => ({ message: { role: "user" as const, content } });

Deno.test(
  "the database and its side files are the owner's alone",
  { ignore: Deno.build.os === "windows" },
  async () => {
    await using project = await Project.create();
    const data = join(project.lexHome, "data");
    using store = await Store.open({ data }, "/a");
    store.facts.save("secret");
    const modes = ["", "chats.db", "chats.db-wal", "chats.db-shm"].map((name) =>
      Deno.statSync(join(data, name)).mode! & 0o777
    );
    assert.deepEqual(modes, [0o700, 0o600, 0o600, 0o600]);
  },
);

Deno.test("an older database is migrated with its chats intact", async () => {
  await using project = await Project.create();
  {
    using old = await Database.open(join(project.lexHome, "chats.db"), MIGRATIONS.slice(0, 1));
    old.run("INSERT INTO chats VALUES ('old', '/a', 'Title', '{}', 1)");
    old.run("INSERT INTO entries (chat, body) VALUES ('old', ?)", JSON.stringify(said("hello")));
  }
  using store = await Store.open({ data: project.lexHome }, "/a");
  assert.deepEqual(store.chats.load("old").entries, [said("hello")]);
  assert.equal(store.facts.save("new").id, 1);
});

Deno.test("a migration that fails changes nothing, and a newer database is refused", async () => {
  await using project = await Project.create();
  const path = join(project.lexHome, "test.db");
  const first = "CREATE TABLE one (a)";
  (await Database.open(path, [first]))[Symbol.dispose]();
  await assert.rejects(Database.open(path, [first, "CREATE TABLE two (a); NONSENSE"]), /syntax error/);
  (await Database.open(path, [first, "CREATE TABLE two (a)"]))[Symbol.dispose]();
  await assert.rejects(Database.open(path, [first]), /from a newer lex \(version 2\)/);
});

const damages: [string, (bytes: Uint8Array) => Uint8Array][] = [
  ["not a database", () => new TextEncoder().encode("my notes\n".repeat(200))],
  ["cut short", (bytes) => bytes.slice(0, 5000)],
  ["overwritten past its first page", (bytes) => bytes.fill(0x55, 4096)],
];
for (const [name, damage] of damages) {
  Deno.test(`a database that is ${name} is reported and kept`, async () => {
    await using project = await Project.create();
    const path = join(project.lexHome, "chats.db");
    {
      using store = await Store.open({ data: project.lexHome }, "/a");
      store.chats.append("one", { title: "", state: {}, entries: [said("hello")] });
    }
    const damaged = damage(await Deno.readFile(path));
    await Deno.writeFile(path, damaged);
    await assert.rejects(async () => {
      using store = await Store.open({ data: project.lexHome }, "/a");
      store.chats.load("one");
    }, (error: Error) => error.message.startsWith(`${path} is damaged`));
    assert.deepEqual(await Deno.readFile(path), damaged);
  });
}

Deno.test("two processes create and write one database at once, and lose nothing", async () => {
  await using project = await Project.create();
  const url = (path: string) => new URL(`../../${path}`, import.meta.url);
  const script = `
    import { Store } from "${url("src/store/store.ts")}";
    using store = await Store.open({ data: Deno.env.get("LEX_HOME") }, "/a");
    for (let i = 0; i < 100; i++) {
      store.chats.append(Deno.args[0], { title: "", state: {}, entries: [{ message: { role: "user", content: "" } }] });
      store.facts.save("fact " + i);
    }`;
  const results = await Promise.all(
    ["one", "two"].map((id) =>
      runProcess([Deno.execPath(), "run", "-A", "--no-config", "-", id], { env: project.env, input: script })
    ),
  );
  assert.deepEqual(results.map(({ code, output }) => code && output), [0, 0]);
  using store = await Store.open({ data: project.lexHome }, "/a");
  assert.deepEqual(store.chats.list().map(({ messages }) => messages), [100, 100]);
  assert.equal(store.facts.list().length, 100);
});
