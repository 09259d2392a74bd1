import assert from "node:assert/strict";
import { shellQuote } from "../../../src/core/platform.ts";
import { presentRun } from "../../../src/run/receipt/present.ts";
import { verifyRun } from "../../../src/run/recheck/reverify.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { written } from "../../support/samples.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";
import { jobFor, unittestFile } from "../../verify/support.ts";

const [ruff, sh] = [await needs("ruff"), await needs("sh")];
const fenced = (code: string) => `\`\`\`\n${code}\n\`\`\`\n`;

async function scene(files, replies: string[] = []) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer(replies.map(fenced)));
  const project = stack.use(await Project.create(files, server));
  const fix = async (command: string, keys = "") => {
    const packet = written(`---\nfix: ${JSON.stringify(command)}\n${keys}\n---\n`);
    const run = await execPackets(await jobFor(project), packet, { apply: true });
    return { ...run.record, text: (await presentRun(run)).text };
  };
  return { server, project, fix, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

/** A linter that objects to a word. */
const grep = (word: string, paths = "*.py") =>
  `! grep -Hn ${word} ${paths} | sed 's/\\(:[0-9]*:\\).*/\\1 no ${word}/' | grep .`;
const whys = ({ sites }) => sites.left.map(({ path, line, why }) => `${path}:${line} ${why}`);

const raising = (name: string) =>
  `def ${name}(text):\n    try:\n        return int(text)\n    except ValueError as error:\n        raise KeyError(text)\n`;

Deno.test("goes by the tool's fixer, then an import, the model and a replay", ruff, async () => {
  const code = `import os\n\n\n${raising("one")}\n\n${raising("two")}\n\nprint(json.dumps(1))\n`;
  await using s = await scene({ "a.py": code.replaceAll("\n", "\r\n") }, [
    "raise KeyError(text)  # noqa: B904",
    "raise KeyError(text) from error",
  ]);
  const { status, text } = await s.fix("ruff check --select F401,F821,B904 .");
  assert.equal(status, "verified", text);
  assert.match(text, /4 findings fixed in 1 file: 2 by ruff, 1 replayed, 1 by the model\. No tests ran\./);
  const want = code.replace("import os", "import json").replaceAll("KeyError(text)", "$& from error");
  assert.equal(await s.project.read("a.py"), want.replaceAll("\n", "\r\n"));
  assert.match(s.server.prompt(0), /Within an `except` clause/);
  assert.equal((await s.fix("ruff check --select F401,F821,B904 .")).status, "clean");
});

Deno.test("takes unsafe fixes only with tests, and leaves the one that breaks a test", ruff, async () => {
  const code =
    "def on(x):\n    if x == True:\n        return 1\n\n\ndef unset(x):\n    return x == None\n\n\n" +
    "def quiet(f):\n    try:\n        f()\n    except KeyError:\n        pass\n";
  const files = { "a.py": code, "test_a.py": unittestFile("import a", "self.assertIsNone(a.on(2))") };
  await using s = await scene(files);
  s.server.otherwise = "I cannot.";
  const command = "ruff check --select E711,E712,SIM105 a.py";
  assert.equal((await s.fix(command, "attempts: 1")).status, "failed");
  s.server.otherwise = fenced("if x:\n    return 1");
  const run = await s.fix(command, "attempts: 1\ntest: python3 -m unittest");
  assert.equal(run.status, "partial", run.text);
  assert.match(whys(run).join(), /^a\.py:\d breaks .*test_0$/);
  const after = await s.project.read("a.py");
  assert.match(after, /^import contextlib\n.*x == True.*x is None.*with contextlib\.suppress\(KeyError\)/s);
});

Deno.test("takes the unsafe fixes before the model, also when a safe one has failed", ruff, async () => {
  const code = 'def f(x):\n    if x == None:\n        raise TypeError("{} is bad".format(x))\n    return x\n';
  const files = { "a.py": code, "test_a.py": unittestFile("import a", "self.assertEqual(a.f(2), 2)") };
  await using s = await scene(files);
  s.server.otherwise = "I cannot.";
  await s.fix("ruff check --select E711,UP032,TRY003 a.py", "attempts: 1\ntest: python3 -m unittest");
  assert.match(await s.project.read("a.py"), /x is None/);
  assert.doesNotMatch(JSON.stringify(s.server.chats), /Comparison to/);
});

Deno.test("shows the model the types involved", await needs("tsc"), async () => {
  await using s = await scene({
    "tsconfig.json": '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [], "lib": ["es5"] } }',
    "box.ts": "export interface Box {\n  width: number;\n}\n",
    "a.ts":
      'import type { Box } from "./box";\n\nexport function size(box: Box): number {\n  return box.size;\n}\n',
  }, ["return (box as any).size;", "return box.width;"]);
  const { status, text } = await s.fix("tsc");
  assert.equal(status, "verified", text);
  assert.match(
    s.server.prompt(0),
    /`export function size\(box: Box\): number`.*`export interface Box \{ width: number; \}`/s,
  );
  assert.match(s.server.prompt(1), /only hides the problem/);
  assert.match(await s.project.read("a.ts"), /return box\.width;/);
});

Deno.test(
  "a variable that may be undefined is checked once, where it is declared",
  await needs("tsc"),
  async () => {
    const check = 'const first = rows.find(Boolean);\nif (first === undefined) throw new Error("no rows");';
    await using s = await scene({
      "tsconfig.json":
        '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [], "lib": ["es6"] } }',
      "a.ts":
        "export function f(rows: string[], sizes: Record<string, number>) {\n  const first = rows.find(Boolean);\n" +
        "  if (sizes[first]) {\n    return first.length;\n  }\n}\n",
    }, [check]);
    const { status, text } = await s.fix("tsc");
    assert.equal(status, "verified", text);
    assert.equal(s.server.chats.length, 1);
    assert.match(s.server.prompt(), /\nconst first = rows\.find\(Boolean\);\n```.*`first === undefined`/s);
  },
);

Deno.test(
  "goes on with what a compiler shows once the first errors are gone",
  await needs("go"),
  async () => {
    await using s = await scene({
      "go.mod": "module m\n\ngo 1.21\n",
      "a/a.go": 'package a\n\nfunc One() int {\n\treturn "1"\n}\n',
      "b/b.go": 'package b\n\nimport "m/a"\n\nfunc Two() int {\n\treturn a.One(2)\n}\n',
    }, ["return 1", "return a.One() * 2"]);
    const { status, sites, text } = await s.fix("go build ./...");
    assert.deepEqual([status, sites?.found, sites?.done], ["verified", 2, 2], text);
  },
);

Deno.test("lists places that may not change, and edits none of them", sh, async () => {
  const files = { "a.py": "bad = 1\n", "b.py": "bad = 2\n", "ruff.toml": "bad = 3\n" };
  await using s = await scene(files, ["good = 1"]);
  const run = await s.fix(
    `echo /etc/hosts:1: odd; ${grep("bad", "*.py *.toml")}; exit 1`,
    "in: [a.py, ruff.toml]",
  );
  assert.equal(run.status, "partial");
  assert.deepEqual(whys(run), [
    "/etc/hosts:1 outside the repository",
    "b.py:1 outside --in",
    "ruff.toml:1 a tool's configuration",
  ]);
  assert.deepEqual(await s.project.snapshot(), { ...files, "a.py": "good = 1\n" });
});

Deno.test("is verified only if the command passes in the end", sh, async () => {
  for (
    const [command, keys] of [[`${grep("bad")} && false`, ""], [grep("bad"), "format: echo bad >> a.py"]]
  ) {
    await using s = await scene({ "a.py": "bad = 1\n" }, ["good = 1"]);
    const { status, text } = await s.fix(command, keys);
    assert.equal(status, "partial", text);
    assert.match(text, /The command still fails/);
  }
});

Deno.test(
  "a finding with no column is its statement, without the comment that ends the line",
  sh,
  async () => {
    const code = "def f():\n    x = bad(1)  # one\n    y = bad(2)  # two\n    return x + y\n";
    await using s = await scene({ "a.py": code }, ["x = good(1)"]);
    assert.match((await s.fix(grep("bad"))).text, /1 replayed, 1 by the model/);
    assert.match(s.server.prompt(), /```python\nx = bad\(1\) {2}# one\n```/);
    assert.equal(await s.project.read("a.py"), code.replaceAll("bad", "good"));
  },
);

Deno.test("an edit that makes the tool crash mends nothing", sh, async () => {
  const lint = `grep -q boom a.py && exit 2\n${grep("bad")}\n`;
  await using s = await scene({ "a.py": "bad = 1\n", lint }, ["boom = 1", "good = 1"]);
  assert.equal((await s.fix("sh <lint")).status, "verified");
  assert.equal(await s.project.read("a.py"), "good = 1\n");
});

Deno.test("a new warning counts against an edit, and an old one does not", sh, async () => {
  const warn = String.raw`grep -Hn odd a.py | sed 's/\(:[0-9]*:\).*/\1 warning: odd/'`;
  await using s = await scene({ "a.py": "odd = 0\nbad = 1\nworse = bad\n" }, ["odd = 1"]);
  s.server.otherwise = "I cannot.";
  const run = await s.fix(`${warn}; ${grep("bad")}`, "attempts: 2");
  assert.match(JSON.stringify(s.server.chats), /Your code caused this: +odd/);
  assert.doesNotMatch(await s.project.read("a.py"), /odd = 1/, run.text);
});

Deno.test("the warnings of a command that passes are no work", sh, async () => {
  await using s = await scene({ "a.py": "x = 1\n" });
  assert.equal((await s.fix("echo a.py:1: warning: odd")).status, "clean");
  assert.equal(s.server.chats.length, 0);
});

Deno.test(
  "lex fix runs in the folder that it is called from, and a dry run changes nothing",
  ruff,
  async () => {
    const files = { ".git/HEAD": "", "pkg/a.py": `import os\n${raising("one")}`, "a.py": "import sys\n" };
    await using project = await Project.create(files);
    const args = [
      "fix",
      "--dry-run",
      "--no-sandbox",
      "--",
      "ruff",
      "check",
      "--select",
      "F401,B904",
      "--output-format=concise",
    ];
    const { code, stdout, output } = await project.start(args, { cwd: project.path("pkg") }).result;
    assert.equal(code, 0, output);
    assert.match(
      stdout,
      /^2 findings in 1 file\.\nF401: 1, no model needed\n {2}pkg\/a\.py:1 .*B904: 1, for the model/s,
    );
    assert.deepEqual(await project.snapshot(), files);
  },
);

Deno.test("a command of several lines fails with the first that does", sh, async () => {
  await using s = await scene({ "a.py": "x = bad(1)\n" }, ["x = good(1)"]);
  const { status, text } = await s.fix(`sh -c ${shellQuote(grep("bad"))}\necho done`);
  assert.deepEqual([status, await s.project.read("a.py")], ["verified", "x = good(1)\n"], text);
});

Deno.test("lex verify runs the command again, on a correction too", sh, async () => {
  await using s = await scene({ "a.py": "x = bad(1)\n" }, ["x = good(1)"]);
  const job = await jobFor(s.project);
  const run = await execPackets(job, written(`---\nfix: ${JSON.stringify(grep("bad"))}\n---\n`));
  for (const [text, status] of [["x = bad(2)\n", "partial"], ["x = good(2)\n", "verified"]]) {
    await run.write("files/a.py", text);
    await verifyRun(job, run);
    assert.equal(run.record.status, status, run.record.message);
  }
});
