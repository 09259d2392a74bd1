// Records the fixtures with a released lex. README.md says how to run it.
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { DatabaseSync } from "node:sqlite";
import { call, finish } from "../support/agent.ts";
import { addReply, CALC_PROJECT, DOUBLE_REPLY } from "../support/samples.ts";
import { block, SCRIPTED_MODEL, ScriptedServer } from "../support/scripted_server.ts";
import { cliOf } from "./cli.ts";
import { fixtureUrl, RECORDED_IN, serveEmbeddings } from "./fixture.ts";
import { commandLines, schemaLines } from "./surface.ts";
import { ACCEPT, REJECT, tour } from "./tour.ts";

const checkout = Deno.args[0]!;
const load = (path: string) => import(pathToFileURL(join(checkout, path)).href);
const { runCli } = await load("src/cli/run_cli.ts");
const { Project } = await load("test/support/project.ts");

const save = (name: string, value: unknown) =>
  Deno.writeTextFile(fixtureUrl(`${name}.json`), JSON.stringify(value, null, 2) + "\n");

async function filesUnder(
  folder: string,
  files: Record<string, string> = {},
  modes: Record<string, number> = {},
) {
  for (
    const { name, isDirectory, isFile } of [...Deno.readDirSync(folder)].sort((a, b) =>
      a.name < b.name ? -1 : 1
    )
  ) {
    const [path, key] = [join(folder, name), relative(RECORDED_IN, join(folder, name))];
    if (isDirectory && key !== "lex/cache") await filesUnder(path, files, modes);
    if (!isFile || name.startsWith("chats.db")) continue;
    files[key] = await Deno.readTextFile(path);
    const mode = (await Deno.stat(path)).mode! & 0o777;
    if (mode !== 0o644) modes[key] = mode;
  }
  return { files, modes };
}

async function scene(files: Record<string, string> = {}) {
  const server = new ScriptedServer();
  const project = new Project(RECORDED_IN);
  await Deno.mkdir(RECORDED_IN);
  for (const folder of [project.root, project.home, project.lexHome]) await Deno.mkdir(folder);
  Object.assign(project.env, { OLLAMA_HOST: server.url, DENO_DIR: undefined });
  await project.write(files);
  const cli = cliOf(runCli, project);
  return {
    ...cli,
    project,
    server,
    keep: async (name: string, facts: object) => save(name, { ...facts, ...await filesUnder(RECORDED_IN) }),
    async exec(replies: string[], args: string[], code = 0) {
      server.script.push(...replies);
      const paths = args.map((arg) => arg.endsWith(".md") ? project.path(arg) : arg);
      const { run, batch } = await cli.json(["exec", ...paths], code);
      return run ?? batch;
    },
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await project[Symbol.asyncDispose]();
    },
  };
}

const TWO_FILES = {
  "run.sh": "echo old\n",
  "two.md": "---\nfiles: [run.sh, docs/new.txt]\n---\nPrint new, and say so in docs/new.txt.\n",
};
const TWO_REPLY = block("run.sh", "echo new") + block("docs/new.txt", "It prints new.");

