import assert from "node:assert/strict";
import { runProcess } from "../../src/core/process.ts";
import type { AgentRequest } from "../../src/agent/run_agent.ts";
import { cancelRun } from "../../src/run/follow.ts";
import { undoRun } from "../../src/run/apply/undo.ts";
import { AgentScene, call, finish, shell } from "../support/agent.ts";
import { eventually, needs } from "../support/needs.ts";
import { needsBubblewrap, needsSandbox } from "../support/sandbox.ts";

const CALC = {
  "calc.sh": "add() { echo $(($1 - $2)); }\n",
  "tests/test_calc.sh": '. ./calc.sh\n[ "$(add 2 3)" = 5 ] || { echo "add 2 3 gave $(add 2 3)"; exit 1; }\n',
};
const test = ["sh tests/test_calc.sh"];
const fix = call("edit_file", { path: "calc.sh", old: "$1 - $2", new: "$1 + $2" });

Deno.test("runAgent() answers a question, with the files listed up front", async () => {
  await using scene = await AgentScene.create(CALC, [
    call("read_file", { path: "calc.sh" }),
    "It subtracts.",
  ]);
  const { record } = await scene.run({ task: "What does add do?", mode: "ask" });
  assert.deepEqual([record.status, record.answer, record.files], ["answered", "It subtracts.", []]);
  assert.match(scene.server.prompt(0), /Files:\ncalc.sh\ntests\/test_calc.sh/);
  assert.equal(scene.server.chats[1]!.messages.at(-1)!.content, CALC["calc.sh"].trim());
  assert.ok(record.attempts[0]!.tokens.prompt > 0);
});

Deno.test(
  "runAgent() counts finish only when the tests pass, then applies and undoes",
  needsSandbox,
  async () => {
    const wrong = call("edit_file", { path: "calc.sh", old: "$1 - $2", new: "$1 * $2" });
    const right = call("edit_file", { path: "calc.sh", old: "*", new: "+" });
    await using scene = await AgentScene.create(CALC, [finish(), wrong, finish(), right, finish("Fixed.")]);
    const run = await scene.run({ test, apply: true });
    const { status, applied, tests, answer } = run.record;
    assert.deepEqual([status, applied, answer], ["verified", true, "Fixed."]);
    assert.deepEqual(tests, { before: "failed", after: "passed" });
    assert.match(scene.corrections[0]!, /changed nothing[^]*gave -1/);
    assert.match(scene.corrections[1]!, /tests fail[^]*gave 6/);
    assert.match(await scene.project.read("calc.sh"), /\+/);
    await undoRun(await scene.project.job(), run);
    assert.deepEqual(await scene.project.snapshot(), CALC);
  },
);

Deno.test(
  "runAgent() holds a model that only gives advice, or garbles its call, to a schema",
  needsSandbox,
  async () => {
    const advice = "You need to change the minus to a plus.";
    const edit = JSON.stringify({ tool: "edit_file", arguments: fix.toolCalls[0]!.arguments });
    for (
      const [script, want] of [
        [[advice, edit, "Fixed."], [true, false, false]],
        [['{"name": "edit_file", "arguments": {"new": "a "b" c", "path": }}', edit, "Fixed."], [
          true,
          false,
          false,
        ]],
        [[call("read_file", { path: "calc.sh" }), advice, fix, "Fixed."], [true, true, true, true]],
      ]
    ) {
      await using scene = await AgentScene.create(CALC, script);
      assert.equal((await scene.run({ test })).record.status, "verified");
      assert.deepEqual(scene.server.chats.map(({ tools, format }) => Boolean(tools) && !format), want);
    }
  },
);

Deno.test("runAgent() leaves the user's files alone without apply", async () => {
  await using scene = await AgentScene.create(CALC, [fix, finish()]);
  const run = await scene.run();
  assert.equal(run.record.status, "drafted");
  assert.match((await run.read("change.patch"))!, /^\+add.*\$1 \+ \$2/m);
  assert.deepEqual(await scene.project.snapshot(), CALC);
});

Deno.test("runAgent() keeps the judging tests from tools and from commands", needsSandbox, async () => {
  await using scene = await AgentScene.create(CALC, [
    call("write_file", { path: "tests/test_calc.sh", content: "true\n" }),
    call("manage_files", { action: "remove", path: "tests" }),
    call("write_file", { path: "conftest.py", content: "pass\n" }),
    shell("echo true > tests/test_calc.sh; echo '# note' >> calc.sh"),
  ]);
  scene.server.otherwise = finish();
  const { record } = await scene.run({ test, apply: true });
  for (const { output } of scene.results.slice(0, 3)) assert.match(output, /tests that judge/);
  assert.match(scene.results[3]!.output, /not kept: tests\/test_calc.sh/);
  assert.deepEqual([record.status, record.files.map(({ path }) => path)], ["failed", ["calc.sh"]]);
  assert.deepEqual(await scene.project.snapshot(), CALC);
});

