// What a new user does, written to run on every system. A release runs it on each binary before it publishes any.
import assert from "node:assert/strict";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { definedOnly, startProcess } from "../../src/core/process.ts";
import type { Finding } from "../../src/setup/finding.ts";
import { eventually, needs } from "../support/needs.ts";
import { LEX_ARGV, Project } from "../support/project.ts";
import { addReply, CALC, CALC_TESTS } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { type Script, ScriptedServer } from "../support/scripted_server.ts";

const WINDOWS = Deno.build.os === "windows";
const PYTHON = WINDOWS ? "python" : "python3";
const TEST = `${PYTHON} -m unittest test_calc.CalcTest.test_add`;
const options = { ignore: (!WINDOWS && needsSandbox.ignore) || (await needs(PYTHON)).ignore };
const onWindows = { ignore: !WINDOWS || options.ignore };

async function machine(...replies: Script[]) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer(replies));
  const project = stack.use(await Project.create({ "calc.py": CALC, "test_calc.py": CALC_TESTS }, server));
  if (WINDOWS) await project.configure("sandbox: off\n");
  /** Runs lex, and gives its JSON once that has this status. */
  async function ends(status: string, ...args: string[]) {
    const { value, output } = await project.json(...args);
    assert.equal(value.status, status, output);
    return value;
  }
  return { server, project, ends, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

const mendAdd = (
  test: string,
  file = "calc.py#add",
) => ["exec", "--goal", "Mend add.", "--file", file, "--test", test];

Deno.test("doctor finds every embedded file, and proves the confinement", options, async () => {
  await using m = await machine();
  const { value, output } = await m.project.json("doctor", "--no-toolchains");
  const passed = value.checks.filter(({ state }: Finding) => state === "ok").map(({ name }: Finding) => name);
  for (const name of ["model", "assets", "executor", ...WINDOWS ? [] : ["sandbox"]]) {
    assert.ok(passed.includes(name), output);
  }
});

Deno.test("exec runs every line of a test, retries, applies and undoes", options, async () => {
  await using m = await machine(addReply("len('café')"), addReply("a + b"));
  await m.project.write({ "test_calc.py": CALC_TESTS.replace("3), 5)", '3), 5, "caf\\xe9 \\u2192")') });
  await m.ends("verified", ...mendAdd(`${PYTHON} -c "import calc"\n${TEST}`), "--apply");
  assert.match(m.server.prompt(1), /4 != 5 : café →/);
  assert.match(await m.project.read("calc.py"), /return a \+ b/);
  assert.equal((await m.project.lex("undo", "last")).code, 0);
  assert.equal(await m.project.read("calc.py"), CALC);
});

Deno.test("a detached run is waited for", options, async () => {
  await using m = await machine(addReply("a + b"));
  const { run } = await m.ends("running", ...mendAdd(TEST), "--detach");
  await m.ends("verified", "wait", run);
});

Deno.test("a missing program stops the run before the model is asked", options, async () => {
  await using m = await machine();
  assert.match((await m.ends("invalid", ...mendAdd("no-such-tool calc.py"))).message, /cannot start/);
  assert.equal(m.server.chats.length, 0);
});

Deno.test("fix finds the fault behind a failing test", options, async () => {
  await using m = await machine();
  m.server.otherwise = addReply("a + b");
  assert.match((await m.project.lex("fix", "--apply", "--", TEST)).output, /^verified, applied/m);
  assert.match(await m.project.read("calc.py"), /return a \+ b/);
});

Deno.test("fix mends what a linter reports, and repeats the edit with no model", options, async () => {
  await using m = await machine("```python\nreturn x is None\n```");
  const lint = "import sys\n" +
    "found = [n for n, line in enumerate(open(sys.argv[1]), 1) if '== None' in line]\n" +
    "for n in found: print(f'{sys.argv[1]}:{n}:5: E711 Compare with None by identity')\n" +
    "sys.exit(bool(found))\n";
  const code = "def a(x):\n    return x == None\n\n\ndef b(y):\n    return y == None\n";
  await m.project.write({ "lint.py": lint, "src/a.py": code });
  const { output } = await m.project.lex("fix", "--apply", "--", PYTHON, "lint.py", join("src", "a.py"));
  assert.match(output, /^verified, applied.*\n2 findings fixed in 1 file: 1 replayed, 1 by the model/m);
  assert.equal(await m.project.read("src/a.py"), code.replaceAll("==", "is"));
});

Deno.test("cover finds the test runner, and keeps a test that catches faults", options, async () => {
  await using m = await machine();
  m.server.otherwise = "```python\ndef test_rectangle():\n    assert area(2, 3) == 6\n```";
  await m.project.write({
    "calc.py": "def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return 2 * a\n",
    "shapes.py": "def area(w, h):\n    return w * h\n",
  });
  const { kept, mutants } = await m.ends("verified", "cover", "shapes.py#area", "--apply");
  assert.deepEqual([kept, mutants.killed_before, mutants.killed > 0], [1, 0, true]);
  assert.match(await m.project.read("test_shapes.py"), /area\(2, 3\), 6/);
});

Deno.test("an agent sweeps a syntax pattern through the MCP server", options, async () => {
  await using m = await machine();
  const { root, env } = m.project;
  await m.project.write({ "src/deep/a.py": "print(pow(2, 3))\n" });
  const client = new Client({ name: "test", version: "1" });
  const [command, ...args] = [...LEX_ARGV, "mcp"];
  await client.connect(
    new StdioClientTransport({ command: command!, args, cwd: root, env: definedOnly(env) }),
  );
  const task = { root, pattern: "pow($A, $B)", replace: "$A ** $B", in: ["src/**"], apply: true };
  const call = { name: "delegate", arguments: { ...task, test: [`${PYTHON} src/deep/a.py`] } };
  const { content } = await client.callTool(call, { timeout: 300_000 }).finally(() => client.close());
  assert.match(JSON.stringify(content), /verified, applied/);
  assert.equal(await m.project.read("src/deep/a.py"), "print(2 ** 3)\n");
});

Deno.test("a name in the wrong case stands for the file, where the disk takes it so", options, async () => {
  await using m = await machine(addReply("a + b"));
  const ignoresCase = await Deno.stat(m.project.path("CALC.py")).catch(() => false);
  await m.ends(ignoresCase ? "verified" : "invalid", ...mendAdd(TEST, "CALC.py#add"));
});

Deno.test("a run whose file is open in another program can be applied later", onWindows, async () => {
  await using m = await machine(addReply("a + b"));
  const hold = "import time; file = open('calc.py'); print('open', flush=True); time.sleep(600)";
  const holder = startProcess([PYTHON, "-c", hold], { cwd: m.project.root, env: m.project.env });
  await eventually(() => holder.outputSoFar());
  const { message } = await m.ends("invalid", ...mendAdd(TEST), "--apply").finally(() => holder.stop());
  assert.match(message, /open in another program.*lex apply/);
  await holder.result;
  assert.equal((await m.project.lex("apply", "last")).code, 0);
  assert.match(await m.project.read("calc.py"), /return a \+ b/);
});
