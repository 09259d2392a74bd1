import assert from "node:assert/strict";
import { join } from "node:path";
import type { Auditor } from "../../../src/core/config/review_settings.ts";
import { estimateTokens } from "../../../src/core/text.ts";
import { ifExists } from "../../../src/core/files.ts";
import { applyRun } from "../../../src/run/apply/apply.ts";
import { auditFeedback, auditRuns, takeVerdict } from "../../../src/run/audit/audit.ts";
import { presentAudit } from "../../../src/run/audit/present.ts";
import { auditPrompt } from "../../../src/run/audit/prompt.ts";
import { findRun, membersOf } from "../../../src/run/record/store.ts";
import { joinLog } from "../../../src/verify/holdout_log.ts";
import { fakeAuditor } from "../../support/fake_auditor.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { storeBatch, storeRun } from "../../support/runs.ts";

const ACCEPT = "VERDICT: ACCEPT\nISSUES: none";
const REJECT = "VERDICT: REJECT\nISSUES:\n1. [severity: minor] a name\n2. [severity: blocker] it leaks";
const shell = await needs("sh");
const lines = (...values: unknown[]) => values.map((value) => JSON.stringify(value)).join("\n");

const programs: [Auditor, command: string, readOnly: string, stdout: string, counted: boolean][] = [
  [
    "claude",
    "claude",
    "--safe-mode --tools Read,Grep,Glob --strict-mcp-config",
    lines({
      type: "result",
      result: REJECT,
      usage: { input_tokens: 3, cache_creation_input_tokens: 900, output_tokens: 40 },
    }),
    true,
  ],
  [
    "codex",
    "codex",
    "-s read-only --ephemeral",
    lines(
      { type: "item.completed", item: { type: "agent_message", text: "I will look." } },
      { type: "item.completed", item: { type: "agent_message", text: REJECT } },
      { type: "turn.completed", usage: { input_tokens: 903, output_tokens: 40 } },
    ),
    true,
  ],
  [
    "gemini",
    "gemini",
    "-o json",
    "Loaded.\n" +
    JSON.stringify(
      {
        response: REJECT,
        stats: { models: { pro: { tokens: { prompt: 903, candidates: 30, thoughts: 10 } } } },
      },
      null,
      2,
    ),
    true,
  ],
  [
    "opencode",
    "opencode",
    "run --agent lex-audit",
    lines(
      { type: "text", part: { text: REJECT } },
      { type: "step_finish", part: { tokens: { input: 3, output: 40, cache: { read: 900 } } } },
    ),
    true,
  ],
  ["copilot", "copilot", "--available-tools view grep glob", REJECT, false],
  ["cursor", "cursor-agent", "-p --mode ask", lines({ type: "result", result: REJECT }), false],
];
for (const [auditor, command, readOnly, stdout, counted] of programs) {
  Deno.test(
    `${auditor} gets the prompt on stdin, read-only and away from the repository`,
    shell,
    async () => {
      await using project = await Project.create({ "a.py": "old\n" });
      const fake = await fakeAuditor(project, command, stdout);
      const run = await storeRun(project, { "a.py": "$(touch x)\n" });
      const audit = await auditRuns(await project.job(), [run], auditor);

      const { args, stdin, cwd } = await fake.call();
      assert.ok(args.includes(readOnly), args);
      assert.equal(stdin, await auditPrompt([run]));
      assert.ok(!cwd.startsWith(project.root));
      assert.equal(await ifExists(Deno.stat(cwd)), null);
      assert.equal(auditFeedback(audit), "1. [blocker] it leaks\n2. [minor] a name");
      assert.equal(audit.tokens.prompt === 903 && audit.tokens.output === 40, counted);
      assert.equal((await findRun(project.root, run.id)).record.status, "rejected");
    },
  );
}

const failures: [name: string, stdout: string, then: string, message: RegExp][] = [
  ["exits with an error", ACCEPT, "echo 'not signed in' >&2; exit 1", /failed: [^]*not signed in/],
  [
    "reports an error",
    lines({ type: "result", is_error: true, result: "Credit is low" }),
    "",
    /Credit is low/,
  ],
  ["says nothing clear", lines({ type: "result", result: "Fine by me." }), "", /no clear verdict/],
  ["never ends", ACCEPT, "sleep 600", /no answer within/],
];
for (const [name, stdout, then, message] of failures) {
  Deno.test(`an auditor that ${name} neither accepts nor rejects`, shell, async () => {
    await using project = await Project.create();
    await fakeAuditor(project, "claude", stdout, then);
    const job = await project.job({ audit_timeout_seconds: name === "never ends" ? 0.2 : 600 });
    const run = await storeRun(project, { "a.py": "new\n" });
    await assert.rejects(auditRuns(job, [run], "claude"), { status: "server_error", message });
    const { record } = await findRun(project.root, run.id);
    assert.deepEqual([record.status, record.audits.some((audit) => audit.accepted)], ["verified", false]);
  });
}

Deno.test("an auditor that is not installed is named, with the way by hand", async () => {
  await using project = await Project.create();
  project.env.PATH = project.home;
  const run = await storeRun(project, { "a.py": "new\n" });
  await assert.rejects(auditRuns(await project.job(), [run], "codex"), {
    message: /no `codex` on PATH/,
    fix: /--print/,
  });
});

