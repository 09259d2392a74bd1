import assert from "node:assert/strict";
import { join } from "node:path";
import type { Checks } from "../../../src/packet/packet.ts";
import { applyRun } from "../../../src/run/apply/apply.ts";
import { changeDigest, type RunRecord } from "../../../src/run/record/record.ts";
import { Run } from "../../../src/run/record/run.ts";
import { membersOf } from "../../../src/run/record/store.ts";
import { refreshRun } from "../../../src/run/recheck/refresh.ts";
import { verifyRun } from "../../../src/run/recheck/reverify.ts";
import { needs } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import {
  CALC,
  changesTo,
  jobFor,
  packetOf,
  RIGHT,
  UNITTEST,
  unittestFile,
  WRONG,
} from "../../verify/support.ts";

const python = await needs("python3");
const HALF = "\n\ndef half(n):\n    return n\n";
const HALVED = "\n\ndef half(n):\n    return n / 2\n";
const FILES = {
  ...CALC,
  "calc.py": WRONG + HALF,
  "test_half.py": unittestFile("from calc import half", "self.assertEqual(half(4), 2)"),
};

/** A run that proposes `text` for calc.py, with its first verdict. */
async function runOf(
  project: Project,
  target: string,
  text: string,
  checks: Partial<Checks> = { test: [UNITTEST] },
  fields: Partial<RunRecord> = {},
) {
  const run = await Run.create(project.root, {
    kind: "packet",
    packet: packetOf(target ? [target] : [], checks),
  });
  Object.assign(run.record, { status: "drafted" }, fields);
  await run.propose(await changesTo(project, { "calc.py": text }));
  await verifyRun(await jobFor(project), run);
  return run;
}

const correct = (run: Run, text: string, path = "calc.py") =>
  Deno.writeTextFile(join(run.proposedFolder, path), text);

async function apply(project: Project, run: Run) {
  const job = await jobFor(project);
  await refreshRun(job, run);
  await applyRun(job, run);
}

const testsRun = (project: Project) =>
  project.events.splice(0).filter((event) => event.type === "testing").length;

Deno.test("verifyRun() takes a hand correction, which cannot be applied before it", python, async () => {
  await using project = await Project.create(FILES);
  const run = await runOf(project, "calc.py", WRONG);
  assert.deepEqual([run.record.status, run.record.tests], ["failed", { before: "failed", after: "failed" }]);
  await correct(run, RIGHT);
  await verifyRun(await jobFor(project), run);
  assert.deepEqual([run.record.status, run.record.corrected], ["verified", true]);
  assert.match((await run.read("change.patch"))!, /^\+ {4}return a \+ b$/m);
  await correct(run, `${RIGHT}# later\n`);
  await assert.rejects(apply(project, run), /has not been verified/);
  await verifyRun(await jobFor(project), run);
  await apply(project, run);
  assert.equal(await project.read("calc.py"), `${RIGHT}# later\n`);
});

Deno.test("verifyRun() refuses a file that the run may not change, and keeps it", python, async () => {
  await using project = await Project.create(FILES);
  const run = await runOf(project, "calc.py", WRONG);
  await correct(run, "mine", "test_calc.py");
  await assert.rejects(verifyRun(await jobFor(project), run), /may not change it/);
  assert.equal(await run.read("files/test_calc.py"), "mine");
});

Deno.test("refreshRun() lets two runs on two functions of one file both apply", python, async () => {
  await using project = await Project.create(FILES);
  const first = await runOf(project, "calc.py#add", RIGHT + HALF);
  const second = await runOf(project, "calc.py#half", WRONG + HALVED, {
    test: ["python3 -m unittest test_half.py"],
  });
  testsRun(project);
  await apply(project, first);
  assert.equal(testsRun(project), 0);
  await apply(project, second);
  assert.ok(testsRun(project) > 0);
  assert.equal(await project.read("calc.py"), RIGHT + HALVED);
});

Deno.test(
  "refreshRun() tests again after a function that the change calls is renamed, even in an ignored file",
  python,
  async () => {
    await using project = await Project.create({
      ...CALC,
      ".gitignore": "util.py\n",
      "util.py": "def plus(a, b):\n    return a + b\n",
    });
    const run = await runOf(
      project,
      "calc.py",
      "from util import plus\n\ndef add(a, b):\n    return plus(a, b)\n",
    );
    assert.equal(run.record.status, "verified");
    await project.write({ "util.py": "def total(a, b):\n    return a + b\n" });
    await refreshRun(await jobFor(project), run);
    assert.equal(run.record.status, "failed");
    assert.match(run.record.message, /^The repository changed since the verdict[^]*plus/);
  },
);

