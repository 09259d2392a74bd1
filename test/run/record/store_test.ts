import assert from "node:assert/strict";
import { join } from "node:path";
import { cancellable, cancelRun, waitForRun } from "../../../src/run/follow.ts";
import type { RunRecord } from "../../../src/run/record/record.ts";
import { findRun, listRuns, withRun } from "../../../src/run/record/store.ts";
import { eventually } from "../../support/needs.ts";
import { Project } from "../../support/project.ts";
import { storeBatch, storeRun } from "../../support/runs.ts";

const onDay = (day: number) => ({ startedAt: `2026-01-0${day}T00:00:00.000Z` });

Deno.test("findRun() takes an id, a unique prefix in any case, or `last`", async () => {
  await using project = await Project.create();
  await assert.rejects(findRun(project.root, "last"), /no runs/);
  const { record } = await storeRun(project, {}, onDay(1));
  for (const [id, day] of [["00aa", 3], ["00ab", 2]] as const) {
    await project.write({ [`.lex/runs/${id}/run.json`]: JSON.stringify({ ...record, id, ...onDay(day) }) });
  }
  for (
    const [ref, id] of [["00ab", "00ab"], ["00AB", "00ab"], ["last", "00aa"], [
      record.id.slice(0, 2),
      record.id,
    ]]
  ) {
    assert.equal((await findRun(project.root, ref!)).id, id);
  }
  await assert.rejects(findRun(project.root, "00a"), /could be run 00aa, 00ab/);
  for (const ref of ["", "..", "../runs/00aa", "111"]) {
    await assert.rejects(findRun(project.root, ref), /no run/);
  }
});

Deno.test("`last` is the batch, though its members began later", async () => {
  await using project = await Project.create();
  const batch = await storeBatch(project, [
    await storeRun(project, {}, { startedAt: "2999-01-01T00:00:00.000Z" }),
  ]);
  assert.equal((await findRun(project.root, "last")).id, batch.id);
});

const file = { path: "a", added: 0, removed: 0, before: null, after: null };
const damages: [name: string, text: (record: RunRecord) => string, message: RegExp][] = [
  ["is cut short", (record) => JSON.stringify(record).slice(0, 50), /not JSON/],
  ["is null", () => "null", /damaged/],
  ["has a wrong type", (record) => JSON.stringify({ ...record, attempts: 3 }), /attempts/],
  ["has another's id", (record) => JSON.stringify({ ...record, id: "other" }), /belongs to run other/],
  [
    "has a path that climbs",
    (record) => JSON.stringify({ ...record, files: [{ ...file, path: "../../x" }] }),
    /path/,
  ],
  [
    "has a path for a hash",
    (record) => JSON.stringify({ ...record, files: [{ ...file, before: "../x" }] }),
    /before/,
  ],
  ["has a path for a member", (record) => JSON.stringify({ ...record, members: ["../x"] }), /members/],
  ["is of a newer version", () => '{"version": 2}', /newer lex/],
];
for (const [name, text, message] of damages) {
  Deno.test(`a record that ${name} is reported, and hides no other`, async () => {
    await using project = await Project.create();
    const [good, bad] = [await storeRun(project, {}), await storeRun(project, {})];
    await bad.write("run.json", text(bad.record));
    const { runs, unreadable } = await listRuns(project.root);
    assert.deepEqual([runs.map(({ id }) => id), unreadable.map(({ id }) => id)], [[good.id], [bad.id]]);
    await assert.rejects(findRun(project.root, bad.id), message);
  });
}

Deno.test("`last` does not pass over a damaged run to an older one", async () => {
  await using project = await Project.create();
  const older = await storeRun(project, {});
  const made = (await Deno.stat(older.folder)).mtime!.getTime();
  await eventually(() => Date.now() > made + 50);
  await (await storeRun(project, {})).write("run.json", "");
  await assert.rejects(findRun(project.root, "last"), /damaged/);
});

Deno.test("a run with a link in its folder is not opened", async () => {
  await using project = await Project.create();
  const run = await storeRun(project, {});
  await Deno.symlink(project.home, join(run.proposedFolder, "home"));
  await assert.rejects(findRun(project.root, run.id), /not a plain file/);
});

Deno.test("a key that a later lex added survives a save", async () => {
  await using project = await Project.create();
  const run = await storeRun(project, {}, { later: 1 } as Partial<RunRecord>);
  await withRun(await project.job(), run.id, (stored) => stored.save());
  assert.equal(JSON.parse((await run.read("run.json"))!).later, 1);
});

Deno.test("a running record is running only while someone holds it", async () => {
  await using project = await Project.create();
  const [job, run] = [await project.job(), await storeRun(project, {}, { status: "running" })];
  {
    using _held = await run.hold();
    assert.equal((await listRuns(project.root)).runs[0]!.record.status, "running");
    assert.equal((await waitForRun(job, "last", 0)).record.status, "running");
  }
  assert.equal((await listRuns(project.root)).runs[0]!.record.status, "cancelled");
  assert.equal((await waitForRun(job, "last")).record.status, "cancelled");
  assert.equal(await withRun(job, "last", ({ record }) => Promise.resolve(record.status)), "cancelled");
});

Deno.test("withRun() says that it waits for the holder, and then sees what that one saved", async () => {
  await using project = await Project.create();
  const [job, run] = [await project.job(), await storeRun(project, {}, { status: "running" })];
  const held = await run.hold();
  const seen = withRun(job, run.id, ({ record }) => Promise.resolve(record.status));
  await eventually(() => project.events.some(({ type }) => type === "waiting"));
  run.record.status = "failed";
  await run.save();
  held[Symbol.dispose]();
  assert.equal(await seen, "failed");
});

Deno.test("cancelRun() stops one run of a process that hosts two, and no later work on it", async () => {
  await using project = await Project.create();
  const job = await project.job();
  const [run, other] = [await storeRun(project, {}, { status: "running" }), await storeRun(project, {})];
  using spared = cancellable(job, other);
  const held = await run.hold();
  const cancelling = cancelRun(job, run.id);
  {
    using cancel = cancellable(job, run);
    await eventually(() => cancel.signal.aborted);
  }
  held[Symbol.dispose]();
  assert.equal((await cancelling).record.status, "cancelled");
  assert.deepEqual([spared.signal.aborted, await run.read("cancel")], [false, null]);
  assert.equal((await cancelRun(job, other.id)).record.status, "verified");
});
