// Runs the manual's examples as they are printed, against a scripted model.
import assert from "node:assert/strict";
import { join } from "node:path";
import { loadProfile } from "../../src/agent/guidance/profiles.ts";
import { writeAtomically } from "../../src/core/files.ts";
import { runProcess, shellArgv } from "../../src/core/process.ts";
import { parsePacket } from "../../src/packet/parse.ts";
import { fakeAuditor } from "../support/fake_auditor.ts";
import { needs } from "../support/needs.ts";
import { putOnPath } from "../support/on_path.ts";
import { Project } from "../support/project.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { block, type ChatBody, ScriptedServer } from "../support/scripted_server.ts";

const DOCS = new URL("../../docs/", import.meta.url);
const examples = [...Deno.readDirSync(DOCS)].filter(({ name }) => name !== "commands.md").flatMap((
  { name },
) =>
  [...Deno.readTextFileSync(new URL(name, DOCS)).matchAll(/^```(sh|yaml|markdown)\n([^]*?)^```$/gm)]
    .map(([, kind, text]) => ({ page: name, kind, text }))
);
const ofKind = (wanted: string) => examples.filter(({ kind }) => kind === wanted);
const PACKET = ofKind("markdown").find(({ page }) => page === "packets.md")!.text;

const testOf = (module: string, claim: string) =>
  `import unittest\nimport ${module}\n\n\nclass Test(unittest.TestCase):\n    def test(self):\n        assert ${claim}\n`;
const FILES = {
  "src/time.py": "def parse_duration(text):\n    raise NotImplementedError\n",
  "src/units.py": "DAY = 86400\n",
  "tests/test_time.py": testOf("src.time", 'src.time.parse_duration("2d") == 172800'),
  "shop.py": "def total(price, quantity):\n    return price + quantity\n",
  "test_shop.py": testOf("shop", "shop.total(3, 4) == 12"),
  "task.md": PACKET,
  "answer.md": "VERDICT: ACCEPT\n",
  ".env": "",
  "../home/datasets/a.csv": "",
  "../home/.cache/my-tool/a": "",
};
const SIDE = "{input: 900, output: 500, seconds: 30, passed: true}";

function answer({ messages, tools }: ChatBody) {
  const asked = messages.findLast(({ role }) => role === "user")!.content;
  if (!tools) {
    return asked.includes("shapes.py")
      ? block("shapes.py", "def area(width, height):\n    return width * height")
      : block("src/time.py", "def parse_duration(text):\n    return int(text[:-1]) * 86400");
  }
  const edit = { name: "edit_file", arguments: { path: "shop.py", old: "+", new: "*" } };
  return asked.includes("multiply") && messages.at(-1)!.role !== "tool" ? { toolCalls: [edit] } : "Done.";
}

/** What the page takes the reader to have done before a line. */
const BEFORE: [RegExp, (project: Project) => Promise<unknown>][] = [
  [/^lex packet new/, (project) => Deno.remove(project.path("task.md"))],
  [/^lex packet check/, (project) => project.write({ "task.md": PACKET })],
  [/^lex exec --goal/, (project) => project.lex("undo", "last")],
  [/^lex (audit last --with|show last --path)/, (project) => project.lex("exec", "task.md")],
  [/^lex repair .*--read/, async (project) => {
    await project.write({ "src/units.py": 'UNITS = {"d": 86400}\n' });
    await project.lex("exec", "task.md");
  }],
  [/--audit/, (project) => project.configure("auditor: claude\n")],
  [
    /--estimate/,
    (project) =>
      project.write({ "scenario.yaml": "{change_tokens: 900, packet_tokens: 90, pass_rate: 0.8}" }),
  ],
  [
    /--compare/,
    (project) =>
      project.write({ "measured.yaml": `pairs: [{task: a, planner_only: ${SIDE}, hybrid: ${SIDE}}]` }),
  ],
];
/** These need a person at a terminal, or never end. chat_screen_test.ts and agent_test.ts run them. */
const ATTENDED = /^lex (chat(?!.* -p ).*|logs -f --events)$/;
/** These ask before they act. */
const ASKS = /^lex (setup( --skip-pull)?|uninstall)$/;
/** This one would compile with every toolchain. */
const SLOW = /^lex doctor$/;

const linesOf = (text: string) =>
  text.split("\n").map((line) => line.replace(/\s+# .*/, ""))
    .filter((line) => /(^|[|(] ?)lex /.test(line) && !ATTENDED.test(line));
const options = { ignore: needsSandbox.ignore || (await needs("python3", "git")).ignore };

for (const { page, text } of ofKind("sh").filter(({ text }) => linesOf(text).length > 0)) {
  Deno.test(`the example in ${page} runs: ${linesOf(text)[0]}`, options, async () => {
    await using server = new ScriptedServer();
    const names = ["qwen3.5:9b", "qwen3.5:4b", "hf.co/HuggingFaceTB/SmolLM2-1.7B-Instruct:latest"];
    Object.assign(server, { otherwise: answer, models: names.map((name) => ({ name })) });
    await using project = await Project.create(FILES, server);
    await putOnPath(project);
    await fakeAuditor(project, "claude", FILES["answer.md"]);
    const pytest = "#!/bin/sh\nexec python3 -m unittest tests/test_time.py\n";
    await writeAtomically(join(project.folder, "bin", "pytest"), pytest, 0o755);
    const run = (line: string) =>
      runProcess(shellArgv(line), { cwd: project.root, env: { ...project.env, EDITOR: "touch" } });
    await run(
      "git init -q && git -c user.name=a -c user.email=a@example.invalid commit -qm Start --allow-empty",
    );

    for (const line of linesOf(text)) {
      await BEFORE.find(([pattern]) => pattern.test(line))?.[1](project);
      const { code, output } = await run(line.replace(ASKS, "$& --yes").replace(SLOW, "$& --no-toolchains"));
      assert.equal(code, 0, `${line}\n${output}`);
    }
  });
}

Deno.test("every packet in the manual is valid", () => {
  for (const { page, text } of ofKind("markdown")) {
    assert.ok(parsePacket(text, page).checks.test.length > 0, page);
  }
});

Deno.test("every configuration and profile in the manual loads, with no key ignored", async () => {
  assert.ok(ofKind("yaml").length > 0);
  for (const { page, text } of ofKind("yaml")) {
    await using project = await Project.create({ "../home/.agents/agents/a/agent.yaml": text });
    const isProfile = text.startsWith("description:");
    if (!isProfile) await project.configure(text);
    const job = await project.job();
    assert.deepEqual(job.config.warnings, [], page);
    if (isProfile) assert.match((await loadProfile(job, "a")).prompt, /\w/);
  }
});
