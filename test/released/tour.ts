import { call, finish } from "../support/agent.ts";
import type { Project } from "../support/project.ts";
import { block, SCRIPTED_MODEL, type ScriptedServer } from "../support/scripted_server.ts";
import type { Cli } from "./cli.ts";
import { shapeLines } from "./surface.ts";

export const ACCEPT = "VERDICT: ACCEPT\nISSUES:\n1. [severity: minor] No comment\nMISSING TESTS:\n- zero\n";
export const REJECT = "VERDICT: REJECT\nISSUES:\n1. [severity: major] It is too slow\n";

const EVERY_KEY = `---
each: "*.ini"
files: ["{file}"]
read: [notes.txt]
test: grep -q 2 {file}
holdout: test -s {file}
format: exit 0
test_after: exit 0
cwd: .
test_timeout: 60
model: ${SCRIPTED_MODEL}
attempts: 1
---
Set size to 2 in {file}.
`;

const COMPARE = `version: 1
pairs:
  - task: parse
    planner_only: { input: 9000, output: 2000, cached: 50000, seconds: 60, passed: true }
    hybrid: { input: 9000, output: 500, cached: 50000, seconds: 80, passed: true, local_seconds: 40 }
`;

const ESTIMATE =
  `{ version: 1, tasks: 10, change_tokens: 900, packet_tokens: 100, pass_rate: 0.8, extra_turns: 1,
  context_tokens: 50000, audit_input_tokens: 3000, audit_output_tokens: 200, local_seconds: 40 }
`;

/** Calls every command that takes `--json`. Gives each call's exit code and the shape of what it printed. */
export async function tour({ lex }: Cli, project: Project, server: ScriptedServer) {
  const shapes: Record<string, string[]> = {};
  /** A word that ends in .md or .yaml names a file in the repository. */
  async function visit(line: string) {
    const args = line.split(" ").map((word) => /\.(md|yaml)$/.test(word) ? project.path(word) : word);
    const { code, stdout } = await lex(...args, "--json");
    shapes[line] = [`exit ${code}`, ...new Set(shapeLines(JSON.parse(stdout)))];
  }
  const size = (value: number) => block("a.ini", `size = ${value}`);

  await project.write({
    "a.ini": "size = 1\n",
    "notes.txt": "Sizes are small.\n",
    "one.md": "---\nfiles: a.ini\ntest: grep -q 2 a.ini\nattempts: 1\n---\nSet size to 2.\n",
    "every_key.md": EVERY_KEY,
    "accept.md": ACCEPT,
    "reject.md": REJECT,
    "compare.yaml": COMPARE,
    "estimate.yaml": ESTIMATE,
  });
  await project.configure("sandbox: off\n");
  const visitAll = async (...lines: string[]) => {
    for (const line of lines) await visit(line);
  };

  await visitAll("--version", "--help", "exec --help", "show nothing", "packet new", "packet new new.md");
  await visitAll("packet check one.md", "packet check every_key.md", "exec one.md --dry-run");
  server.script.push(size(3), size(2));
  await visitAll("exec one.md", "repair last --feedback Two", "verify last", "wait last", "cancel last");
  await visitAll("audit last --print", "audit last --verdict reject.md", "audit last --verdict accept.md");
  await visitAll(
    "apply last",
    "finish last --outcome accepted --reason Fine --planner-tokens 90",
    "show last",
  );
  await visitAll("show last --diff", "show last --log", "show last --path", "report", "undo last");
  server.script.push(size(2));
  await visit("exec every_key.md");
  server.script.push(call("edit_file", { path: "a.ini", old: "1", new: "4" }), finish());
  await visitAll("agent Resize", "logs", "runs", "report --all", "runs --prune --older-than 0");
  await visitAll(
    "report --template compare",
    "report --compare compare.yaml",
    "report --estimate estimate.yaml",
  );
  await visitAll("config set num_ctx 8192", "config get num_ctx", "config unset num_ctx", "config");
  await visitAll("allow --env TOKEN", "allow --list", "allow --revoke");
  server.otherwise = "No.";
  await visitAll("check", "models --all", `switch ${SCRIPTED_MODEL}`, "bench", "doctor");
  await visit(`setup --dry-run --skip-ollama --agents claude --model ${SCRIPTED_MODEL}`);
  await visitAll("uninstall --dry-run");
  return shapes;
}
