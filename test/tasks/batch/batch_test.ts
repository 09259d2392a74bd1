import assert from "node:assert/strict";
import { estimateTokens } from "../../../src/core/text.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { repairRun } from "../../../src/tasks/exec/repair.ts";
import { presentRun } from "../../../src/run/receipt/present.ts";
import { acceptRun } from "../../../src/run/accept.ts";
import { findRun, membersOf } from "../../../src/run/record/store.ts";
import { undoRun } from "../../../src/run/apply/undo.ts";
import { needs } from "../../support/needs.ts";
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
import { block, type ChatBody, ScriptedServer } from "../../support/scripted_server.ts";

const python = await needs("python3");
const grep = await needs("grep");
const EACH = packetOf("each: src/**/*.py\ntest: grep -q 'N = 1' {file}", "Set N to 1 in {file}.");
const SOURCES = {
  "src/a.py": "N = 0\n",
  "src/b $x.py": "N = 0\n",
  "src/sub/c.py": "N = 0\n",
  "other.py": "N = 0\n",
};
const fileOf = ({ messages }: ChatBody) => /to 1 in (.*)\.$/m.exec(messages[1].content)[1];

Deno.test("packets run on top of each other, and are applied and undone as one", python, async () => {
  await using server = new ScriptedServer([
    addReply("a + b"),
    block("calc.py", "def double(a):\n    return add(a, a)"),
  ]);
  await using project = await Project.create(CALC_PROJECT, server);
  const job = await project.job({ sandbox: "off" });
  const batch = await execPackets(job, written(calcPacket("add"), calcPacket("double")), { apply: true });
  const { json, exitCode } = await presentRun(batch);
  assert.deepEqual([exitCode, json.runs.map(({ status, applied }) => [status, applied])], [0, [[
    "verified",
    true,
  ], ["verified", true]]]);
  assert.match(await project.read("calc.py"), /a \+ b[^]*add\(a, a\)/);
  await undoRun(job, batch);
  assert.equal(await project.read("calc.py"), CALC);
});

Deno.test(
  "each: a failure stops no other, is listed alone, and is all that a second run does",
  grep,
  async () => {
    await using server = new ScriptedServer();
    await using project = await Project.create(SOURCES, server);
    const job = await project.job({ sandbox: "off" });
    server.otherwise = (request) =>
      block(fileOf(request), fileOf(request) === "src/b $x.py" ? "N = 2" : "N = 1");
    const first = await presentRun(await execPackets(job, written(EACH), { apply: true, attempts: 1 }));
    assert.equal(first.exitCode, 5);
    assert.match(first.text, /2 verified, 1 failed[^]*src\/b \$x\.py/);
    assert.equal(first.text.match(/: run \w+, /g)!.length, 1);
    assert.deepEqual(await project.snapshot(), {
      ...SOURCES,
      "src/a.py": "N = 1\n",
      "src/sub/c.py": "N = 1\n",
    });

    server.otherwise = (request) => block(fileOf(request), "N = 1");
    const second = await presentRun(await execPackets(job, written(EACH), { apply: true }));
    assert.deepEqual([second.exitCode, server.chats.slice(3).map(fileOf)], [0, ["src/b $x.py"]]);
    assert.equal(await project.read("src/b $x.py"), "N = 1\n");
    assert.ok(estimateTokens(second.text) < 100, second.text);
  },
);

Deno.test("a batch that was not applied is taken over without the model", grep, async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create(SOURCES, server);
  const job = await project.job({ sandbox: "off" });
  server.otherwise = (request) => block(fileOf(request), "N = 1");
  await execPackets(job, written(EACH));
  const { record } = await execPackets(job, written(EACH), { apply: true });
  assert.deepEqual([record.applied, record.files.length, server.chats.length], [true, 3, 3]);
});

Deno.test("a combined result that fails test_after is not applied", python, async () => {
  await using server = new ScriptedServer([addReply("a + b"), DOUBLE_REPLY]);
  await using project = await Project.create(CALC_PROJECT, server);
  const packets = written(
    calcPacket("add"),
    calcPacket("double", 'test_after: python3 -c "import calc; assert calc.double(1) == 3"'),
  );
  const batch = await execPackets(await project.job({ sandbox: "off" }), packets, { apply: true });
  assert.deepEqual([(await presentRun(batch)).exitCode, await project.read("calc.py")], [5, CALC]);
});

