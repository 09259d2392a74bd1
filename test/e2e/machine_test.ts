import assert from "node:assert/strict";
import { proofFinding } from "../../src/setup/doctor/confinement.ts";
import { spillFinding } from "../../src/setup/doctor/diagnose.ts";
import type { Finding } from "../../src/setup/finding.ts";
import { put } from "../candidate/fixtures.ts";
import { BareMachine } from "../support/bare_machine.ts";
import { Project } from "../support/project.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { block, type ChatBody, ScriptedServer } from "../support/scripted_server.ts";

const checks: [config: string, serverUp: boolean, line: RegExp, code: number][] = [
  ["", true, /^READY: scripted:1b at http/, 0],
  ["", false, /^NOT RUNNING: .*lex setup/, 2],
  ["model: absent:1b", true, /^MISSING MODEL: .*lex switch absent:1b/, 2],
  ["num_ctx: lots", true, /^BROKEN CONFIG: .*config\.yaml:1: num_ctx .*whole number/, 1],
];
for (const [config, serverUp, line, code] of checks) {
  Deno.test(`lex check prints one line like ${line}`, async () => {
    await using server = new ScriptedServer();
    await using project = await Project.create({}, serverUp ? server : undefined);
    await project.configure(config);
    const result = await project.lex("check");
    assert.match(result.stdout, line);
    assert.deepEqual([result.code, result.output.trimEnd().split("\n").length], [code, 1]);
  });
}

Deno.test("lex alone ends with the next step for this machine", async () => {
  await using project = await Project.create();
  assert.match((await project.lex()).stdout, /^Next: run `lex setup`|^The model server is slow/m);
  await project.configure("think: maybe");
  assert.match((await project.lex()).stdout, /^BROKEN CONFIG|^The model server is slow/m);
});

Deno.test("lex config shows where values come from, refuses a bad one, and mends a broken file", async () => {
  await using project = await Project.create({ ".lex.yaml": "attempts: 5\n" });
  await project.configure("num_ctx: lots\nmcp_servers: {db: {command: db, env: {KEY: made-up}}}\n");
  assert.equal((await project.lex("config", "set", "num_ctx", "8192")).code, 0);
  const refused = await project.json("config", "set", "temperature", "9");
  assert.match(
    `${refused.code} ${refused.value.message} ${refused.value.fix}`,
    /^1 .*config\.yaml: temperature .*from 0 to 2/,
  );
  assert.match((await project.lex("config", "get", "numctx")).stderr, /Did you mean num_ctx/);
  assert.equal((await project.lex("config", "get", "num_ctx")).stdout, "8192\n");
  const { settings, file } = (await project.json("config")).value;
  assert.deepEqual(settings.mcp_servers.value.db.env, ["KEY"]);
  assert.deepEqual(
    ["num_ctx", "attempts", "ollama_url", "think"].map((key) => settings[key].source),
    [file, project.path(".lex.yaml"), "OLLAMA_HOST", "default"],
  );
});

Deno.test("lex config set and unset warn of a value that wins in the repository which --root names", async () => {
  await using project = await Project.create({ "other/.lex.yaml": "attempts: 5\n" });
  for (const change of [["set", "attempts", "2"], ["unset", "attempts"]]) {
    const { warnings } = (await project.json("config", ...change, "--root", "other")).value;
    assert.deepEqual(warnings, [`${project.path("other/.lex.yaml")} sets attempts too, and it wins here.`]);
  }
});

Deno.test("lex models marks what is installed, and --all adds what does not fit", async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create({}, server);
  server.models.push({ name: "qwen3.5:2b" }, { name: "far:cloud" });
  const { stdout } = await project.lex("models");
  assert.match(
    stdout,
    /^This machine: .*RAM[^]*^qwen3\.5:2b +2\.7 GB .*installed[^]*^scripted:1b .*installed[^]*is first because/m,
  );
  assert.doesNotMatch(stdout, /far:cloud|hf:|does not fit/);
  assert.match((await project.lex("models", "--all")).stdout, /^qwen3-coder-next +52\.0 GB/m);
});

/** The answer to whichever sample packet this machine gets. */
const solve = ({ messages }: ChatBody) =>
  JSON.stringify(messages).includes("server.ini")
    ? "```ini path=server.ini\n[server]\nhost = localhost\nport = 8080\n```\n"
    : block("shapes.py", "def area(width, height):\n    return width * height");

Deno.test(
  "lex setup ends with a verified packet, and fails when the model cannot pass it",
  needsSandbox,
  async () => {
    await using server = new ScriptedServer();
    await using project = await Project.create({}, server);
    const setUp = () => project.json("setup", "--model", "scripted:1b", "--agents", "none");
    server.otherwise = solve;
    const { code, value } = await setUp();
    assert.deepEqual([code, value.ok, value.model], [0, true, "scripted:1b"]);
    assert.match(value.steps.at(-1).detail, /^verified/);
    server.otherwise = "I would rather not.";
    assert.deepEqual(await setUp().then(({ code, value }) => [code, value.status]), [3, "no_code"]);
    await project.lex("uninstall", "--yes");
    assert.deepEqual(await project.snapshot(project.folder), {});
  },
);

Deno.test("lex doctor --smoke proves every part, also without Python", needsSandbox, async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create({}, server);
  for (const name of ["python3", "python"]) {
    await put(project.path(`bin/${name}`), "#!/bin/sh\nexit 1\n", 0o755);
  }
  project.env.PATH = `${project.path("bin")}:${project.env.PATH}`;
  server.otherwise = solve;
  const { code, value } = await project.json("doctor", "--smoke", "--no-toolchains");
  const states = Object.fromEntries(value.checks.map(({ name, state }: Finding) => [name, state]));
  for (const name of ["configuration", "server", "model", "packet", "assets", "executor", "sandbox"]) {
    assert.equal(states[name], "ok", JSON.stringify(value.checks));
  }
  assert.equal(code, 0);
  assert.match(server.prompt(), /server\.ini/);
});

Deno.test("lex doctor goes on past a dead server, and lex uninstall does not act unasked", async () => {
  await using machine = await BareMachine.create();
  const { project } = machine;
  const { code, stdout } = await project.lex("doctor");
  assert.equal(code, 2);
  assert.match(stdout, /^server +FAIL[^]*^executor +ok/m);
  await project.lex("setup", "--skip-ollama", "--skip-pull", "--model", "a:1b");
  assert.match((await project.lex("uninstall")).stderr, /remove model: a:1b[^]*--yes/);
  assert.equal((await project.job()).config.settings.model, "a:1b");
});

Deno.test("doctor reports a spill, and a claim that did not hold", () => {
  const spill = (gpuBytes: number, hasGpu: boolean) =>
    spillFinding({ name: "m", sizeBytes: 100, gpuBytes }, hasGpu);
  assert.deepEqual([spill(100, true), spill(0, false), spill(0, true)].map(({ state }) => state), [
    "ok",
    "ok",
    "warning",
  ]);
  assert.match(spill(75, true).detail, /^25% .* spills/);
  const { state, detail } = proofFinding("sandbox", "bubblewrap", [{ claim: "a", held: true }, {
    claim: "b",
    held: false,
  }]);
  assert.deepEqual([state, detail], ["failed", "bubblewrap: not true that b"]);
});