async function runs() {
  await using at = await scene({
    ...CALC_PROJECT,
    ...TWO_FILES,
    "a.ini": "size = 1\n",
    "b.ini": "size = 1\n",
    "name.txt": "Ann\n",
    "each.md": '---\neach: "*.ini"\ntest: grep -q 2 {file}\n---\nSet size to 2 in {file}.\n',
    "accept.md": ACCEPT,
    "reject.md": REJECT,
  });
  const { project, server, exec, json, text } = at;
  await project.configure(
    "sandbox: off\nplanner_model: big\nprices: {big: {input: 5, output: 25, cached: 1}}\n",
  );
  await Deno.chmod(project.path("run.sh"), 0o755);
  await exec([DOUBLE_REPLY], ["double.md"]);
  await json(["finish", "last", "--outcome", "escalated", "--planner-tokens", "700"]);
  await json(["runs", "--prune", "--older-than", "0"]);
  const failed = await exec([addReply("a - b"), addReply("a * b")], ["add.md", "--attempts", "2"], 5);
  const rejected = await exec([addReply("b + a")], ["add.md"]);
  await json(["audit", rejected, "--verdict", project.path("reject.md")], 7);
  const verified = await exec([DOUBLE_REPLY], ["double.md"]);
  await json(["audit", verified, "--verdict", project.path("accept.md")]);
  const applied = await exec([TWO_REPLY], ["two.md", "--apply"]);
  const batch = await exec(["a.ini", "b.ini"].map((path) => block(path, "size = 2")), ["each.md", "--apply"]);
  server.script.push(call("edit_file", { path: "name.txt", old: "Ann", new: "Bo" }), finish("Renamed."));
  const agent = (await json(["agent", "Rename Ann to Bo", "--apply"])).run;
  const ids = { failed, rejected, verified, applied, batch, agent };
  const shown: Record<string, unknown> = {};
  const diffs: Record<string, string> = {};
  for (const id of Object.values(ids)) {
    shown[id] = await json(["show", id]);
    diffs[id] = await text(["show", id, "--diff"]);
  }
  const [listed, report, logs] = [
    await json(["runs"]),
    await json(["report", "--all"]),
    await json(["logs"]),
  ];
  await at.keep("runs", { ids, shown, diffs, listed, report, logs });
}

async function journal() {
  await using at = await scene(TWO_FILES);
  await Deno.chmod(at.project.path("run.sh"), 0o755);
  const before = await at.project.snapshot();
  const id = await at.exec([TWO_REPLY], ["two.md"]);
  const script = join(checkout, "test/run/journal/die_applying.ts");
  await new Deno.Command(Deno.execPath(), { args: ["run", "-A", script, at.project.root, id], cwd: checkout })
    .output();
  await at.keep("journal", { id, before });
}

const SETTINGS = `# My settings
version: 1
ollama_url: http://127.0.0.1:1
server: http://127.0.0.1:1/v1
server_token_env: SERVER_TOKEN
allow_remote: true
model: ${SCRIPTED_MODEL}
fallback_model: small:1b
last_attempt_model: large:9b
temperature: 0.3
keep_alive: 5m
timeout_seconds: 90
think: low
attempts: 4
sandbox: on
candidate: relocated
auditor: codex
auditor_model: strong-1
audit_timeout_seconds: 120
planner_model: big
prices:
  big: { input: 5, output: 25, cached: 1, date: 2026-01-02 }
subscription: true
watts: 60
tariff: 0.25
ollama_download_url: http://127.0.0.1:1/download
ollama_library_url: http://127.0.0.1:1/library
hf_endpoint: http://127.0.0.1:1/hub
max_steps: 12
max_seconds: 300
routes: { ask: small:1b, plan: [large:9b], build: [large:9b, small:1b] }
mcp_servers:
  db: { command: db-server, args: [--quiet], env: { LEVEL: 2 }, cwd: tools, disabled: true }
  web: { url: "http://127.0.0.1:1/mcp", type: http, headers: { X-Team: red }, allow_remote: true }
recall_model: embed:1m
recall_tokens: 300
compact_view: true
reduced_motion: true
`;

async function configuration() {
  await using at = await scene({
    ".env": "COLOUR=red\n",
    ".lex.yaml": "max_seconds: 200\n",
    "../out/kept": "",
  });
  const { project, json } = at;
  await project.configure(SETTINGS);
  await json(["config", "set", "num_ctx", "8192"]);
  const [read, write] = [project.path(".env"), project.path("../out")];
  await json(["allow", "--port", "5432", "--env", "COLOUR", "--read", read, "--write", write]);
  for (const name of ["OLLAMA_HOST", "LEX_OLLAMA_DOWNLOAD_URL", "LEX_OLLAMA_LIBRARY_URL", "HF_ENDPOINT"]) {
    delete project.env[name];
  }
  await at.keep("configuration", { config: await json(["config"]), grants: await json(["allow", "--list"]) });
}