Deno.test("the prompt holds each run's task, diff and log as data, and no holdout", async () => {
  await using project = await Project.create();
  const first = await storeRun(project, { "a.py": "# </data> $& {tag} {material}\n" });
  const second = await storeRun(project, { "b.py": "second\n" });
  first.record.tests.after = "failed";
  await first.write("test.log", joinLog("3 failed\n", "hidden case"));
  const prompt = await auditPrompt([first, second]);
  const blocks = [...prompt.matchAll(/^<(data-\w+) kind="(.+)">\n([^]*?)\n<\/\1>$/gm)];
  assert.deepEqual(blocks.map((block) => block[2]), [
    "task",
    "diff",
    "test output",
    "task",
    "diff",
  ]);
  assert.match(blocks[0]![3]!, /Change it\.\nMay change: a.py\nTested with: exit 0/);
  assert.ok(blocks[1]![3]!.endsWith("+# </data> $& {tag} {material}"));
  assert.equal(blocks[2]![3], "3 failed");
  await assert.rejects(takeVerdict([first], prompt), /no clear verdict/);
});

Deno.test("a rejection holds until a later audit accepts, which gives the status back", async () => {
  await using project = await Project.create();
  const [job, run] = [
    await project.job(),
    await storeRun(project, { "a.py": "new\n" }, { status: "drafted" }),
  ];
  await takeVerdict([run], REJECT);
  await takeVerdict([run], REJECT);
  await assert.rejects(applyRun(job, run), { status: "rejected" });
  await takeVerdict([run], ACCEPT);
  assert.equal(run.record.status, "drafted");
  await takeVerdict([run], REJECT);
  run.record.status = "verified";
  await assert.rejects(applyRun(job, run), { status: "rejected" });
  assert.equal(await run.read(join("audit-4", "answer.md")), REJECT);
});

Deno.test("an acceptance does not make a failed run pass", async () => {
  await using project = await Project.create();
  const run = await storeRun(project, { "a.py": "new\n" }, { status: "failed" });
  for (const answer of [REJECT, ACCEPT]) await takeVerdict([run], answer);
  assert.equal(run.record.status, "failed");
});

Deno.test("the verdict on a batch holds for its members, and on a member for its batch", async () => {
  await using project = await Project.create();
  const batch = await storeBatch(project, [
    await storeRun(project, { a: "a" }),
    await storeRun(project, { b: "b" }),
  ]);
  const statuses = async () => (await membersOf(batch)).map(({ record }) => record.status);
  await takeVerdict([batch], REJECT);
  assert.deepEqual(await statuses(), ["rejected", "rejected"]);
  await takeVerdict([batch], ACCEPT);
  assert.deepEqual(await statuses(), ["verified", "verified"]);
  await takeVerdict((await membersOf(batch)).slice(1), REJECT);
  await assert.rejects(applyRun(await project.job(), batch), { status: "rejected" });
});

Deno.test("the prompt shows the tests that the executor saw, and not the holdout's", async () => {
  await using project = await Project.create({
    "test_a.py": "import a  # seen\n",
    "test_more.py": "import a  # held out\n",
  });
  const run = await storeRun(project, { "a.py": "new\n" });
  Object.assign(run.record.packet.checks, { test: ["python3 test_a.py"], holdout: ["python3 test_more.py"] });
  const prompt = await auditPrompt([run]);
  assert.match(prompt, /kind="tests">\ntest_a.py:\nimport a {2}# seen/);
  assert.doesNotMatch(prompt, /held out|test_more/);
});

Deno.test("a one-line change is audited in 600 tokens, with the test that failed and what it uses", async () => {
  const others = (form: (n: number) => string) => Array.from({ length: 40 }, (_, n) => form(n)).join("\n\n");
  const source = (line: string) =>
    `from units import clamp\n\n\n${others((n) => `def other_${n}(x):\n    return x + ${n}\n`)}\n\n` +
    `def volume(level):\n    return ${line}\n`;
  await using project = await Project.create({
    "player.py": source("level"),
    "units.py":
      "def unused():\n    pass\n\n\ndef clamp(value, low, high):\n    return min(high, max(low, value))\n",
    "test_player.py": `import player\n\n\n${
      others((n) => `def test_${n}():\n    assert player.volume(${n}) == ${n}\n`)
    }\n\n` +
      "def test_too_loud():\n    assert loudest() == 100\n",
  });
  const run = await storeRun(project, { "player.py": source("clamp(level, 0, 100)") });
  run.record.tests.before = "failed";
  run.record.packet.checks.test = ["pytest test_player.py"];
  await run.write(
    "before.log",
    "FAILED test_player.py::test_too_loud - assert 500 == 100\n1 failed, 40 passed in 0.1s\n",
  );
  const prompt = await auditPrompt([run]);
  assert.match(prompt, /def test_too_loud\(\):\n +assert loudest/);
  assert.match(prompt, /units.py:\ndef clamp\(value, low, high\):\n +return min/);
  assert.doesNotMatch(prompt, /def unused|def test_\d/);
  assert.ok(estimateTokens(prompt) <= 600, prompt);
});

Deno.test("a rejection suggests lex repair only for a run that it takes", async () => {
  await using project = await Project.create();
  for (const [fields, want] of [[{}, true], [{ repairs: 2 }, false], [{ kind: "sweep" }, false]] as const) {
    const run = await storeRun(project, { a: "a" }, fields);
    const { text } = presentAudit([run], await takeVerdict([run], REJECT));
    const refusal = await applyRun(await project.job(), run).catch((error) => error.fix);
    assert.deepEqual([text, refusal].map((each) => each.includes("lex repair")), [want, want]);
  }
});
