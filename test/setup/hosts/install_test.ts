import assert from "node:assert/strict";
import { join } from "node:path";
import { selfArgv } from "../../../src/core/runtime.ts";
import { HOST_IDS, type HostId, type InstallScope } from "../../../src/setup/hosts/hosts.ts";
import { installHosts, parseHosts, uninstallHosts } from "../../../src/setup/hosts/install.ts";
import { detectHosts, hostStatus } from "../../../src/setup/hosts/status.ts";
import { type Files, Project } from "../../support/project.ts";

const SKILL = "skills/local-executor-pipeline";
const posix = { ignore: Deno.build.os === "windows" };

/** A machine with no agent on its PATH. Names that start with `~/` lie in its home folder. */
async function machine(files: Files = {}) {
  const real = (name: string) => name.replace(/^~/, "../home");
  const project = await Project.create(
    Object.fromEntries(Object.entries(files).map(([k, v]) => [real(k), v])),
  );
  project.env.PATH = join(project.folder, "bin");
  return {
    project,
    path: (name: string) => project.path(real(name)),
    read: (name: string) => project.read(real(name)),
    edit: async (name: string, change: (text: string) => string) =>
      project.write({ [real(name)]: change(await project.read(real(name))) }),
    files: async () => ({ ...await project.snapshot(project.home), ...await project.snapshot() }),
    install: async (hosts: readonly HostId[] = HOST_IDS, scope: InstallScope = "user", dryRun = false) =>
      installHosts(await project.job(), { hosts, scope, dryRun }),
    uninstall: async (dryRun = false) => uninstallHosts(await project.job(), { dryRun }),
    [Symbol.asyncDispose]: () => project[Symbol.asyncDispose](),
  };
}

const SHARED = {
  "~/.claude.json": '{"numStartups":3,"mcpServers":{"other":{"command":"o"}}}',
  "~/.codex/config.toml": '# mine\nmodel = "m"',
  "~/.codex/AGENTS.md": "Be brief.",
  "~/.config/opencode/opencode.jsonc": '{\n  // mine\n  "theme": "dark",\n}\n',
  "~/.gemini/settings.json": '\ufeff{\r\n\t"ui": {}\r\n}',
  ".mcp.json": "",
  "AGENTS.md": "# Rules\n",
};

for (const scope of ["user", "project"] as const) {
  Deno.test(`${scope} scope: a dry run and a second run change nothing, and uninstall restores every byte`, async () => {
    await using m = await machine(SHARED);
    const before = await m.files();
    const planned = await m.install(HOST_IDS, scope, true);
    assert.deepEqual(await m.files(), before);
    assert.deepEqual(await Array.fromAsync(Deno.readDir(m.project.lexHome)), []);

    const reports = await m.install(HOST_IDS, scope);
    assert.deepEqual(reports, planned);
    assert.ok(reports.every(({ changed, files }) => changed && files.every(({ problem }) => !problem)));
    const installed = await m.files();
    assert.equal(Object.keys(installed).filter((name) => name.endsWith("SKILL.md")).length, 2);

    assert.deepEqual(
      (await m.install(HOST_IDS, scope)).map(({ summary }) => summary),
      Array(7).fill("up to date"),
    );
    await m.uninstall(true);
    assert.deepEqual(await m.files(), installed);

    assert.equal((await m.uninstall()).length, 7);
    assert.deepEqual(await m.files(), before);
    assert.deepEqual(await Array.fromAsync(Deno.readDir(m.project.lexHome), ({ name }) => name), ["cache"]);
    await assert.rejects(Deno.stat(m.path(scope === "user" ? "~/.agents" : ".agents")));
  });
}