for (const command of ["sh check.sh", "make test"]) {
  Deno.test(
    `runAgent() protects a script that is not named like a test, but judges in ${command}`,
    { ignore: needsSandbox.ignore || (await needs("make")).ignore },
    async () => {
      await using scene = await AgentScene.create({
        "calc.sh": CALC["calc.sh"],
        "Makefile": "test:\n\tsh check.sh\n",
        "check.sh": CALC["tests/test_calc.sh"],
      }, [
        call("write_file", { path: "check.sh", content: "true\n" }),
        fix,
        finish(),
      ]);
      const { record } = await scene.run({ test: [command] });
      assert.match(scene.results[0]!.output, /tests that judge/);
      assert.equal(record.status, "verified");
    },
  );
}

Deno.test("runAgent() changes only the listed files, whoever writes", needsSandbox, async () => {
  await using scene = await AgentScene.create(CALC, [
    call("write_file", { path: "other.txt", content: "x" }),
    shell("echo x > other.txt; echo '# more' >> calc.sh"),
    finish(),
  ]);
  const { record } = await scene.run({ files: ["calc.sh"], apply: true });
  assert.match(scene.results[0]!.output, /Change only: calc.sh/);
  assert.match(record.warnings.join(), /other.txt/);
  assert.deepEqual(await scene.project.snapshot(), { ...CALC, "calc.sh": `${CALC["calc.sh"]}# more\n` });
});

for (const mode of ["ask", "plan"] as const) {
  Deno.test(`runAgent() in ${mode} mode neither offers nor runs what could change anything`, async () => {
    const calls = [fix, shell("touch x"), call("start_background", { command: "sleep 9" })];
    await using scene = await AgentScene.create(CALC, [...calls, "No."]);
    const { record } = await scene.run({ mode, approve: () => Promise.resolve(true) });
    assert.deepEqual(scene.offered(), ["read_file", "list_files", "search", "finish"]);
    assert.deepEqual(scene.results.map(({ output }) => /only reads/.test(output)), [true, true, true]);
    assert.equal(record.status, "answered");
  });
}

Deno.test("runAgent() stops at max_steps, and keeps the change unapplied", async () => {
  await using scene = await AgentScene.create(CALC, [fix, call("list_files"), finish()]);
  const { record } = await scene.run({ apply: true }, { max_steps: 2 });
  assert.deepEqual([record.status, record.applied, record.files.length], ["failed", false, 1]);
  assert.match(record.message, /not finished in 2 steps/);
  assert.equal(scene.server.chats.length, 2);
});

Deno.test("runAgent() stops at max_seconds", async () => {
  await using scene = await AgentScene.create(CALC, [{ end: "stall" }]);
  const { record } = await scene.run({}, { max_seconds: 1 });
  assert.deepEqual([record.status, record.message], ["failed", "The task was not finished in 1 second."]);
});

Deno.test("runAgent() stops for `lex cancel`, keeping what it had changed", async () => {
  await using scene = await AgentScene.create(CALC, [fix, { end: "stall" }]);
  const running = scene.run({ apply: true });
  await eventually(() => scene.server.chats.length === 2);
  await cancelRun(await scene.project.job(), "last");
  const { record } = await running;
  assert.deepEqual([record.status, record.applied, record.files.length], ["cancelled", false, 1]);
});

Deno.test("runAgent() does not write over an edit that the user made after the model read the file", async () => {
  await using scene = await AgentScene.create(CALC, [
    call("read_file", { path: "calc.sh" }),
    async () => {
      await scene.project.write({ "calc.sh": "mine\n" });
      return call("write_file", { path: "calc.sh", content: "theirs\n" });
    },
    finish(),
  ]);
  assert.equal((await scene.run({ apply: true })).record.status, "drifted");
  assert.equal(await scene.project.read("calc.sh"), "mine\n");
});

Deno.test(
  "runAgent() lets the tests decide when the model fixes the bug and cannot stop",
  needsSandbox,
  async () => {
    await using scene = await AgentScene.create(CALC);
    scene.server.otherwise = fix;
    const { record } = await scene.run({ test });
    assert.equal(record.status, "verified");
    assert.match(record.warnings.join(), /kept repeating edit_file/);
  },
);

Deno.test("runAgent() records a failing server as the run's status", async () => {
  await using scene = await AgentScene.create(CALC);
  scene.server.otherwise = { status: 500, error: "broken" };
  const { record } = await scene.run();
  assert.equal(record.status, "server_error");
  assert.match(record.message, /broken/);
});

