import assert from "node:assert/strict";
import { join } from "node:path";
import { ifExists } from "../../../src/core/files.ts";
import { shellQuote } from "../../../src/core/platform.ts";
import { configuredEndpoint } from "../../../src/model/servers/endpoint.ts";
import { managedServer, stopServer } from "../../../src/model/servers/managed_server.ts";
import { unattended } from "../../../src/setup/asker.ts";
import { thisMachine } from "../../../src/setup/machine.ts";
import { provideOllama } from "../../../src/setup/ollama/provide.ts";
import { readiness } from "../../../src/setup/readiness.ts";
import { BareMachine, FAKE_OLLAMA, FileHost, onLinux, tarZstOf } from "../../support/bare_machine.ts";
import { eventually } from "../../support/needs.ts";
import type { Project } from "../../support/project.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";

const noise = Array.from({ length: 2000 }, () => crypto.randomUUID()).join("");
const ARCHIVE = await tarZstOf([["bin/ollama", FAKE_OLLAMA], ["lib/ollama/libggml.so", noise]]);

async function provide(project: Project, yes = true) {
  const job = await project.job();
  return await provideOllama(job, configuredEndpoint(job), {
    hardware: await thisMachine(job),
    asker: unattended(yes),
  });
}

async function hostFor(project: Project, archive = ARCHIVE): Promise<FileHost> {
  const host = new FileHost();
  await host.release(archive);
  project.env.LEX_OLLAMA_DOWNLOAD_URL = host.url;
  return host;
}

const installed = (project: Project) => ifExists(Deno.stat(join(project.lexHome, "tools", "ollama")));
const serverEnv = async (project: Project) => (await (await fetch(project.env.OLLAMA_HOST!)).json()).env;

Deno.test("a running Ollama is used as it is", async () => {
  await using server = new ScriptedServer();
  await using machine = await BareMachine.create(server);
  assert.match((await provide(machine.project, false)).detail, /0\.32\.15 is running/);
});

Deno.test(
  "an installed Ollama is started on loopback with cloud off, and again after a reboot",
  onLinux,
  async () => {
    await using machine = await BareMachine.create();
    const { project } = machine;
    await machine.install("ollama", FAKE_OLLAMA);
    const { port } = new URL(project.env.OLLAMA_HOST!);
    Object.assign(project.env, { OLLAMA_HOST: `0.0.0.0:${port}`, OLLAMA_MODELS: "/big/disk" });
    await provide(project, false);

    Object.assign(project.env, { OLLAMA_HOST: `http://127.0.0.1:${port}` });
    delete project.env.OLLAMA_MODELS;
    assert.equal((await serverEnv(project)).OLLAMA_HOST, `127.0.0.1:${port}`);
    assert.equal(await stopServer(await project.job()), true);
    const jobs = await Promise.all([project.job(), project.job()]);
    for (const { state } of await Promise.all(jobs.map(readiness))) assert.equal(state, "MISSING MODEL");
    const { OLLAMA_NO_CLOUD, OLLAMA_MODELS, LLAMA_ARG_CACHE_RAM } = await serverEnv(project);
    assert.deepEqual([OLLAMA_NO_CLOUD, OLLAMA_MODELS, LLAMA_ARG_CACHE_RAM], ["1", "/big/disk", "512"]);
  },
);

Deno.test("a recorded pid that another process now has is left alone", onLinux, async () => {
  await using machine = await BareMachine.create();
  await machine.install("ollama", FAKE_OLLAMA);
  await provide(machine.project);
  const job = await machine.project.job();
  const record = (await managedServer(job.config.folders))!;
  const path = join(machine.project.lexHome, "server", "server.json");
  await Deno.writeTextFile(path, JSON.stringify({ ...record, birth: "before the reboot" }));
  const stopped = await stopServer(job);
  await Deno.writeTextFile(path, JSON.stringify(record));
  assert.equal(stopped, false);
  assert.ok(await serverEnv(machine.project));
});

Deno.test("an Ollama that dies at its start is reported with its last words", onLinux, async () => {
  await using machine = await BareMachine.create();
  await machine.install("ollama", "#!/bin/sh\necho 'bind: address already in use' >&2\nexit 1\n");
  await assert.rejects(provide(machine.project), /did not start.*address already in use/);
});