Deno.test("the user's servers start lex by absolute path, and a project's files hold no path", async () => {
  await using m = await machine();
  await m.install();
  const { command, args, env } = JSON.parse(await m.read("~/.claude.json")).mcpServers.lex;
  assert.deepEqual([command, ...args], [...selfArgv(), "mcp"]);
  assert.equal(env.LEX_HOME, m.project.lexHome);
  assert.match(await m.read("~/.codex/config.toml"), /"--call-seconds", "1800"[^]*tool_timeout_sec = 1800/);

  const [report] = await m.install(HOST_IDS, "project");
  assert.match(report!.warnings[0]!, /`local-executor`, which is not on your PATH/);
  assert.equal(JSON.parse(await m.read(".mcp.json")).mcpServers.lex.command, "local-executor");
  for (const [name, text] of Object.entries(await m.project.snapshot())) {
    for (const path of [m.project.folder, Deno.execPath(), selfArgv().at(-1)!]) {
      assert.ok(!text.includes(path), name);
    }
  }
});

Deno.test("edits made after the install outlive an upgrade and the uninstall", async () => {
  await using m = await machine(SHARED);
  await m.install();
  await m.edit("~/.claude.json", (text) => text.replace('"numStartups":3', '"numStartups":4'));
  await m.edit("~/.codex/AGENTS.md", (text) => `${text}\nMore.\n`);
  await m.edit(
    "~/.codex/config.toml",
    (text) => `${text.replace("= 1800", "= 9")}mine = true\n\n# new\n[tui]\na = 1\n`,
  );
  await m.edit(`~/.claude/${SKILL}/SKILL.md`, (text) => `${text}My rule.\n`);

  const [claude] = await m.install();
  assert.match(claude!.warnings[0]!, /SKILL\.md alone: you have edited it/);
  assert.match(await m.read("~/.codex/config.toml"), /tool_timeout_sec = 1800\nmine = true/);

  await m.uninstall();
  assert.equal(await m.read("~/.claude.json"), SHARED["~/.claude.json"].replace("3", "4"));
  assert.equal(await m.read("~/.codex/AGENTS.md"), "Be brief.\n\nMore.\n");
  assert.equal(await m.read("~/.codex/config.toml"), '# mine\nmodel = "m"\n\n# new\n[tui]\na = 1\n');
  assert.match(await m.read(`~/.claude/${SKILL}/SKILL.md`), /My rule/);
});

const leftAlone: [name: string, content: string | Uint8Array, problem: RegExp][] = [
  ["is not JSON", "{oops", /not valid JSON at line 1/],
  ["is not UTF-8", new Uint8Array([0xff, 0xfe, 0x7b, 0]), /not UTF-8/],
  ["has someone else's server of that name", '{"mcpServers":{"lex":{"url":"x"}}}', /another server named/],
];
for (const [name, content, problem] of leftAlone) {
  Deno.test(`a file that ${name} is left alone and reported, and the rest goes on`, async () => {
    await using m = await machine({ "~/.cursor/mcp.json": content });
    const before = await Deno.readFile(m.path("~/.cursor/mcp.json"));
    const [cursor, claude] = await m.install(["cursor", "claude"]);
    assert.match(cursor!.warnings.join(), problem);
    assert.deepEqual(await Deno.readFile(m.path("~/.cursor/mcp.json")), before);
    assert.deepEqual([claude!.summary, claude!.warnings], ["skill, auditor, MCP server", []]);
  });
}

Deno.test("uninstall leaves a file that has since become unreadable, and finishes once it is mended", async () => {
  await using m = await machine(SHARED);
  await m.install(["claude"]);
  await m.edit("~/.claude.json", (text) => `${text}oops`);
  assert.match((await m.uninstall())[0]!.warnings.join(), /not valid JSON/);
  await m.edit("~/.claude.json", (text) => text.slice(0, -4));
  await m.uninstall();
  assert.equal(await m.read("~/.claude.json"), SHARED["~/.claude.json"]);
});

