// Runs one host through one delegation, and prints what was seen as JSON. The test starts it in a network
// namespace that has nothing but loopback.

import assert from "node:assert/strict";
import { join } from "node:path";
import { shellQuote } from "../../src/core/platform.ts";
import { runProcess } from "../../src/core/process.ts";
import type { InstallScope } from "../../src/setup/hosts/hosts.ts";
import { LEX_ARGV, Project } from "../support/project.ts";
import { block, SCRIPTED_MODEL, ScriptedServer } from "../support/scripted_server.ts";
import { CloudMock } from "./cloud_mock.ts";
import { binOf, CLAUDE_WITH_PLUGIN, type HostProgram, type ProgramId, PROGRAMS } from "./programs.ts";

export interface Seen {
  code: number;
  output: string;
  /** The first request that offered lex's tools, and the one that carried the receipt. */
  offer: string;
  last: string;
  calc: string;
}

const [id, scope] = Deno.args as [ProgramId, InstallScope | "plugin"];
const program: HostProgram = scope === "plugin" ? CLAUDE_WITH_PLUGIN : PROGRAMS[id];

await using ollama = new ScriptedServer([block("calc.py", "def double(n):\n    return n * 2")]);
await using project = await Project.create({
  "calc.py": "def double(n):\n    return 0\n",
  "check.py": "from calc import double\nassert double(4) == 8\n",
}, ollama);
let offer = "";
await using cloud = new CloudMock({
  next(body) {
    if (offer || !body.includes(program.delegate.namespace ?? program.delegate.name)) return undefined;
    offer = body;
    const args = {
      root: project.root,
      goal: "Double n.",
      files: ["calc.py#double"],
      test: ["python3 check.py"],
      apply: true,
    };
    return { ...program.delegate, args };
  },
});

const { env: pointers, files = {} } = program.offline(cloud.url, project.root);
for (const [name, text] of Object.entries(files)) await project.write({ [join("../home", name)]: text });
await project.configure(`ollama_url: ${ollama.url}\n`);
await runProcess(["git", "init", "-q"], { cwd: project.root, env: project.env });

// A project's files start lex by name, as a user's installation would provide it.
const bin = join(project.folder, "bin");
const launcher = ["env", `LEX_HOME=${project.lexHome}`, `DENO_DIR=${project.env.DENO_DIR}`, ...LEX_ARGV];
await Deno.mkdir(bin);
await Deno.writeTextFile(
  join(bin, "local-executor"),
  `#!/bin/sh\nexec ${launcher.map((word) => shellQuote(word)).join(" ")} "$@"\n`,
  { mode: 0o755 },
);
if (scope !== "user") project.env.PATH = `${bin}:${project.env.PATH}`;
const env = { HOME: project.home, PATH: project.env.PATH, ...pointers };
if (scope === "plugin") {
  const repository = join(import.meta.dirname!, "..", "..");
  for (const args of [["marketplace", "add", repository], ["install", "lex@local-executor"]]) {
    const { code, output } = await runProcess([binOf(id), "plugin", ...args], { cwd: project.root, env });
    assert.equal(code, 0, output);
  }
} else {
  const flags = ["--yes", "--skip-ollama", "--skip-pull", "--skip-verify", "--model", SCRIPTED_MODEL];
  const setup = await project.lex(
    "setup",
    ...flags,
    "--agents",
    id,
    ...scope === "project" ? ["--project"] : [],
  );
  assert.equal(setup.code, 0, setup.output);
}

const { code, output } = await runProcess([binOf(id), ...program.args], {
  cwd: project.root,
  env,
  timeoutMs: 400_000,
});
const seen: Seen = {
  code,
  output,
  offer: offer || cloud.bodies.join("\n"),
  last: cloud.bodies.at(-1) ?? "",
  calc: await project.read("calc.py"),
};
await new Response(JSON.stringify(seen)).body!.pipeTo(Deno.stdout.writable);
