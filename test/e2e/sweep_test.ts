import assert from "node:assert/strict";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";

const python = (code: string) => `\`\`\`python\n${code}\n\`\`\`\n`;

/** Answers with what `change` makes of the last code that the question shows. */
function serverThat(change: (code: string) => string): ScriptedServer {
  const server = new ScriptedServer();
  server.otherwise = ({ messages }) => {
    const prompt = messages.findLast(({ role }) => role === "user")!.content;
    return python(change([...prompt.matchAll(/```python\n([^]*?)\n```/g)].at(-1)![1]));
  };
  return server;
}

Deno.test("a pattern is replaced with no model, imports follow, and a Windows file stays one", async () => {
  const source = (path: string, name: string) =>
    `\ufeffpackage a\r\n\r\nimport (\r\n\t"${path}"\r\n)\r\n\r\n// 😀 ioutil.ReadFile(a)\r\nvar a, b = ${name}.ReadFile("$F")`;
  await using project = await Project.create({
    "a.go": source("io/ioutil", "ioutil"),
    "a.md": "ioutil.ReadFile(a)",
  });
  const search = ["sweep", "--pattern", "ioutil.ReadFile($F)", "--replace", "os.ReadFile($F)"];
  const { value } = await project.json(...search, "--apply");
  assert.deepEqual([value.status, value.sites.by.rule, value.sites.left], ["drafted", 1, []]);
  assert.equal(
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(await Deno.readFile(project.path("a.go"))),
    source("os", "os"),
  );
  const again = await project.lex(...search);
  assert.equal(again.code, 0);
  assert.match(again.stdout, /^clean[^]*Nothing matches in 1 file\./);
});

Deno.test("a replacement that matches the search is made once, and the receipt says so", async () => {
  await using project = await Project.create({ "a.txt": "a a\nb\na\n", "huge.py": "a\n".repeat(3e6) });
  const { stdout, code } = await project.lex("sweep", "--find", "a$|^a", "--replace", "a\na", "--apply");
  assert.equal(await project.read("a.txt"), "a\na a\na\nb\na\na\n");
  assert.equal(code, 0);
  assert.match(stdout, /3 sites changed[^]*The new text matches the search too, in 6 places/);
  assert.match(stdout, /Not searched, being over 4 MB or unreadable: huge\.py/);
});

Deno.test("an expression that runs away is stopped, and the file is named", async () => {
  await using project = await Project.create({ "a.txt": `${"a".repeat(80)}!\n` });
  const { code, output } = await project.lex("sweep", "--find", "(a+)+$", "--replace", "b");
  assert.equal(code, 1);
  assert.match(output, /was stopped after 2 seconds on a\.txt/);
});

Deno.test({
  name: "one answer moves thirty calls to another library, with the import",
  ...await needs("python3"),
  async fn() {
    const calls = (module: string) =>
      Array.from({ length: 30 }, (_, n) => `assert ${module}.sqrt(${n * n}) == ${n}\n`).join("");
    await using server = serverThat((code) => code.replace("cmath", "math"));
    await using project = await Project.create({ "a.py": `import cmath\n\n${calls("cmath")}` }, server);
    const { value } = await project.json(
      "sweep",
      "--find",
      "cmath",
      "--goal",
      "Use math.",
      "--test",
      "python3 a.py",
      "--apply",
    );
    assert.deepEqual([value.status, value.sites.done, server.chats.length], ["verified", 31, 1]);
    assert.equal(await project.read("a.py"), `import math\n\n${calls("math")}`);
  },
});

Deno.test("each_symbol adds types, then docs, and puts a goal to every function once", async () => {
  await using server = serverThat((code) =>
    code.includes('"""')
      ? code.replace("return a", "return [*a]")
      : code.replace("(a):", "(a: Any) -> Any:").replace("return", `"""Is ${code[4]}."""\n    return not`)
  );
  await using project = await Project.create({
    "a.py": "def f(a):\n    return a\n\n\ndef g(a):\n    return a\n",
  }, server);
  for (const flags of [["untyped"], ["undocumented"], ["all", "--goal", "Return a list."]]) {
    const { value } = await project.json("sweep", "--each-symbol", ...flags, "--apply");
    assert.deepEqual([value.status, value.sites.done], ["drafted", 2], flags[0]);
  }
  const after = (name: string) => `\n\ndef ${name}(a: Any) -> Any:\n    """Is ${name}."""\n    return [*a]\n`;
  assert.equal(await project.read("a.py"), `from typing import Any\n${after("f")}${after("g")}`);
  assert.equal(server.chats.length, 6);
});

Deno.test("tests that never get to run do not verify a sweep", await needs("sh"), async () => {
  await using project = await Project.create({ "a.txt": "old\n" });
  const test = "echo 'cannot load the settings'; exit 3";
  const { stdout } = await project.lex("sweep", "--find", "old", "--replace", "new", "--test", test);
  assert.match(stdout, /^drafted[^]*The tests checked nothing/);
  assert.equal((await project.lex("apply")).code, 0);
  assert.equal(await project.read("a.txt"), "new\n");
});