Deno.test(
  "the official archive is downloaded through a redirect, but not without agreement",
  onLinux,
  async () => {
    await using machine = await BareMachine.create();
    await using cdn = await hostFor(machine.project);
    await using front = await hostFor(machine.project);
    front.redirectTo = cdn.url;
    await assert.rejects(provide(machine.project, false), /Download Ollama \(\d+ kB\)/);
    assert.deepEqual(cdn.requests.map(({ path }) => path), ["/sha256sum.txt"]);
    assert.match((await provide(machine.project)).detail, /from its official archive, started/);
  },
);

for (const honoursRanges of [true, false]) {
  Deno.test(
    `a download that was cut off goes on where ranges are ${honoursRanges ? "honoured" : "ignored"}`,
    onLinux,
    async () => {
      await using machine = await BareMachine.create();
      await using host = await hostFor(machine.project);
      Object.assign(host, { cutAt: 20_000, stall: true, honoursRanges });
      const stop = new AbortController();
      const job = await machine.project.job({}, stop.signal);
      job.emit = (event) => event.type === "transfer" && stop.abort();
      const options = { hardware: await thisMachine(job), asker: unattended(true) };
      await assert.rejects(provideOllama(job, configuredEndpoint(job), options), { name: "AbortError" });
      host.stall = false;
      await assert.rejects(provide(machine.project), { message: /was cut off/, fix: /resumes/ });
      assert.equal(await installed(machine.project), null);
      host.cutAt = Infinity;
      host.requests.length = 0;
      await provide(machine.project);
      assert.match(host.requests[1]!.range!, /^bytes=[1-9]\d*-$/);
    },
  );
}

Deno.test("a corrupt archive is deleted, and nothing is installed from it", onLinux, async () => {
  await using machine = await BareMachine.create();
  await using host = await hostFor(machine.project, ARCHIVE.slice());
  host.files["/ollama-linux-amd64.tar.zst"]![500]! ^= 1;
  await assert.rejects(provide(machine.project), /does not match its published SHA-256/);
  assert.equal(await installed(machine.project), null);
  await host.release(ARCHIVE);
  assert.equal((await provide(machine.project)).state, "ok");
});

Deno.test("an archive that matches its checksum but is not whole installs nothing", onLinux, async () => {
  await using machine = await BareMachine.create();
  await using _host = await hostFor(machine.project, ARCHIVE.slice(0, 20_000));
  await assert.rejects(provide(machine.project), /cannot be unpacked/);
  assert.equal(await installed(machine.project), null);
});

Deno.test("Ctrl-C during the download exits 130", onLinux, async () => {
  await using machine = await BareMachine.create();
  await using host = await hostFor(machine.project);
  Object.assign(host, { cutAt: 20_000, stall: true });
  const setup = machine.project.start(["setup", "--yes"]);
  await eventually(() => host.requests.some(({ path }) => path.endsWith(".zst")));
  Deno.kill(setup.pid!, "SIGINT");
  assert.equal((await setup.result).code, 130);
});

Deno.test("with the download out of reach, the package managers are tried in turn", onLinux, async () => {
  await using machine = await BareMachine.create();
  await assert.rejects(
    provide(machine.project),
    /cannot be reached.*none of brew, winget, micromamba and conda/,
  );
  await machine.install("brew", "#!/bin/sh\necho 'Error: no bottle' >&2\nexit 1\n");
  await assert.rejects(provide(machine.project), /install ollama` failed: Error: no bottle/);
  await machine.install(
    "micromamba",
    `#!/bin/sh
PATH=/usr/bin:/bin
mkdir -p "$5/bin" ~/.conda && echo "$5" > ~/.conda/environments.txt
printf %s ${shellQuote(FAKE_OLLAMA)} > "$5/bin/ollama" && chmod +x "$5/bin/ollama"
`,
  );
  assert.match((await provide(machine.project)).detail, /from micromamba, started/);
  assert.equal(await ifExists(Deno.stat(join(machine.project.home, ".conda"))), null);
});
