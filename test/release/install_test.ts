// The two installs that need no release, each doing the main job once the checkout is gone.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT, runStep } from "../../scripts/release/project.ts";
import { runProcess, startProcess } from "../../src/core/process.ts";
import { VERSION } from "../../src/core/runtime.ts";
import { eventually, needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { addReply, CALC_PROJECT } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { ScriptedServer } from "../support/scripted_server.ts";
import { TOOLS } from "../support/tools/install.ts";

const options = async (...programs: string[]) => ({
  ignore: Deno.build.os === "windows" || needsSandbox.ignore || (await needs("python3", ...programs)).ignore,
});

async function copyCheckout(folder: string) {
  for (const name of ["deno.json", "deno.lock", "LICENSE", "src", "assets", "scripts", "installers"]) {
    await cp(join(ROOT, name), join(folder, name), { recursive: true });
  }
}

/** Uses every way in which lex finds its own files or starts itself again, with none of Deno's packages at hand. */
async function useInstalled(bin: string) {
  await using server = new ScriptedServer([addReply("a + b")]);
  await using project = await Project.create(CALC_PROJECT, server);
  const env = { ...project.env, DENO_DIR: undefined, PATH: `${bin}:${project.env.PATH}` };
  const lex = async (...args: string[]) => {
    const { stdout, output } = await runProcess(["lex", ...args, "--json"], { env, cwd: project.root });
    assert.ok(stdout, output);
    return JSON.parse(stdout);
  };
  // A repository's own settings for Deno must not reach lex.
  await project.write({
    "deno.json": "{ broken",
    "package.json": '{"type": "commonjs", "dependencies": {"absent": "1"}}',
  });

  const { checks } = await lex("doctor", "--no-toolchains");
  for (const name of ["assets", "executor", "sandbox"]) {
    assert.partialDeepStrictEqual(checks.find((check) => check.name === name), { state: "ok" });
  }

  // A granted port makes lex start its supervisor inside the sandbox.
  await lex("allow", "--port", new URL(server.url).port);
  const { run, message } = await lex("exec", "add.md", "--apply", "--detach");
  assert.ok(run, message);
  assert.partialDeepStrictEqual(await lex("wait", run), { status: "verified", applied: true });
  assert.match(await project.read("calc.py"), /return a \+ b/);

  await lex("setup", "--yes", "--agents", "claude", "--skip-ollama", "--skip-pull", "--skip-verify");
  const { command, args } =
    JSON.parse(await Deno.readTextFile(join(project.home, ".claude.json"))).mcpServers.lex;
  assert.ok(![command, ...args].some((word) => word.startsWith(ROOT)));
  const params = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  };
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;
  const host = new Deno.Command(command, {
    args,
    env: { HOME: project.home },
    clearEnv: true,
    cwd: project.root,
    stdin: "piped",
    stdout: "piped",
  });
  await using child = host.spawn();
  await child.stdin.getWriter().write(new TextEncoder().encode(input));
  const { value } = await child.stdout.getReader().read();
  assert.equal(JSON.parse(new TextDecoder().decode(value)).result.serverInfo.version, VERSION);
}

Deno.test("the documented install from a git URL outlives its clone", await options("git"), async () => {
  await using machine = await Project.create();
  const origin = join(machine.folder, "origin");
  await copyCheckout(origin);
  const commit =
    "git init -q && git add . && git -c user.name=Test -c user.email=test@example.invalid commit -qm All";
  await runStep(["sh", "-c", commit], { cwd: origin, env: machine.env });

  const [line] = (await Deno.readTextFile(join(ROOT, "docs/install.md"))).match(/^git clone .*URL.*$/m)!;
  const env = { ...machine.env, PATH: `${dirname(Deno.execPath())}:${machine.env.PATH}` };
  await runStep(["sh", "-c", line.replace("URL", pathToFileURL(origin).href)], { cwd: machine.root, env });
  for (const folder of [origin, machine.root]) await Deno.remove(folder, { recursive: true });

  const bin = join(machine.home, ".local", "bin");
  assert.deepEqual([...Deno.readDirSync(bin)].map(({ name }) => name).sort(), [
    ".local-executor",
    "lex",
    "local-executor",
  ]);
  await useInstalled(bin);
});

Deno.test("the npm tarball installs, works, and passes a signal on", await options("npm"), async () => {
  await using machine = await Project.create();
  await copyCheckout(machine.root);
  await runStep([Deno.execPath(), "task", "package"], { cwd: machine.root });
  const tarball = machine.path(`dist/release/local-executor-${VERSION}.tgz`);
  const prefix = join(machine.folder, "npm prefix");
  const flags = ["--prefer-offline", "--no-audit", "--no-fund", "--cache", join(TOOLS, "npm-cache")];
  await runStep(["npm", "install", "--global", "--prefix", prefix, ...flags, tarball], { cwd: machine.home });
  await Deno.remove(machine.root, { recursive: true });
  assert.ok(!existsSync(join(prefix, "bin", "deno")));
  await useInstalled(join(prefix, "bin"));

  await using server = new ScriptedServer([{ end: "stall" }]);
  await using project = await Project.create(CALC_PROJECT, server);
  const running = startProcess([join(prefix, "bin", "lex"), "exec", "add.md"], {
    env: project.env,
    cwd: project.root,
  });
  await eventually(() => server.chats.length > 0);
  Deno.kill(running.pid!, "SIGTERM");
  assert.equal((await running.result).code, 130);
});
