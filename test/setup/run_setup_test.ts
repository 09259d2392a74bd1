import assert from "node:assert/strict";
import { join } from "node:path";
import { ifExists, writeAtomically } from "../../src/core/files.ts";
import { CATALOG, isHuggingFace } from "../../src/model/choice/catalog.ts";
import { ollamaVersion } from "../../src/model/servers/managed_server.ts";
import { type Asker, unattended } from "../../src/setup/asker.ts";
import { runSetup } from "../../src/setup/run_setup.ts";
import { setSetting } from "../../src/setup/settings.ts";
import type { SetupOptions } from "../../src/setup/steps/options.ts";
import { sandboxStep } from "../../src/setup/steps/sandbox.ts";
import { uninstall } from "../../src/setup/uninstall.ts";
import {
  BareMachine,
  FAKE_OLLAMA,
  FileHost,
  onLinux,
  serveLibrary,
  tarZstOf,
} from "../support/bare_machine.ts";
import type { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";

const setUp = async (project: Project, options: Partial<SetupOptions> = {}) =>
  await runSetup(await project.job(), { asker: unattended(true), skipVerify: true, ...options });
const everything = (project: Project) => project.snapshot(project.folder);
const configOf = (project: Project) => Deno.readTextFile(join(project.lexHome, "config.yaml"));
const UNREACHABLE = [{ error: "pull model manifest: dial tcp: connection refused" }];

Deno.test("setup pulls a catalogued model once, and a second run changes nothing", async () => {
  await using server = new ScriptedServer();
  await using machine = await BareMachine.create(server);
  const { pulls } = serveLibrary(server);
  const { model } = await setUp(machine.project, { agents: ["claude"] });
  assert.ok(CATALOG.some(({ tag }) => tag === model));
  await machine.project.configure(`${await configOf(machine.project)}# mine\ntemperature: 0.3\n`);
  const before = await everything(machine.project);
  await setUp(machine.project, { agents: ["claude"] });
  assert.deepEqual(await everything(machine.project), before);
  assert.equal(pulls.length, 1);
});

Deno.test("a dry run names each step, and writes nothing", onLinux, async () => {
  await using machine = await BareMachine.create();
  const { steps } = await setUp(machine.project, {
    asker: unattended(false),
    dryRun: true,
    skipVerify: false,
    agents: ["codex"],
  });
  assert.deepEqual(steps.filter(({ state }) => state === "planned").map(({ name }) => name), [
    "ollama",
    "model",
    "agents",
    "packet",
  ]);
  assert.deepEqual(await everything(machine.project), {});
});

Deno.test("without a terminal or --yes, setup stops before a download", async () => {
  await using server = new ScriptedServer();
  await using machine = await BareMachine.create(server);
  const { pulls } = serveLibrary(server);
  const last = (await setUp(machine.project, { asker: unattended(false) })).steps.at(-1)!;
  assert.deepEqual([last.name, last.state, last.fix, pulls], ["model", "failed", "Add --yes to agree.", []]);
});

Deno.test("with the library out of reach, setup takes what is installed, else imports what the hub serves", async () => {
  await using server = new ScriptedServer();
  await using machine = await BareMachine.create(server);
  await using hub = new FileHost();
  const { project } = machine;
  serveLibrary(server, UNREACHABLE);
  project.env.HF_ENDPOINT = hub.url;
  assert.equal((await setUp(project)).model, "scripted:1b");

  server.models = [];
  assert.match(
    (await setUp(project)).steps.at(-1)!.fix!,
    /lex switch hf:/,
    "a configured model is not replaced",
  );
  await project.configure("");
  assert.match((await setUp(project)).steps.at(-1)!.detail, /No model could be had/);

  const repository = CATALOG.findLast(({ tag }) => isHuggingFace(tag))!.tag.slice("hf:".length);
  hub.hub(repository, { "config.json": "{}", "tokenizer.json": "{}", "model.safetensors": "weights" });
  assert.equal((await setUp(project)).model, `hf.co/${repository}`);
});

Deno.test("the skip flags need no server, and the named model and address are saved", async () => {
  await using machine = await BareMachine.create();
  const job = await machine.project.job({ ollama_url: "127.0.0.1:1" });
  const { steps } = await runSetup(job, {
    asker: unattended(false),
    skipOllama: true,
    skipPull: true,
    model: "a:1b",
  });
  assert.deepEqual(steps.filter(({ state }) => state === "failed"), []);
  assert.equal(await configOf(machine.project), "version: 1\nollama_url: http://127.0.0.1:1\nmodel: a:1b\n");
});

Deno.test("setup warns when the address that it saves will not be the one in use", async () => {
  await using machine = await BareMachine.create();
  const job = await machine.project.job({ ollama_url: "127.0.0.1:1" });
  const { steps } = await runSetup(job, { asker: unattended(false), skipOllama: true, skipPull: true });
  assert.partialDeepStrictEqual(steps, [
    { name: "settings", state: "warning", detail: "OLLAMA_HOST sets ollama_url too, and it wins here." },
  ]);
});

Deno.test("setup does not take over an address beyond this machine", async () => {
  await using machine = await BareMachine.create();
  const { project } = machine;
  const old = JSON.stringify({ ollama_url: "http://box.invalid:11434", num_ctx: 8192 });
  await writeAtomically(join(project.home, ".codex/local-executor/runtime/config.json"), old);
  const { steps } = await setUp(project, { agents: [], skipOllama: true, skipPull: true });
  assert.match(steps[1]!.detail, /needs allow_remote/);
  assert.equal(await configOf(project), "version: 1\nnum_ctx: 8192\n");
});

Deno.test("choosing review turns a sandbox that was off back on", async () => {
  await using machine = await BareMachine.create();
  await machine.project.configure("sandbox: off\n");
  await sandboxStep(await machine.project.job(), { asker: unattended(false), withoutSandbox: "review" });
  assert.equal((await machine.project.job()).config.settings.sandbox, "on");
});

Deno.test("setup takes over the settings of 0.1 once, and the user's own win", async () => {
  await using server = new ScriptedServer();
  await using machine = await BareMachine.create(server);
  const { project } = machine;
  const old = {
    ollama_url: "http://localhost:11434",
    model: "scripted:1b",
    num_ctx: 8192,
    temperature: 0.5,
    think: "maybe",
  };
  await writeAtomically(join(project.home, ".codex/local-executor/runtime/config.json"), JSON.stringify(old));
  await project.configure("temperature: 0.2\n");
  const { steps } = await setUp(project, { agents: [] });
  assert.equal(await configOf(project), "temperature: 0.2\nmodel: scripted:1b\nnum_ctx: 8192\n");
  assert.match(steps[1]!.detail, /think cannot be "maybe"/);
  await project.configure("model: scripted:1b\n");
  await setUp(project, { agents: [] });
  assert.equal(await configOf(project), "model: scripted:1b\n");
});

Deno.test("the sandbox's cure is shown, and runs only when root is agreed to", onLinux, async () => {
  await using machine = await BareMachine.create();
  const { project } = machine;
  await machine.install("sudo", '#!/bin/sh\nexec "$@"\n');
  await machine.install(
    "apt-get",
    `#!/bin/sh\nprintf '#!/bin/sh\\n' > "$PATH/bwrap" && /bin/chmod +x "$PATH/bwrap"\n`,
  );
  const refused = await sandboxStep(await project.job(), { asker: unattended(true) });
  assert.match(refused.fix!, /apt-get install -y bubblewrap/);
  assert.equal(await ifExists(Deno.stat(join(project.env.PATH!, "bwrap"))), null);

  project.events.length = 0;
  const agreeToRoot = () =>
    Promise.resolve(JSON.stringify(project.events).includes("apt-get install -y bubblewrap"));
  assert.equal(
    (await sandboxStep(await project.job(), { asker: { ...unattended(true), agreeToRoot } })).state,
    "ok",
  );
});

for (const [exitCode, state] of [[0, "ok"], [1, "warning"]] as const) {
  Deno.test(
    `bubblewrap from conda is ${exitCode ? "removed when it cannot start" : "used without root"}`,
    onLinux,
    async () => {
      await using machine = await BareMachine.create();
      const bwrap = '"$5/bin/bwrap"';
      await machine.install(
        "conda",
        `#!/bin/sh\nPATH=/usr/bin:/bin\nmkdir -p "$5/bin"\nprintf '#!/bin/sh\\nexit ${exitCode}' > ${bwrap}\nchmod +x ${bwrap}\n`,
      );
      assert.equal(
        (await sandboxStep(await machine.project.job(), { asker: unattended(true) })).state,
        state,
      );
      const kept = await ifExists(Deno.stat(join(machine.project.lexHome, "tools", "bubblewrap")));
      assert.equal(kept !== null, exitCode === 0);
    },
  );
}

for (const [choice, sandbox] of [["review", "on"], ["unconfined", "off"]]) {
  Deno.test(`with no sandbox, setup asks once and keeps the answer ${choice}`, onLinux, async () => {
    await using machine = await BareMachine.create();
    let asked = 0;
    const choose = (() => Promise.resolve(++asked && choice)) as Asker["choose"];
    for (const _time of [1, 2]) {
      await sandboxStep(await machine.project.job(), { asker: { ...unattended(true), choose } });
    }
    assert.deepEqual([asked, (await machine.project.job()).config.settings.sandbox], [1, sandbox]);
  });
}

Deno.test("uninstall stops the server and leaves the machine as setup found it", onLinux, async () => {
  await using machine = await BareMachine.create();
  await using host = new FileHost();
  const { project } = machine;
  await host.release(await tarZstOf([["bin/ollama", FAKE_OLLAMA]]));
  project.env.LEX_OLLAMA_DOWNLOAD_URL = host.url;
  await writeAtomically(join(project.lexHome, "chats.db"), "not setup's");
  const before = await everything(project);
  const { url } = await setUp(project, { skipPull: true, model: "a:1b", agents: ["claude", "codex"] });
  const during = await everything(project);

  await uninstall(await project.job(), { dryRun: true });
  assert.deepEqual(await everything(project), during);
  await uninstall(await project.job());
  assert.deepEqual(await everything(project), before);
  assert.equal(await ollamaVersion(url, new AbortController().signal), undefined);
});

for (const models of [false, true]) {
  Deno.test(`uninstall ${models ? "removes only lex's models when asked" : "leaves models"}, and keeps the user's settings`, async () => {
    await using server = new ScriptedServer();
    await using machine = await BareMachine.create(server);
    const { project } = machine;
    serveLibrary(server);
    await project.configure("model: scripted:1b\n");
    const job = await project.job({ ollama_url: server.url });
    await runSetup(job, { asker: unattended(true), skipVerify: true, model: "new:1b" });
    await setSetting(job.config.folders, "ollama_url", "127.0.0.1:2");
    await uninstall(await project.job(), { models });
    assert.equal(await configOf(project), "model: scripted:1b\nollama_url: 127.0.0.1:2\n");
    assert.deepEqual(server.models.map(({ name }) => name), ["scripted:1b", ...models ? [] : ["new:1b"]]);
  });
}