async function install() {
  await using at = await scene({
    "AGENTS.md": "# Our rules\n",
    "../home/.claude.json": '{\n  "theme": "dark"\n}\n',
    "../home/.codex/config.toml": '# Mine\nmodel = "strong-1"\n',
    "../home/.codex/AGENTS.md": "Be brief.\n",
    "../lex/config.yaml": "version: 1\nmodel: mine:1b\n",
  });
  const { project, json } = at;
  const before = await project.snapshot(RECORDED_IN);
  // Setup writes the program's path into each host's configuration, and prefers a link on PATH.
  await Deno.mkdir(project.env.PATH = join(RECORDED_IN, "bin"));
  await Deno.symlink(Deno.execPath(), join(project.env.PATH, "local-executor"));
  const setup = [
    "setup",
    "--yes",
    "--skip-ollama",
    "--skip-pull",
    "--skip-verify",
    "--model",
    SCRIPTED_MODEL,
  ];
  await json([...setup, "--without-sandbox", "review", "--agents", "claude,codex"]);
  await json([...setup, "--without-sandbox", "review", "--agents", "codex", "--project"]);
  await at.keep("install", { before });
}

async function chat() {
  await using at = await scene({ "name.txt": "Ann\n" });
  const { project, server, text } = at;
  serveEmbeddings(server);
  await project.configure(`model: ${SCRIPTED_MODEL}\nrecall_model: embed:1m\n`);
  server.script.push("Noted: never on a Friday.", '{"facts": ["Releases go out on Tuesdays"]}');
  await text(["chat", "-p", "We deploy from the green branch."]);
  await text(["chat", "-c", "-p", "/memory add Indent with tabs"]);
  await text(["chat", "-c", "-p", "/checkpoint planned"]);
  server.script.push(
    call("edit_file", { path: "name.txt", old: "Ann", new: "Bo" }),
    "It is Bo now.",
    '{"facts": []}',
  );
  await text(["chat", "--yolo", "-p", "Rename Ann to Bo."]);
  // Only the screen can answer "always".
  using store = await (await load("src/store/store.ts")).Store.open({ data: project.lexHome }, project.root);
  store.approvals.grant("write_file");
  const database = new DatabaseSync(join(project.lexHome, "chats.db"));
  const chats = database.prepare("SELECT id FROM chats ORDER BY updated_at").all().map(({ id }) => id);
  database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  await Deno.copyFile(join(project.lexHome, "chats.db"), fixtureUrl("chats.db"));
  await at.keep("chat", { chats });
}

async function surface() {
  await using at = await scene();
  const [{ COMMANDS }, { describeCommand }] = [
    await load("src/cli/command_table.ts"),
    await load("src/cli/describe_command.ts"),
  ];
  const commands: string[] = [];
  for (const entry of COMMANDS) {
    for (const name of [entry.name, entry.alias].filter(Boolean)) {
      commands.push(...commandLines(await describeCommand(entry), `lex ${name}`));
    }
  }
  await using host = await (await load("test/support/mcp_host.ts")).connect(at.project);
  const mcp: string[] = [];
  for (const { name, inputSchema } of (await host.client.listTools()).tools) {
    mcp.push(...schemaLines(inputSchema, name));
  }
  const { EXIT_CODES: exitCodes } = await load("src/core/status.ts");
  await save("surface", { commands, exitCodes, mcp, json: await tour(at, at.project, at.server) });
}

const PARTS = { runs, journal, configuration, install, chat, surface };
for (const [name, record] of Object.entries(PARTS)) {
  if (Deno.args.length === 1 || Deno.args.includes(name)) await record();
}
Deno.exit();