const drifts: [name: string, target: string, files: Record<string, string>, status: string][] = [
  [
    "a test that still passes",
    "calc.py",
    { "test_calc.py": `${CALC["test_calc.py"]}# edited\n` },
    "verified",
  ],
  [
    "a test that no longer passes",
    "calc.py",
    { "test_calc.py": CALC["test_calc.py"].replace("3)", "4)") },
    "failed",
  ],
  [
    "another function, which breaks the file",
    "calc.py#add",
    { "calc.py": `${WRONG}${HALF}\n\nhalf()\n` },
    "failed",
  ],
  ["the symbol itself", "calc.py#add", { "calc.py": WRONG.replace("-", "*") + HALF }, "drifted"],
  ["a whole-file target", "calc.py", { "calc.py": WRONG + HALVED }, "drifted"],
  ["a line-range target", "calc.py:1-2", { "calc.py": WRONG + HALVED }, "drifted"],
];
for (const [name, target, files, status] of drifts) {
  Deno.test(`refreshRun() gives ${status} after an edit to ${name}`, python, async () => {
    await using project = await Project.create(FILES);
    const run = await runOf(project, target, RIGHT + HALF);
    await project.write(files);
    const edited = await project.snapshot();
    testsRun(project);
    await refreshRun(await jobFor(project), run);
    assert.equal(run.record.status, status, run.record.message);
    assert.equal(testsRun(project) > 0, status !== "drifted");
    assert.deepEqual(await project.snapshot(), edited);
    if (status !== "drifted") return;
    await project.write(FILES);
    await apply(project, run);
    assert.equal(await project.read("calc.py"), RIGHT + HALF);
  });
}

Deno.test("refreshRun() splices a draft again without running anything", async () => {
  await using project = await Project.create(FILES);
  const run = await runOf(project, "calc.py#add", RIGHT + HALF, {});
  await project.write({ "calc.py": (WRONG + HALVED).replaceAll("\n", "\r\n") });
  await apply(project, run);
  assert.deepEqual([run.record.status, testsRun(project)], ["drafted", 0]);
  assert.equal(await project.read("calc.py"), (RIGHT + HALVED).replaceAll("\n", "\r\n"));
});

Deno.test("refreshRun() splices a hand correction inside the symbol, and never drops one outside it", async () => {
  const inside = RIGHT.replace("a + b", "b + a") + HALF;
  for (const [text, status] of [[inside, "drafted"], [RIGHT + HALVED, "drifted"]] as const) {
    await using project = await Project.create(FILES);
    const job = await jobFor(project);
    const run = await runOf(project, "calc.py#add", RIGHT + HALF, {});
    await correct(run, text);
    await verifyRun(job, run);
    await project.write({ "calc.py": `${WRONG}${HALF}\n\nLIMIT = 1\n` });
    await refreshRun(job, run);
    assert.equal(run.record.status, status);
    assert.ok((await run.read("files/calc.py"))!.startsWith(text));
  }
});

Deno.test("verifyRun() on a batch settles the members that waited for review", python, async () => {
  await using project = await Project.create(FILES);
  const packet = packetOf(["calc.py"], { test: [UNITTEST] });
  const batch = await Run.create(project.root, { kind: "batch", packet });
  const member = await Run.create(project.root, { kind: "packet", packet, batch: batch.id });
  batch.record.members = [member.id];
  for (const run of [batch, member]) {
    run.record.status = "needs_review";
    await run.propose(await changesTo(project, { "calc.py": RIGHT }));
    await run.save();
  }
  await verifyRun(await jobFor(project), batch);
  const statuses = [batch, ...await membersOf(batch)].map(({ record }) => record.status);
  assert.deepEqual(statuses, ["verified", "verified"]);
});

Deno.test("only a correction lifts an audit's rejection", python, async () => {
  await using project = await Project.create(FILES);
  const job = await jobFor(project);
  const run = await runOf(project, "calc.py#add", RIGHT + HALF);
  const judged = { change: changeDigest(run.record), status: run.record.status };
  const tokens = { prompt: 0, output: 0 };
  run.record.audits.push({
    auditor: "verdict",
    accepted: false,
    issues: [],
    missingTests: [],
    tokens,
    judged,
  });
  run.record.status = "rejected";
  const statusAfter = async (step: Promise<unknown>, again: typeof refreshRun = verifyRun) => {
    await step;
    await again(job, run);
    return run.record.status;
  };
  assert.equal(await statusAfter(run.save()), "rejected");
  assert.equal(await statusAfter(project.write({ "calc.py": "" })), "drifted");
  assert.equal(await statusAfter(project.write({ "calc.py": WRONG + HALVED }), refreshRun), "rejected");
  assert.equal(await statusAfter(correct(run, `${WRONG}#${HALVED}`)), "failed");
  assert.equal(await statusAfter(correct(run, RIGHT + HALVED)), "rejected");
  assert.equal(await statusAfter(correct(run, RIGHT.replace("a + b", "b + a") + HALVED)), "verified");
});

Deno.test(
  "verifyRun() judges an agent's run, which lists no files, and again once it is applied",
  python,
  async () => {
    await using project = await Project.create(FILES);
    const job = await jobFor(project);
    const run = await runOf(project, "", RIGHT, undefined, { kind: "agent" });
    await apply(project, run);
    await verifyRun(job, run);
    assert.deepEqual([run.record.status, run.record.applied], ["verified", true]);
    await project.write({ "calc.py": WRONG });
    await assert.rejects(verifyRun(job, run), { status: "drifted" });
  },
);

Deno.test("verifyRun() leaves the run as it was when the command cannot start", python, async () => {
  await using project = await Project.create(FILES);
  const run = await runOf(project, "calc.py", RIGHT);
  run.record.packet.checks.test = ["no-such-runner"];
  await assert.rejects(verifyRun(await jobFor(project), run), /cannot start/);
  assert.equal(run.record.status, "verified");
});