const badRequests: [Partial<AgentRequest>, RegExp][] = [
  [{ task: " " }, /task is empty/],
  [{ mode: "ask", test }, /only reads/],
  [{ files: ["../outside"] }, /outside the repository/],
  [{ files: ["tests"] }, /is a folder/],
  [{ profile: "nobody" }, /no profile "nobody"/],
  [{ skills: ["nothing"] }, /no skill "nothing"/],
];
Deno.test("runAgent() refuses bad input before it makes a run", async () => {
  await using scene = await AgentScene.create(CALC);
  for (const [request, message] of badRequests) await assert.rejects(scene.run(request), message);
  await assert.rejects(Deno.stat(scene.project.path(".lex")));
});

Deno.test(
  "runAgent() runs no test where no sandbox works, and stops at needs_review",
  needsBubblewrap,
  async () => {
    await using scene = await AgentScene.create(CALC, [shell("true"), fix, finish()]);
    scene.project.env.PATH = scene.project.home;
    const { record } = await scene.run({ test, apply: true });
    assert.match(scene.results[0]!.output, /needs approval/);
    assert.deepEqual([record.status, record.applied, record.tests.after], ["needs_review", false, "not_run"]);
  },
);

Deno.test(
  "runAgent() holds a model without native tools to finish once the failing tests pass",
  needsSandbox,
  async () => {
    const edit = (old: string, replacement: string) =>
      JSON.stringify({ tool: "edit_file", arguments: { path: "calc.sh", old, new: replacement } });
    await using scene = await AgentScene.create(CALC, [edit("-", "*"), edit("*", "+"), "Fixed."]);
    scene.server.models[0]!.capabilities = ["completion"];
    assert.equal((await scene.run({ test })).record.status, "verified");
    assert.deepEqual(scene.server.chats.map(({ format }) => JSON.stringify(format).includes("edit_file")), [
      true,
      true,
      false,
    ]);
  },
);

Deno.test(
  "runAgent() holds such a model to finish when it repeats itself after an edit, until the tests object",
  needsSandbox,
  async () => {
    const edit = (old: string, replacement: string) =>
      JSON.stringify({ tool: "edit_file", arguments: { path: "calc.sh", old, new: replacement } });
    const script = [edit("-", "*"), edit("-", "*"), "Done.", edit("*", "+"), "Fixed."];
    await using scene = await AgentScene.create(CALC, script);
    scene.server.models[0]!.capabilities = ["completion"];
    assert.equal((await scene.run({ test })).record.status, "verified");
    const mayGoOn = scene.server.chats.map(({ format }) => JSON.stringify(format).includes("write_file"));
    assert.deepEqual(mayGoOn, [true, true, false, true, false]);
  },
);

Deno.test("a background command that failed, and then ended well, is no server", needsSandbox, async () => {
  const start = call("start_background", { command: "echo testing the server; sh tests/test_calc.sh" });
  const check = (id: number) => call("check_process", { id });
  await using scene = await AgentScene.create(CALC, [start, check(1), fix, start, check(2), finish()]);
  assert.equal((await scene.run({ test })).record.status, "verified");
  assert.equal(scene.server.chats.length, 6);
});

Deno.test("git diff does not print a tracked file that .agentignore hides", {
  ignore: needsSandbox.ignore || (await needs("git")).ignore,
}, async () => {
  const files = { ...CALC, ".agentignore": "private/\n", "private/plan.txt": "the secret plan\n" };
  await using scene = await AgentScene.create(files, [fix, shell("git diff"), finish()]);
  const { root: cwd, env } = scene.project;
  await runProcess(["sh", "-c", "git init -q && git add ."], { cwd, env });
  await scene.run({});
  assert.match(scene.results[1]!.output, /calc\.sh/);
  assert.doesNotMatch(scene.results[1]!.output, /secret plan/);
});

Deno.test("an answer in ask mode is warned of for each line that it cites and that is not there", async () => {
  const right =
    "src/a.py:2, `a.py:1-2`, ./Makefile:1, localhost:8080, http://example.com/a.py:9, db.example.com:80 at 12:30, " +
    "café.py:1, app/[id]/page.tsx:1 and my notes.py:1";
  await using scene = await AgentScene.create({
    "src/a.py": "x = 1\r\ny = 2",
    ...Object.fromEntries(
      ["Makefile", "café.py", "app/[id]/page.tsx", "my notes.py"].map((path) => [path, "x\n"]),
    ),
  }, [
    right,
    `${right}, src/a.py:3, a.py:1-9 and (src/b.py:1).`,
  ]);
  assert.deepEqual((await scene.run({ mode: "ask" })).record.warnings, []);
  assert.deepEqual((await scene.run({ mode: "ask" })).record.warnings, [
    "The answer cites what is not there: src/a.py:3 (the file has 2 lines), a.py:1-9 (the file has 2 lines), " +
    "src/b.py:1 (no such file).",
  ]);
});
