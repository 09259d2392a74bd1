import assert from "node:assert/strict";
import { listing } from "../../../src/agent/tools/read_tools.ts";
import { estimateTokens } from "../../../src/core/text.ts";
import { AgentScene, call, finish } from "../../support/agent.ts";

const FILES = {
  ".agentignore": "private/\n",
  ".env": "TOKEN=needle-secret\n",
  "private/notes.txt": "needle hidden\n",
  "src/a.py": "def one():\r\n    return 'needle'\r\n",
  "src/b.py": "x = 1\n",
  "image.bin": new Uint8Array([0, 1, 2, 0]),
  "long.txt": Array.from({ length: 5000 }, (_, index) => `line number ${index + 1}\n`).join(""),
};

const steps: [name: string, tool: string, args: unknown, ok: boolean, output: RegExp][] = [
  ["reads with LF", "read_file", { path: "src/a.py" }, true, /^def one\(\):\n {4}return 'needle'$/],
  ["pages a long file", "read_file", { path: "long.txt" }, true, /of 5000\. Read on with from_line \d+\.]$/],
  ["reads on", "read_file", { path: "long.txt", from_line: "5000" }, true, /^line number 5000$/],
  ["suggests a path", "read_file", { path: "a.py" }, false, /Did you mean src\/a.py/],
  ["refuses a binary file", "read_file", { path: "image.bin" }, false, /binary/i],
  ["refuses a folder", "read_file", { path: "src" }, false, /is a folder/],
  ["stays in the root", "read_file", { path: "../home/x" }, false, /outside the repository/],
  ["follows no link out", "read_file", { path: "out/x" }, false, /outside the repository/],
  ["writes through no link", "write_file", { path: "out/x", content: "x" }, false, /outside the repository/],
  ["obeys .agentignore", "read_file", { path: "private/notes.txt" }, false, /agentignore/],
  ["keeps .agentignore", "write_file", { path: ".agentignore", content: "" }, false, /own limits/],
  ["keeps out of .git", "write_file", { path: ".git/hooks/x", content: "x" }, false, /inside .git/],
  ["hides secrets", "read_file", { path: ".env" }, false, /holds secrets/],
  [
    "copies no secrets",
    "manage_files",
    { action: "copy", path: ".env", to: "env.txt" },
    false,
    /holds secrets/,
  ],
  ["searches what it may read", "search", { query: "NEEDLE" }, true, /^src\/a.py:2: return 'needle'$/],
  ["searches for either word", "search", { query: "one(|x =", path: "src" }, true, /a.py:1.*\n.*b.py:1/],
  ["widens a miss", "search", { query: "the needle", path: "long.txt" }, true, /^No exact.*\nsrc\/a.py:2.*$/],
  ["bounds a search", "search", { query: "line" }, true, /long.txt:50: .*\n\[More matches/],
  [
    "names a missing argument",
    "write_file",
    { path: "x" },
    false,
    /needs "content".*write_file\(path, content\)/,
  ],
  ["names a wrong type", "read_file", { path: ["x"] }, false, /"path" must be of type string/],
  ["names the choices", "manage_files", { action: "burn", path: "x" }, false, /one of make_folder\|move/],
  ["takes another agent's name for an argument", "read_file", { file_path: "src/b.py" }, true, /^x = 1$/],
  ["names the nearest tool", "read_files", {}, false, /no tool "read_files". Did you mean read_file\?/],
  [
    "shows the nearest lines",
    "edit_file",
    { path: "src/a.py", old: "def once():", new: "" },
    false,
    /def one\(\):/,
  ],
  ["edits", "edit_file", { path: "src/a.py", old: "'needle'\n", new: "1" }, true, /Changed src\/a.py \+1 -1/],
  ["refuses an idle write", "write_file", { path: "src/b.py", content: "x = 1\n" }, false, /changes nothing/],
  [
    "keeps the last line break",
    "write_file",
    { path: "src/b.py", content: "x = 1" },
    false,
    /changes nothing/,
  ],
  ["keeps a folder", "write_file", { path: "src", content: "x" }, false, /is a folder/],
  ["keeps a file", "write_file", { path: "long.txt/x", content: "x" }, false, /long.txt is a file/],
  ["creates", "write_file", { path: "new/c.py", content: "fresh\n" }, true, /Created new\/c.py/],
  ["searches its own changes", "search", { query: "fresh" }, true, /^new\/c.py:1/],
  ["copies", "manage_files", { action: "copy", path: "src/b.py", to: "d.py" }, true, /Created d.py/],
  ["copies over nothing", "manage_files", { action: "copy", path: "d.py", to: "src/a.py" }, false, /exists/],
  [
    "moves a folder",
    "manage_files",
    { action: "move", path: "new", to: "lib" },
    true,
    /lib\/c.py.*\nRemoved/,
  ],
  ["removes", "manage_files", { action: "remove", path: "src/b.py" }, true, /Removed src\/b.py/],
  ["keeps the root", "manage_files", { action: "remove", path: "." }, false, /whole repository/],
  ["makes a folder", "manage_files", { action: "make_folder", path: "empty" }, true, /Made empty\//],
  ["lists the result", "list_files", { path: "src" }, true, /^src\/a.py$/],
  ["shows the change", "diff", {}, true, /\+\+\+ b\/lib\/c.py/],
];

Deno.test("the file tools", async (t) => {
  await using scene = await AgentScene.create(FILES, [
    ...steps.map(([, tool, args]) => call(tool, args)),
    finish(),
  ]);
  await Deno.symlink(scene.project.home, scene.project.path("out"));
  const before = await scene.project.snapshot();
  const { record } = await scene.run({ apply: true }, { max_steps: 99 });
  for (const [index, [name, tool, , ok, output]] of steps.entries()) {
    await t.step(`${tool} ${name}`, () => {
      assert.match(scene.results[index]!.output, output);
      assert.equal(scene.results[index]!.ok, ok);
    });
  }
  assert.equal(record.status, "drafted");
  const { "src/b.py": moved, ...kept } = before;
  assert.deepEqual(await scene.project.snapshot(), {
    ...kept,
    "src/a.py": "def one():\r\n    return 1\r\n",
    "d.py": moved,
    "lib/c.py": "fresh\n",
  });
  assert.ok(scene.results.every(({ output }) => estimateTokens(output) <= 4000));
  assert.doesNotMatch(scene.server.prompt(-1), /needle-secret|needle hidden/);
});

Deno.test("listing() counts the files of folders that do not fit", () => {
  const paths = [
    "README.md",
    ...Array.from({ length: 300 }, (_, index) => `src/part${index % 2}/file${index}.ts`),
  ];
  assert.equal(listing(paths, 100), "README.md\nsrc/part0/ (150 files)\nsrc/part1/ (150 files)");
});
