import assert from "node:assert/strict";
import { join } from "node:path";
import { takeTurn } from "../../../src/model/turn.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { repairRun } from "../../../src/tasks/exec/repair.ts";
import { takeVerdict } from "../../../src/run/audit/audit.ts";
import { cancelRun } from "../../../src/run/follow.ts";
import { listRuns, withRun } from "../../../src/run/record/store.ts";
import { eventually, needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import {
  addReply,
  CALC,
  CALC_PROJECT,
  calcPacket,
  DOUBLE_REPLY,
  packetOf,
  written,
} from "../../support/samples.ts";
import { block, type Script, SCRIPTED_MODEL, ScriptedServer } from "../../support/scripted_server.ts";

const python = await needs("python3");

async function scene(script: Script[], files = {}) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer(script));
  const project = stack.use(await Project.create({ ...CALC_PROJECT, ...files }, server));
  const job = await project.job({ sandbox: "off" });
  const exec = (text = calcPacket("add"), options = {}) => execPackets(job, written(text), options);
  return { server, project, job, exec, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test(
  "after a failure the model sees its own code and the output that matters, on the same prefix",
  python,
  async () => {
    await using s = await scene([`Sure!\n${addReply("a - b")}`, addReply("a + b")]);
    assert.equal((await s.exec()).record.status, "verified");
    const [first, second] = s.server.chats.map(({ messages }) => messages);
    assert.match(first[1].content, /assertEqual\(add\(2, 3\), 5\)/);
    assert.deepEqual(second.slice(0, 2), first);
    assert.equal(second[2].content, addReply("a - b").trim());
    assert.match(second[3].content, /-1 != 5/);
  },
);

Deno.test("a model that repeats itself starts afresh with other sampling, untested", python, async () => {
  await using s = await scene([addReply("a - b"), addReply("a - b"), addReply("a + b")]);
  const { record } = await s.exec();
  const [first, , third] = s.server.chats;
  assert.deepEqual([record.status, record.attempts[1].testSeconds, third.messages], [
    "verified",
    0,
    first.messages,
  ]);
  assert.ok(third.options.temperature > first.options.temperature);
});

Deno.test(
  "a docstring is kept out of the code, and stays in the file",
  python,
  async () => {
    await using s = await scene([addReply("a + b")]);
    const docstring = '"""The sum of two numbers, which may be negative, or fractions of any size."""';
    await s.project.write({ "calc.py": CALC.replace(":\n", `:\n    ${docstring}\n`) });
    await s.exec(undefined, { apply: true });
    assert.match(s.server.prompt(0), /should do:\nThe sum of two[^]*Leave out its documentation/);
    assert.ok(!s.server.prompt(0).includes(docstring));
    assert.ok((await s.project.read("calc.py")).includes(`\n    ${docstring}\n    return a + b\n`));
  },
);

Deno.test("two corrections that gain nothing are followed by a fresh start", python, async () => {
  await using s = await scene(["1", "2", "3", "4", "a + b"].map(addReply));
  assert.equal((await s.exec(undefined, { attempts: 5 })).record.status, "verified");
  assert.deepEqual(s.server.chats.map(({ messages }) => messages.length), [2, 4, 4, 2, 4]);
});

for (
  const [name, larger, used, warning] of [
    ["makes the last attempt, afresh", { name: "large:9b" }, "large:9b", /^$/],
    ["that is missing earns a warning", { name: "other:9b" }, SCRIPTED_MODEL, /no model "large:9b"/],
    [
      "that will not load earns a warning",
      { name: "large:9b", unloadable: "out of memory" },
      SCRIPTED_MODEL,
      /out of memory/,
    ],
    [
      "with too short a context earns a warning",
      { name: "large:9b", contextTokens: 256 },
      SCRIPTED_MODEL,
      /too big/,
    ],
    [
      "in the cloud earns a warning",
      { name: "large:9b", remote_host: "https://example.invalid" },
      SCRIPTED_MODEL,
      /cloud/,
    ],
  ] as const
) {
  Deno.test(`a last_attempt_model ${name}`, python, async () => {
    await using s = await scene(["1", "2", "a + b", "a + b"].map(addReply));
    s.server.models.push(larger);
    Object.assign(s.job.config.settings, { model: SCRIPTED_MODEL, last_attempt_model: "large:9b" });
    const { record } = await s.exec();
    assert.partialDeepStrictEqual(record, { status: "verified", model: used });
    assert.match(record.warnings.join(), warning);
    await s.exec(undefined, { attempts: 1 });
    assert.deepEqual(s.server.chats.map(({ model }) => model), [
      SCRIPTED_MODEL,
      SCRIPTED_MODEL,
      used,
      SCRIPTED_MODEL,
    ]);
    assert.equal(s.server.chats[2].messages.length, used === SCRIPTED_MODEL ? 4 : 2);
  });
}

Deno.test("the best attempt is kept, and not the last", python, async () => {
  await using s = await scene([addReply("a - b"), "I give up.", { status: 500, error: "boom" }]);
  const run = await s.exec(undefined, { apply: true });
  assert.partialDeepStrictEqual(run.record, { status: "failed", best: 1, applied: false });
  assert.match(run.record.warnings.join(), /Attempt 3 did not finish.*boom/);
  assert.match(await run.read("files/calc.py"), /a - b/);
  assert.equal(await s.project.read("calc.py"), CALC);
});

Deno.test("an error in the middle of a reply costs an attempt, and in every reply the run", async () => {
  const broken = { content: "```python\n", error: "EOF" };
  await using s = await scene([broken, addReply("a + b"), broken, broken, broken]);
  const exec = async () => (await s.exec(packetOf("files: calc.py#add"))).record;
  assert.partialDeepStrictEqual(await exec(), { status: "drafted", best: 2 });
  const { status, message } = await exec();
  assert.deepEqual([status, /reported: EOF/.test(message), s.server.chats.length], ["server_error", true, 5]);
});

Deno.test("a reply that was cut off is asked for again with more room", async () => {
  await using s = await scene([{ content: "```python\ndef add(a,", end: "length" }, addReply("a + b")]);
  assert.equal((await s.exec(packetOf("files: calc.py#add"))).record.status, "drafted");
  assert.ok(s.server.chats[1].options.num_predict > s.server.chats[0].options.num_predict);
});

Deno.test("a correction to one of two files keeps the other's change", python, async () => {
  const lib = (value: number) => block("lib.py", `FACTOR = ${value}`);
  const calc = block("calc.py", "from lib import FACTOR\n\n\ndef double(a):\n    return FACTOR * a");
  await using s = await scene([lib(3) + calc, lib(2)]);
  const { record } = await s.exec(
    calcPacket("double").replace("calc.py#double", "[calc.py#double, lib.py]"),
    { apply: true },
  );
  assert.deepEqual([record.status, await s.project.read("lib.py")], ["verified", "FACTOR = 2\n"]);
  assert.match(await s.project.read("calc.py"), /FACTOR \* a/);
});

Deno.test("the model sees neither a holdout's file nor its output", python, async () => {
  const holdout = "from calc import add\nassert add(40, 2) == 42, 'CANARY'\n";
  await using s = await scene([addReply("5"), addReply("a + b")], { "test_more.py": holdout });
  const { record } = await s.exec(calcPacket("add", "holdout: python3 test_more.py\nread: test_more.py"));
  assert.deepEqual(record.attempts.map(({ status }) => status), ["failed", "verified"]);
  assert.doesNotMatch(JSON.stringify(s.server.chats), /CANARY|40, 2|test_more/);
});

Deno.test("a test command that cannot start is invalid, before any token is spent", async () => {
  await using s = await scene([]);
  const { record } = await s.exec(packetOf("files: calc.py\ntest: no-such-runner"));
  assert.deepEqual([record.status, s.server.chats], ["invalid", []]);
  assert.match(record.message, /no-such-runner/);
});

Deno.test("tests that would pass anyway earn a warning, and --apply holds back", async () => {
  await using s = await scene([addReply("a + b")]);
  const { record } = await s.exec(packetOf("files: calc.py#add\ntest: exit 0"), { apply: true });
  assert.deepEqual([record.status, record.applied], ["unproven", false]);
  assert.match(record.warnings.join(), /already pass/);
});

Deno.test("a packet that cannot fit is refused unsent, naming its biggest part", async () => {
  await using s = await scene([]);
  s.server.models[0].contextTokens = 512;
  const { record } = await s.exec(packetOf("files: calc.py#add", "Some words. ".repeat(400)));
  assert.deepEqual([record.status, s.server.chats], ["invalid", []]);
  assert.match(record.message, /biggest parts are the goal \(\d+\)/);
});

Deno.test("the prompt's size follows the target, and not the file", async () => {
  const filler = (count: number) =>
    Array.from({ length: count }, (_, i) => `def f${i}(x):\n    return x + ${i}\n\n\n`).join("");
  await using s = await scene([addReply("1"), addReply("1")], { "calc.py": filler(100) + CALC });
  await s.exec(packetOf("files: calc.py#add"));
  await s.project.write({ "calc.py": filler(3000) + CALC });
  await s.exec(packetOf("files: calc.py#add"));
  assert.ok(s.server.prompt(1).length < 1.2 * s.server.prompt(0).length && s.server.prompt(1).length < 3000);
});

Deno.test("a target that the user edits meanwhile is not overwritten", async () => {
  const mine = CALC.replace("return 0", "return 7");
  await using s = await scene([]);
  s.server.script.push(() => s.project.write({ "calc.py": mine }).then(() => addReply("a + b")));
  const { record } = await s.exec(packetOf("files: calc.py#add"), { apply: true });
  assert.deepEqual([record.status, await s.project.read("calc.py")], ["drifted", mine]);
});

Deno.test("an audit's rejection becomes the next attempt", {
  ignore: python.ignore || Deno.build.os === "windows",
}, async () => {
  await using s = await scene([addReply("5"), addReply("a + b")]);
  const answer = (result: string) => JSON.stringify({ result });
  await Deno.writeTextFile(
    join(s.project.home, "claude"),
    `#!/bin/sh\nif grep -q 'return 5'; then printf %s '${
      answer("VERDICT: REJECT\nISSUES:\n1. [severity: blocker] A constant.")
    }'\nelse printf %s '${answer("VERDICT: ACCEPT")}'; fi\n`,
    { mode: 0o755 },
  );
  s.project.env.PATH = `${s.project.home}:${s.project.env.PATH}`;
  const { record } = await s.exec(undefined, { audit: "claude", apply: true });
  assert.deepEqual([record.attempts.map(({ status }) => status), record.applied], [
    ["rejected", "verified"],
    true,
  ], record.message);
  assert.match(s.server.prompt(1), /A constant\./);
});

Deno.test("repair gives a failed run one more attempt under its id, twice at most", python, async () => {
  await using s = await scene([addReply("a - b"), addReply("a + b"), addReply("a * b")]);
  const run = await s.exec(undefined, { attempts: 1 });
  await repairRun(s.job, run, "Use a plus.");
  assert.partialDeepStrictEqual(run.record, { status: "verified", best: 2, repairs: 1 });
  assert.match(s.server.prompt(1), /a - b[^]*Use a plus\./);
  await repairRun(s.job, run, "Shorter.", { apply: true });
  assert.partialDeepStrictEqual(run.record, { status: "failed", best: 2, applied: false });
  assert.match(await run.read("files/calc.py"), /a \+ b/);
  await assert.rejects(repairRun(s.job, run, "Again."), /has had its 2 repairs/);
});

Deno.test("a repair that meets a failing server costs nothing", python, async () => {
  await using s = await scene([DOUBLE_REPLY]);
  const run = await s.exec(calcPacket("double"));
  await assert.rejects(repairRun(s.job, run, "Add a comment."), { status: "server_error" });
  assert.partialDeepStrictEqual(JSON.parse(await run.read("run.json")), { status: "verified", repairs: 0 });
});

Deno.test("a repair that hands back what the auditor rejected stays rejected", async () => {
  await using s = await scene([addReply("5"), addReply("5")]);
  const run = await s.exec(packetOf("files: calc.py#add"));
  await takeVerdict([run], "VERDICT: REJECT\nISSUES:\n1. [severity: blocker] A constant.");
  await repairRun(s.job, run, "Really add them.", { apply: true });
  assert.deepEqual([run.record.status, run.record.applied], ["rejected", false]);
});

Deno.test("a change that passed outlasts two repairs that fail", python, async () => {
  await using s = await scene([addReply("a + b"), addReply("a - b"), addReply("a * b")]);
  const run = await s.exec();
  for (const feedback of ["Shorter.", "Shorter still."]) await repairRun(s.job, run, feedback);
  assert.match(await run.read("files/calc.py"), /a \+ b/);
});

Deno.test("a repair goes to the run's own model, and can be cancelled", python, async () => {
  await using s = await scene([addReply("a - b"), { end: "stall" }]);
  s.server.models.push({ name: "tiny:1b", size: 1 });
  const run = await execPackets(
    await s.project.job({ sandbox: "off", model: "tiny:1b" }),
    written(calcPacket("add")),
    { attempts: 1 },
  );
  const repairing = assert.rejects(withRun(s.job, run.id, (held) => repairRun(s.job, held, "Add.")), {
    status: "cancelled",
  });
  await eventually(() => s.server.chats.length === 2);
  assert.equal((await cancelRun(s.job, run.id)).record.status, "failed");
  await repairing;
  assert.equal(s.server.chats[1].model, "tiny:1b");
});

Deno.test("the record of a run says that it waits for the model, until it no longer does", async () => {
  await using s = await scene([addReply("a + b")]);
  const turn = await takeTurn(s.job, { api: "ollama", url: s.server.url });
  const running = s.exec(packetOf("files: calc.py#add"));
  await eventually(async () =>
    /^Waiting for another run/.test((await listRuns(s.job.root)).runs[0]?.record.message ?? "")
  );
  turn[Symbol.dispose]();
  assert.doesNotMatch((await running).record.message, /Waiting/);
});

Deno.test("a model whose lines could not be placed is told so", async () => {
  await using s = await scene([block("calc.py", "# Sums."), block("calc.py", `# Sums.\n${CALC}`)]);
  const { record } = await s.exec(packetOf("files: calc.py", "Add a comment at the top."));
  assert.deepEqual(record.attempts.map(({ status }) => status), ["unchanged", "drafted"]);
  assert.match(s.server.prompt(1), /no place in calc.py/);
});