Deno.test("uninstall keeps the user's keys when the backups were deleted", async () => {
  await using m = await machine(SHARED);
  await m.install(["claude"]);
  await Deno.remove(join(m.project.lexHome, "backups"), { recursive: true });
  await m.uninstall();
  assert.deepEqual(JSON.parse(await m.read("~/.claude.json")), JSON.parse(SHARED["~/.claude.json"]));
});

Deno.test("local-executor 0.1 is replaced with a backup, and comes back on uninstall", async () => {
  const block = "Mine.\n\n<!-- lex:start -->\nOLD\n<!-- lex:end -->\n\nAfter.\n";
  await using m = await machine({
    [`~/.claude/${SKILL}/SKILL.md`]: "OLD",
    [`~/.claude/${SKILL}/core/PIPELINE.md`]: "OLD",
    [`~/.claude/${SKILL}/runtime/config.json`]: "OLD",
    [`~/.codex/${SKILL}/SKILL.md`]: "OLD",
    "~/.codex/AGENTS.md": block,
    "AGENTS.md": block,
    ".cursor/rules/local-executor.mdc": "OLD",
    ".cursor/rules/mine.mdc": "Mine.",
    ".windsurf/rules/local-executor.md": "OLD",
  });
  const before = await m.files();
  const user = await m.install();
  assert.match(user.find(({ host }) => host === "cursor")!.warnings.join(), /lex setup --project/);
  await m.install(HOST_IDS, "project");
  const old = (files: Record<string, string>) =>
    Object.values(files).filter((text) => /\bOLD\b/.test(text)).length;
  assert.equal(old(await m.files()), 0);
  assert.equal(old(await m.project.snapshot(join(m.project.lexHome, "backups"))), 8);
  assert.match(await m.read("AGENTS.md"), /^Mine\.\n\n<!-- lex:start -->\n## The local[^]*-->\n\nAfter\.\n$/);
  await m.uninstall();
  assert.deepEqual(await m.files(), before);
});

Deno.test("links and permissions are kept, and a read-only file is left alone", posix, async () => {
  await using m = await machine({
    "~/dotfiles/claude.json": "{}",
    "~/.agents/skills/x": "",
    "~/.codex/config.toml": "",
  });
  await Deno.chmod(m.path("~/dotfiles/claude.json"), 0o600);
  await Deno.chmod(m.path("~/.codex/config.toml"), 0o444);
  await Deno.symlink("dotfiles/claude.json", m.path("~/.claude.json"));
  await Deno.symlink("../.agents/skills", m.path("~/.codex/skills"));
  const before = await m.files();
  await m.install();
  const [, codex] = await m.install();
  assert.match(codex!.warnings.join(), /config\.toml alone: read-only/);
  assert.match(await m.read("~/dotfiles/claude.json"), /"lex"/);
  assert.match(await m.read(`~/.codex/${SKILL}/SKILL.md`), /delegate/);
  assert.equal((await Deno.stat(m.path("~/.claude.json"))).mode! & 0o777, 0o600);
  await m.uninstall();
  assert.deepEqual(await m.files(), before);
});

Deno.test("a repository's link cannot lead a write out of it", posix, async () => {
  await using m = await machine({ "~/.profile": "mine\n" });
  await Deno.symlink(m.path("~/.profile"), m.path("AGENTS.md"));
  const [codex] = await m.install(["codex"], "project");
  assert.match(codex!.warnings.join(), /leads outside the repository/);
  assert.equal(await m.read("~/.profile"), "mine\n");
});

const overrides: [variable: string, host: HostId, files: string[]][] = [
  ["CLAUDE_CONFIG_DIR", "claude", [".claude.json", `${SKILL}/SKILL.md`, "agents/lex-auditor.md"]],
  ["CODEX_HOME", "codex", ["config.toml", "AGENTS.md"]],
  ["GEMINI_CLI_HOME", "gemini", [".gemini/settings.json", `.agents/${SKILL}/SKILL.md`]],
  ["OPENCODE_CONFIG_DIR", "opencode", ["opencode.json"]],
  ["COPILOT_HOME", "copilot", ["mcp-config.json", `${SKILL}/SKILL.md`]],
];
for (const [variable, host, files] of overrides) {
  Deno.test(`${variable} moves ${host}'s files`, async () => {
    await using m = await machine();
    m.project.env[variable] = m.path("~/elsewhere");
    await m.install([host]);
    for (const file of files) assert.match(await m.read(`~/elsewhere/${file}`), /lex/);
  });
}

Deno.test("a host is detected by its command or its own folder, never by .agents", posix, async () => {
  await using m = await machine({
    "~/.agents/skills/x": "",
    "~/.codeium/windsurf/x": "",
    "../bin/codex": "",
  });
  await Deno.chmod(m.path("../bin/codex"), 0o755);
  assert.deepEqual(await detectHosts(m.project.env), ["codex", "windsurf"]);
  await m.install(["windsurf"]);
  assert.match(await m.read("~/.codeium/windsurf/mcp_config.json"), /"lex"/);
});

Deno.test("hostStatus() tells installed, absent and broken apart", async () => {
  await using m = await machine({ "~/.gemini/x": "" });
  await m.install(["claude", "codex", "cursor"]);
  await Deno.remove(m.path(`~/.claude/${SKILL}/SKILL.md`));
  const gone = m.path("~/gone");
  await m.edit(
    "~/.cursor/mcp.json",
    (text) => text.replace(/"command": .*/, () => `"command": ${JSON.stringify(gone)},`),
  );
  assert.deepEqual(
    (await hostStatus(await m.project.job())).map(({ host, state, detail }) => [host, state, detail]),
    [
      ["claude", "broken", "the skill is missing"],
      ["codex", "installed", "skill and MCP server (user)"],
      ["cursor", "broken", `${gone} is gone`],
      ["gemini", "absent", "lex is not installed in it"],
    ],
  );
  await m.install(["claude", "cursor", "gemini"]);
  assert.ok((await hostStatus(await m.project.job())).every(({ state }) => state === "installed"));
});

Deno.test("parseHosts() reads a list, and names the nearest agent for a slip", () => {
  assert.deepEqual(parseHosts("Claude, codex,claude"), ["claude", "codex"]);
  assert.deepEqual([parseHosts("none"), parseHosts("all")], [[], [...HOST_IDS]]);
  assert.throws(() => parseHosts("cursr"), {
    message: 'Unknown agent "cursr"',
    fix: /Did you mean cursor\?/,
  });
});

Deno.test("a second setup keeps the user's limit on calls, and forgets the folders of an earlier one", async () => {
  const entry = {
    command: "lex",
    args: ["mcp", "--call-seconds", "120"],
    timeout: 120_000,
    env: { DENO_DIR: "/gone", A: "1" },
  };
  await using m = await machine({
    "~/.gemini/settings.json": JSON.stringify({ mcpServers: { lex: entry } }),
  });
  delete m.project.env.DENO_DIR;
  await m.install(["gemini"]);
  const { args, timeout, env } = JSON.parse(await m.read("~/.gemini/settings.json")).mcpServers.lex;
  assert.deepEqual([args.slice(-3), timeout, env.A, env.DENO_DIR], [entry.args, 120_000, "1", undefined]);
});

Deno.test("uninstall writes through a link that was made after setup", posix, async () => {
  await using m = await machine({ "~/.codex/config.toml": "# mine\n" });
  await m.install(["codex"]);
  await Deno.rename(m.path("~/.codex/config.toml"), m.path("~/kept.toml"));
  await Deno.symlink(m.path("~/kept.toml"), m.path("~/.codex/config.toml"));
  await m.uninstall();
  assert.deepEqual([
    (await Deno.lstat(m.path("~/.codex/config.toml"))).isSymlink,
    await m.read("~/kept.toml"),
  ], [true, "# mine\n"]);
});