Deno.test("--jobs runs independent packets at once, and those on one file in order", async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create({ ...SOURCES, "calc.py": CALC }, server);
  const both = Promise.withResolvers();
  server.otherwise = async ({ messages }) => {
    if (server.chats.length === 2) both.resolve();
    await both.promise;
    return {
      A: addReply("a + b"),
      B: block("other.py", "N = 1"),
      C: DOUBLE_REPLY,
    }[/Task: (\w)/.exec(messages[1].content)[1]];
  };
  const packets = written(
    packetOf("files: calc.py#add", "A"),
    packetOf("files: other.py", "B"),
    packetOf("files: calc.py#double", "C"),
  );
  const { record } = await execPackets(await project.job(), packets, { apply: true, jobs: 3 });
  assert.equal(record.status, "drafted");
  assert.match(await project.read("calc.py"), /a \+ b[^]*2 \* a/);
});

Deno.test("a glob that matches nothing is refused", async () => {
  await using project = await Project.create();
  await assert.rejects(
    execPackets(await project.job(), written(EACH)),
    /each: src\/\*\*\/\*\.py matches no file/,
  );
});

Deno.test("what was applied is done again once its tests have changed", python, async () => {
  await using server = new ScriptedServer([addReply("a + b"), DOUBLE_REPLY]);
  await using project = await Project.create(CALC_PROJECT, server);
  const job = await project.job({ sandbox: "off" });
  const packets = written(calcPacket("add"), calcPacket("double"));
  await execPackets(job, packets, { apply: true });
  await project.write({
    "test_calc.py": CALC_PROJECT["test_calc.py"].replace("add(2, 3), 5", "add(2, 3), 6"),
  });
  server.script.push(addReply("a * b"));
  await execPackets(job, packets, { apply: true, attempts: 1 });
  assert.match(await project.read("calc.py"), /a \* b/);
});

Deno.test("a run that leaned on an earlier one of its batch is not applied alone", python, async () => {
  await using server = new ScriptedServer([block("a.py", "N = 1"), block("b.py", "import a\n\nN = a.N")]);
  await using project = await Project.create({ "a.py": "N = 0\n", "b.py": "N = 0\n" }, server);
  const job = await project.job({ sandbox: "off" });
  const packets = ["a", "b"].map((name) =>
    packetOf(`files: ${name}.py\ntest: python3 -c "import ${name}; assert ${name}.N == 1"`, "Make N 1.")
  );
  const [first, second] = await membersOf(await execPackets(job, written(...packets)));
  assert.equal(second.record.status, "verified");
  await acceptRun(job, second);
  assert.deepEqual([second.record.status, await project.read("b.py")], ["failed", "N = 0\n"]);
  await acceptRun(job, first);
  assert.equal(await project.read("a.py"), "N = 1\n");
});

Deno.test(
  "running a batch again redoes what was never tested, and names a member that was repaired",
  grep,
  async () => {
    await using server = new ScriptedServer();
    const answering = (value) => (request) => block(fileOf(request), `N = ${value(fileOf(request))}`);
    server.otherwise = answering(() => 2);
    await using project = await Project.create({ "src/a.py": "N = 0\n", "src/b.py": "N = 0\n" }, server);
    const job = await project.job({ sandbox: "off" });
    await execPackets(job, written(EACH), { verify: false });
    server.otherwise = answering((path) => path === "src/a.py" ? 1 : 2);
    const batch = await execPackets(job, written(EACH), { attempts: 1 });
    const [first, second] = await membersOf(batch);
    assert.deepEqual([first.record.status, second.record.status], ["verified", "failed"]);

    server.otherwise = answering(() => 1);
    await repairRun(job, second, "It must be 1.");
    assert.equal((await findRun(job.root, "last")).id, batch.id);
    assert.ok((await presentRun(batch)).text.includes(`one by one: lex apply ${second.id}`));
  },
);

Deno.test("a packet whose pasted test has changed is not taken for done", grep, async () => {
  await using server = new ScriptedServer([block("a.py", "N = 1"), block("a.py", "N = 2")]);
  await using project = await Project.create({ "a.py": "N = 0\n" }, server);
  const job = await project.job({ sandbox: "off" });
  for (const text of ["N = 1\n", "N = 2\n"]) {
    const [given] = written(packetOf("each: a.py\ntest: grep -qf want.txt a.py", "Set N."));
    const packet = { ...given.packet, pastedTests: [{ path: "want.txt", text }] };
    const batch = await execPackets(job, [{ ...given, packet }]);
    assert.equal(batch.record.status, "verified", batch.record.message);
  }
  assert.equal(server.chats.length, 2);
});
