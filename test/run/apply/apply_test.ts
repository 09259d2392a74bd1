import assert from "node:assert/strict";
import { join } from "node:path";
import { applyRun } from "../../../src/run/apply/apply.ts";
import type { RunRecord } from "../../../src/run/record/record.ts";
import { findRun, membersOf, withRun } from "../../../src/run/record/store.ts";
import { writeChanges } from "../../../src/run/apply/transaction.ts";
import { undoRun } from "../../../src/run/apply/undo.ts";
import { Project } from "../../support/project.ts";
import { storeBatch, storeRun, treeOf } from "../../support/runs.ts";

const FILES = { "a.txt": "a\r\n", "b.txt": "b\n" };
const EDITS = { "a.txt": "A\r\n", "b.txt": "B\n" };

Deno.test("apply keeps modes and records the outcome; undo restores bytes, modes and folders", async () => {
  await using project = await Project.create({ ...FILES, "old.sh": "old" });
  await Deno.chmod(project.path("a.txt"), 0o444);
  await Deno.chmod(project.path("old.sh"), 0o750);
  await Deno.mkdir(project.path("empty"));
  const [job, before] = [await project.job(), await treeOf(project)];
  const run = await storeRun(project, {
    ...EDITS,
    "old.sh": null,
    "empty/x/y.sh": { text: "y", mode: 0o4755 },
  });

  await applyRun(job, run);
  const after = await treeOf(project);
  assert.deepEqual([after["a.txt"], after["old.sh"], after["empty/x/y.sh"]], [
    "444 A\r\n",
    undefined,
    "755 y",
  ]);
  assert.equal((await Deno.stat(project.path("empty/x/y.sh"))).mode! & 0o4000, 0);
  const { record } = await findRun(project.root, run.id);
  assert.deepEqual([record.applied, record.outcome?.outcome, run.record.applied], [true, "accepted", true]);

  await withRun(job, "last", (stored) => undoRun(job, stored));
  assert.deepEqual(await treeOf(project), before);
  const undone = await findRun(project.root, run.id);
  assert.deepEqual([undone.record.applied, undone.record.outcome], [false, undefined]);
  await assert.rejects(undoRun(job, undone), { status: "invalid", message: /not applied/ });
});

const refusals: [fields: Partial<RunRecord>, status: string][] = [
  [{ status: "failed" }, "failed"],
  [{ status: "rejected" }, "rejected"],
  [{ status: "drifted" }, "drifted"],
  [{ status: "needs_review" }, "needs_review"],
  [{ status: "cancelled" }, "cancelled"],
  [{ status: "answered" }, "invalid"],
  [{ outcome: { outcome: "rejected", reason: "", at: "" } }, "rejected"],
];
for (const [fields, status] of refusals) {
  Deno.test(`apply refuses a run with ${JSON.stringify(fields)}`, async () => {
    await using project = await Project.create(FILES);
    await assert.rejects(applyRun(await project.job(), await storeRun(project, EDITS, fields)), { status });
    assert.deepEqual(await project.snapshot(), FILES);
  });
}

const drifts: [name: string, change: (project: Project) => Promise<unknown>][] = [
  ["was edited", (project) => project.write({ "b.txt": "mine\n" })],
  ["was removed", (project) => Deno.remove(project.path("b.txt"))],
  ["has appeared", (project) => project.write({ "new/c.txt": "mine\n" })],
  ["is now a folder", (project) => Deno.mkdir(project.path("new/c.txt"), { recursive: true })],
  ["has a file for its folder", (project) => project.write({ "new": "mine\n" })],
  ["is now a link", async (project) => {
    await Deno.rename(project.path("b.txt"), project.path("other.txt"));
    await Deno.symlink("other.txt", project.path("b.txt"));
  }],
];
for (const [name, change] of drifts) {
  Deno.test(`apply writes nothing when a file ${name}`, async () => {
    await using project = await Project.create(FILES);
    const run = await storeRun(project, { ...EDITS, "new/c.txt": "C\n" });
    await change(project);
    const before = await project.snapshot();
    await applyRun(await project.job(), run);
    assert.equal((await findRun(project.root, run.id)).record.status, "drifted");
    assert.deepEqual(await project.snapshot(), before);
  });
}

