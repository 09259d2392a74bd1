import assert from "node:assert/strict";
import { AgentScene, call, finish } from "../../support/agent.ts";

const def = (name: string) => `def ${name}():\n    return 1\n`;
const FILES = {
  "a.py": `${def("one")}\n${def("two")}`,
  "b.py": `${def("one")}\n${def("old")}`,
  "c.py": def("one"),
  "notes.txt": Array.from({ length: 40 }, (_, n) => `note ${n}\n`).join(""),
  "run.sh": Array.from({ length: 40 }, (_, n) => `echo ${n}\n`).join(""),
};
const write = (path: string, content: string) => call("write_file", { path, content });
const edit = (path: string, old: string, text: string) => call("edit_file", { path, old, new: text });

const steps: [name: string, reply: ReturnType<typeof call>, output: RegExp][] = [
  ["refuses an elision", write("a.py", `${def("one")}# ... rest of the file unchanged\n`), /leaves code out/],
  ["refuses one in an edit", edit("a.py", def("two"), "# ... existing code\n"), /leaves code out/],
  ["refuses empty code", write("a.py", ""), /drops one/],
  ["refuses an empty text", write("notes.txt", ""), /is empty/],
  ["refuses spelled-out line breaks", write("a.py", FILES["a.py"].replaceAll("\n", "\\n")), /spelled out/],
  ["refuses them in a new file", write("new.md", "# A\\n\\nText\\n"), /spelled out/],
  [
    "refuses them in an edit",
    edit("notes.txt", "note 38\nnote 39", "note 38\\nnew\\nnote 39"),
    /spelled out/,
  ],
  ["refuses a lost definition", write("a.py", def("one")), /drops two.*use edit_file/],
  ["refuses a syntax error", edit("a.py", "def two():", "def two(:"), /syntax error/],
  ["refuses a fragment of a text", write("notes.txt", "note 40\n"), /only a part/],
  ["refuses a fragment of a script", write("run.sh", "echo 40\n"), /only a part/],
  ["takes \\n in a string", write("d.py", 'print("a\\nb\\n")\n'), /^Created/],
  ["takes an empty new file", write("__init__.py", ""), /^Created/],
  ["deletes what an edit quotes", edit("a.py", `\n${def("two")}`, ""), /^Changed/],
  ["deletes what the task asks", write("b.py", def("one")), /^Changed/],
  ["creates a file", write("e.py", def("draft")), /^Created/],
  ["rewrites its own file", write("e.py", def("final")), /^Changed/],
  ["removes a file", call("manage_files", { action: "remove", path: "c.py" }), /^Removed/],
  ["starts that file afresh", write("c.py", def("fresh")), /^Created/],
];

Deno.test("the edit tools check new text", async (t) => {
  // A read after each step keeps the loop from taking a row of refusals for being stuck.
  const script = steps.flatMap(([, reply], index) => [reply, call("search", { query: `note ${index}` })]);
  await using scene = await AgentScene.create(FILES, [...script, finish()]);
  await scene.run({ task: "Delete `old`.", apply: true }, { max_steps: 99 });
  for (const [index, [name, , output]] of steps.entries()) {
    await t.step(name, () => assert.match(scene.results[2 * index]!.output, output));
  }
  assert.deepEqual(await scene.project.snapshot(), {
    ...FILES,
    "a.py": def("one"),
    "b.py": def("one"),
    "c.py": def("fresh"),
    "d.py": 'print("a\\nb\\n")\n',
    "e.py": def("final"),
    "__init__.py": "",
  });
});
