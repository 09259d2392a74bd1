import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { runProcess } from "../../src/core/process.ts";
import { estimateTokens } from "../../src/core/text.ts";
import { freeAddress } from "../support/free_port.ts";
import { eventually, needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { addReply, CALC, CALC_PROJECT, packetOf } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { block, SCRIPTED_MODEL, ScriptedServer } from "../support/scripted_server.ts";

const python = await needs("python3");
const withTests = { ignore: needsSandbox.ignore || python.ignore };
const posix = { ignore: Deno.build.os === "windows" };
const FIXED = CALC.replace("return 0", "return a + b");

Deno.test("exec --apply --json retries, applies and prints the receipt", withTests, async () => {
  await using server = new ScriptedServer([addReply("a - b"), addReply("a + b")]);
  await using project = await Project.create(CALC_PROJECT, server);
  const before = await project.snapshot();
  const { code, value } = await project.json(
    "exec",
    "add.md",
    "--apply",
    "--out",
    join(project.home, "reply"),
  );
  assert.equal(code, 0);
  assert.deepEqual(Object.keys(value), [
    "run",
    "status",
    "applied",
    "attempts",
    "model",
    "files",
    "tests",
    "tokens",
    "seconds",
    "warnings",
    "message",
  ]);
  assert.partialDeepStrictEqual(value, {
    status: "verified",
    applied: true,
    attempts: 2,
    model: SCRIPTED_MODEL,
    files: [{ path: "calc.py", added: 1, removed: 1 }],
    tests: { before: "failed", after: "passed" },
  });
  assert.deepEqual(await project.snapshot(), { ...before, "calc.py": FIXED });
  assert.equal((await Deno.readTextFile(join(project.home, "reply"))).trim(), addReply("a + b").trim());
});

Deno.test("exec changes nothing without --apply, and git sees nothing", {
  ignore: withTests.ignore || (await needs("git")).ignore,
}, async () => {
  await using server = new ScriptedServer([addReply("a + b")]);
  await using project = await Project.create({ ...CALC_PROJECT, "sub/x": "" }, server);
  const git = async (...args: string[]) =>
    (await runProcess(["git", ...args], { cwd: project.root, env: project.env })).stdout;
  await git("init");
  const before = await git("status", "--short", "--untracked-files");
  const { code, stdout } = await project.start(["exec", "--packet", "../add.md"], {
    cwd: project.path("sub"),
  }).result;
  assert.equal(code, 0);
  assert.match(stdout, /^verified: run (\w+) [^]*Next: lex apply \1\n$/);
  assert.ok(estimateTokens(stdout) <= 75, stdout);
  assert.deepEqual([await project.read("calc.py"), await git("status", "--short", "--untracked-files")], [
    CALC,
    before,
  ]);
});

Deno.test("a failure's receipt is bounded, and its text cannot drive the terminal", {
  ignore: needsSandbox.ignore,
}, async () => {
  await using server = new ScriptedServer([addReply("1")]);
  await using project = await Project.create(CALC_PROJECT, server);
  const test = String.raw`printf 'error \033]0;x\033c %s\n' $(seq 90000); exit 1`;
  const { code, stdout } = await project.lex(
    "exec",
    "--goal",
    "Mend add.",
    "--file",
    "calc.py#add",
    "--test",
    test,
    "--attempts",
    "1",
    "--apply",
  );
  assert.equal(code, 5);
  assert.ok(estimateTokens(stdout) <= 400 && !stdout.includes("\x1b"), stdout);
  assert.equal(await project.read("calc.py"), CALC);
});

Deno.test(
  "the long form runs unchanged, with its pasted test in the candidate alone",
  withTests,
  async () => {
    const clamp =
      "def clamp(value, low, high):\n    if low > high:\n        raise ValueError(low)\n    return max(low, min(high, value))";
    const onDisk = "def double(value):\n    return value + value\n";
    await using server = new ScriptedServer([block("numeric.py", clamp)]);
    await using project = await Project.create({ "numeric.py": onDisk }, server);
    const input = await Deno.readFile(new URL("../packet/long_packet.md", import.meta.url));
    const { stdout } = await project.start(["exec", "-", "--apply", "--json"], { input }).result;
    assert.partialDeepStrictEqual(JSON.parse(stdout), {
      status: "verified",
      warnings: ["The pasted numeric.py differs from the disk, and the disk was used."],
    });
    assert.deepEqual(await project.snapshot(), { "numeric.py": `${onDisk}\n\n${clamp}\n` });
    for (const part of ["value + value", "test_reversed_range", "Add dependencies"]) {
      assert.ok(
        server.prompt().includes(part),
        part,
      );
    }
  },
);

Deno.test("a packet means the same however it was saved, and --dry-run writes nothing", async () => {
  const clean = CALC_PROJECT["add.md"];
  const saved = {
    "crlf.md": clean.replaceAll("\n", "\r\n"),
    "bom.md": `\ufeff${clean}`,
    "utf16.md": Buffer.from(`\ufeff${clean.replaceAll("\n", "\r\n")}`, "utf16le"),
    "blank.md": `\n \n${clean}`,
    "case.md": clean.replace("files", "Files"),
  };
  await using project = await Project.create({ ...CALC_PROJECT, ...saved });
  const { code, value } = await project.json("exec", "--dry-run", "add.md", ...Object.keys(saved));
  assert.equal(code, 0);
  assert.match(value.runs[0].prompt, /def add[^]*Mend add/);
  assert.ok(value.runs[0].tokens.prompt > 50);
  assert.deepEqual(value.runs.map(({ prompt }) => prompt), Array(6).fill(value.runs[0].prompt));
  await assert.rejects(Deno.stat(project.path(".lex")));
});

Deno.test("bad input gets one message, exit 1, and no change", async (t) => {
  await using server = new ScriptedServer();
  await using project = await Project.create({
    ...CALC_PROJECT,
    "key.md": packetOf("file: calc.py"),
    "escape.md": packetOf("files: ../x.py"),
    "read.md": packetOf("files: calc.py\nread: gone.py"),
    "huge.md": packetOf("files: calc.py", "x".repeat(2 ** 20)),
    "big.py": "#".repeat(5 * 2 ** 20),
    "logo.png": new Uint8Array([137, 80, 0, 0, 0, 1]),
  }, server);
  const before = await project.snapshot();
  const cases = [
    [["nothing.md"], /nothing\.md does not exist/],
    [["key.md"], /key\.md:2: unknown key "file"\nDid you mean "files"/],
    [["escape.md"], /escape\.md: files: \.\.\/x\.py leads outside/],
    [["read.md"], /read\.md: read: gone\.py does not exist/],
    [["huge.md"], /huge\.md is over the limit of 1 MB/],
    [["--goal", "Go", "--file", "big.py"], /big\.py .* limit of 4 MB/],
    [["--goal", "Go", "--file", "logo.png"], /logo\.png/],
    [["--goal", "Go", "--file", "calc.py:90-99"], /past the end/],
    [["add.md", "--attempts", "many"], /whole number/],
    [["add.md", "--model", "x:cloud"], /cloud model/],
    [[], /No packet/],
  ];
  for (const [args, want] of cases) {
    await t.step(args.join(" ") || "nothing", async () => {
      const { code, output } = await project.lex("exec", "--apply", ...args);
      assert.equal(code, 1);
      assert.match(output, want);
      assert.doesNotMatch(output, /^\s+at /m);
    });
  }
  const { value, stderr } = await project.json("exec", "--bogus");
  assert.deepEqual([value.status, stderr], ["invalid", ""]);
  assert.deepEqual([await project.snapshot(), server.chats], [before, []]);
});

Deno.test("a server that is down is exit 2, with the cure", async () => {
  await using project = await Project.create(CALC_PROJECT, { url: freeAddress() });
  const { code, value } = await project.json("exec", "add.md");
  assert.deepEqual([code, value.status], [2, "server_error"]);
  assert.match(value.message, /is not running.*ollama serve/);
});

Deno.test("loopback never goes through a proxy", async () => {
  await using proxy = new ScriptedServer();
  await using server = new ScriptedServer([addReply("a + b")]);
  await using project = await Project.create(CALC_PROJECT, server);
  Object.assign(project.env, {
    HTTP_PROXY: proxy.url,
    http_proxy: proxy.url,
    ALL_PROXY: proxy.url,
    no_proxy: "localhost",
  });
  const { value } = await project.json("exec", "add.md", "--no-verify");
  assert.deepEqual([value.status, server.chats.length, proxy.chats.length], ["drafted", 1, 0]);
});

Deno.test("Ctrl-C stops the model, and exits 130", posix, async () => {
  await using server = new ScriptedServer([{ content: "```py", end: "stall" }]);
  await using project = await Project.create(CALC_PROJECT, server);
  const running = project.start(["exec", "add.md", "--no-verify", "--json"]);
  await eventually(() => server.chats.length);
  Deno.kill(running.pid, "SIGINT");
  const { code, stdout } = await running.result;
  assert.deepEqual([code, JSON.parse(stdout).status], [130, "cancelled"]);
  await eventually(() => server.abandoned);
});

Deno.test("a detached run outlives its command, takes its turn, and can be waited for or cancelled", async () => {
  await using server = new ScriptedServer([{ end: "stall" }, addReply("a + b")]);
  await using project = await Project.create(CALC_PROJECT, server);
  const { value: first, code } = await project.json("exec", "add.md", "--no-verify", "--detach");
  assert.deepEqual([code, first.status], [0, "running"]);
  await eventually(() => server.chats.length);
  const second = project.start(["exec", "add.md", "--no-verify", "--apply"]);
  await eventually(() => second.outputSoFar().includes("Waiting for another run"));
  assert.equal((await project.json("cancel", first.run)).value.status, "cancelled");
  assert.equal((await project.json("wait", first.run)).code, 130);
  assert.equal((await second.result).code, 0);
  assert.equal(await project.read("calc.py"), FIXED);
  assert.match(
    (await project.json("exec", "--goal", "Go", "--file", ".git/x", "--detach")).value.message,
    /inside \.git/,
  );
});

Deno.test("packet new writes what packet check accepts, and replaces no file", async () => {
  await using project = await Project.create();
  assert.equal((await project.lex("packet", "new", "p.md")).code, 0);
  const { code, value } = await project.json("packet", "check", "p.md");
  assert.deepEqual([code, value.files], [0, ["src/example.py"]]);
  assert.match((await project.lex("packet", "new", "p.md")).stderr, /exists already/);
});

Deno.test("a misspelt command names the nearest one", async () => {
  await using project = await Project.create();
  const { code, stderr } = await project.lex("exce");
  assert.deepEqual([code, /lex exec/.test(stderr)], [1, true]);
});