for (
  const path of [".git/hooks/pre-commit", "secret/key", "link/file", ".agentignore", ".lex/runs/x/run.json"]
) {
  Deno.test(`apply will not write ${path}, whatever a record says`, async () => {
    await using project = await Project.create({ ...FILES, ".agentignore": "secret/\n" });
    await Deno.symlink(project.home, project.path("link"));
    const run = await storeRun(project, { ...EDITS, [path]: "x" });
    run.record.packet.files = [];
    const before = await project.snapshot();
    await assert.rejects(applyRun(await project.job(), run), { status: "invalid" });
    assert.deepEqual([await project.snapshot(), await project.snapshot(project.home)], [before, {}]);
  });
}

Deno.test("apply refuses a correction that was not verified, and undo an altered backup", async () => {
  await using project = await Project.create(FILES);
  const [job, run] = [await project.job(), await storeRun(project, EDITS)];
  await run.write("files/b.txt", "by hand\n");
  await assert.rejects(applyRun(job, run), { message: /correction to b.txt/, fix: /lex verify/ });
  await run.write("files/b.txt", "B\n");
  await applyRun(job, run);
  await run.write(join("before", run.record.files[0]!.before!), "junk");
  await assert.rejects(undoRun(job, run), /damaged/);
  assert.deepEqual(await project.snapshot(), EDITS);
});

Deno.test("undo changes nothing when one file was edited since", async () => {
  await using project = await Project.create(FILES);
  const [job, run] = [await project.job(), await storeRun(project, EDITS)];
  await applyRun(job, run);
  await project.write({ "b.txt": "mine\n" });
  await assert.rejects(undoRun(job, run), { status: "drifted", message: /b.txt/ });
  assert.deepEqual(await project.snapshot(), { ...EDITS, "b.txt": "mine\n" });
  assert.equal((await findRun(project.root, run.id)).record.applied, true);
});

Deno.test("a batch takes the members that passed with it, both ways", async () => {
  await using project = await Project.create(FILES);
  const job = await project.job();
  const members = [
    await storeRun(project, { "a.txt": "A\r\n" }),
    await storeRun(project, { "a.txt": "?\r\n" }, { status: "unproven" }),
    await storeRun(project, { "b.txt": "B\n" }, { status: "failed" }),
  ];
  const batch = await storeBatch(project, members);
  const applied = async () => (await membersOf(batch)).map(({ record }) => record.applied);
  await applyRun(job, batch);
  assert.deepEqual(await applied(), [true, false, false]);
  await assert.rejects(withRun(job, members[0]!.id, (run) => undoRun(job, run)), {
    fix: `Run: lex undo ${batch.id}`,
  });
  await undoRun(job, batch);
  assert.deepEqual([await applied(), await project.snapshot()], [[false, false, false], FILES]);
});

Deno.test("a batch is not applied without the correction that one member has had since", async () => {
  await using project = await Project.create(FILES);
  const member = await storeRun(project, { "a.txt": "A\r\n" });
  const batch = await storeBatch(project, [member]);
  await member.write("files/a.txt", "by hand");
  await member.propose(await member.changes());
  member.record.corrected = true;
  await member.save();
  await assert.rejects(applyRun(await project.job(), batch), /has changed since batch/);
});

Deno.test("writeChanges() writes all, or throws drifted and writes none", async () => {
  await using project = await Project.create(FILES);
  const bytes = (text: string) => new TextEncoder().encode(text);
  const changes = [{ path: "c.txt", before: null, after: bytes("c") }, {
    path: "b.txt",
    before: bytes("b\n"),
    after: null,
  }];
  await assert.rejects(
    writeChanges(await project.job(), [...changes, { path: "a.txt", before: null, after: bytes("") }]),
    { status: "drifted" },
  );
  assert.deepEqual(await project.snapshot(), FILES);
  await writeChanges(await project.job(), changes);
  assert.deepEqual(await project.snapshot(), { "a.txt": "a\r\n", "c.txt": "c" });
});
