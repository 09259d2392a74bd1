import assert from "node:assert/strict";
import { Project } from "../../support/project.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";

/** Sweeps one file. The model gives `answers` in turn. */
async function sweep(text: string, find: string, answers: string[]) {
  await using server = new ScriptedServer();
  server.otherwise = () => `\`\`\`python\n${answers.shift()}\n\`\`\`\n`;
  await using project = await Project.create({ "a.py": text }, server);
  await project.lex("sweep", "--find", find, "--goal", "Use list for List, and type for Type.", "--apply");
  return { text: await project.read("a.py"), prompts: server.chats.map((_, index) => server.prompt(index)) };
}

const GENERIC = String.raw`\b(List|Type)\[`;

Deno.test("an answer that loses a name is asked for again, and is not copied", async () => {
  const answers = ["a: list", "a: list[Item]"];
  const { text, prompts } = await sweep("a: List[Item]\nlonger: List[Other]\n", GENERIC, answers);
  assert.equal(text, "a: list[Item]\nlonger: list[Other]\n");
  assert.match(prompts[1], /You dropped `Item`/);
});

Deno.test("an answer about one match may not do away with another unasked", async () => {
  const { text } = await sweep("a: List[Type[A]]\n", GENERIC, ["a: list[A]", "a: list[type[A]]"]);
  assert.equal(text, "a: list[type[A]]\n");
});

Deno.test("a model may insist on dropping a name", async () => {
  const { text } = await sweep("a = old(b, flag=True)\n", "old", ["a = new(b)", "a = new(b)"]);
  assert.equal(text, "a = new(b)\n");
});

Deno.test("a match that failed waits for another kind of match, whose edit is then its example", async () => {
  const { text, prompts } = await sweep("a: Type[A]\nb: Type[B]\nc: List[C]\n", GENERIC, [
    "a: Type[A]",
    "c: list[C]",
    "a: type[A]",
  ]);
  assert.equal(text, "a: type[A]\nb: type[B]\nc: list[C]\n");
  assert.match(prompts[2], /After:\n```python\nc: list\[C\]/);
});

Deno.test("a match in a signature is asked about without the body", async () => {
  const body = '    """Some words."""\n    return []\n';
  const { text, prompts } = await sweep(`def f() -> List[A]:\n${body}`, GENERIC, ["def f() -> list[A]:"]);
  assert.equal(text, `def f() -> list[A]:\n${body}`);
  assert.doesNotMatch(prompts[0], /Some words/);
});

Deno.test("an answer that holds only the new name, or the new call, replaces only that", async () => {
  for (const answer of ["io.read", "io.read(path)"]) {
    const { text } = await sweep("total = add(first, util.read(path), last)\n", "util", [answer]);
    assert.equal(text, "import io\n\ntotal = add(first, io.read(path), last)\n");
  }
});
