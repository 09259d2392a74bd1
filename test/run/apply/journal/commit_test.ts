import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ifExists } from "../../../../src/core/files.ts";
import { runProcess } from "../../../../src/core/process.ts";
import { selfArgv } from "../../../../src/core/runtime.ts";
import { planApply } from "../../../../src/run/apply/apply.ts";
import { commit } from "../../../../src/run/apply/journal/commit.ts";
import { REAL_DISK } from "../../../../src/run/apply/journal/disk.ts";
import { journalPath } from "../../../../src/run/apply/journal/journal.ts";
import { recover } from "../../../../src/run/apply/journal/recover.ts";
import { findRun } from "../../../../src/run/record/store.ts";
import { planUndo } from "../../../../src/run/apply/undo.ts";
import { hashOf } from "../../../../src/workspace/change.ts";
import { PathGuard } from "../../../../src/workspace/guard.ts";
import { Project } from "../../../support/project.ts";
import { storeRun, treeOf } from "../../../support/runs.ts";
import { type Fault, faultyDisk } from "./faulty_disk.ts";

/** A run that edits, removes, creates in new folders and changes a mode, ready to be applied or undone. */
async function scene(direction: "apply" | "undo") {
  const project = await Project.create({ "a.txt": "a\n", "lib/gone.txt": "gone\n", "run.sh": "run\n" });
  await Deno.chmod(project.path("a.txt"), 0o640);
  await Deno.chmod(project.path("lib/gone.txt"), 0o600);
  const guard = await PathGuard.open(project.root);
  const { id } = await storeRun(project, {
    "a.txt": "A\n",
    "lib/gone.txt": null,
    "new/deep/b.txt": "B\n",
    "run.sh": { text: "run\n", mode: 0o755 },
  });
  const state = async () => ({
    tree: await treeOf(project),
    applied: (await findRun(project.root, id)).record.applied,
  });
  const plan = async (which: string) =>
    (await (which === "apply" ? planApply : planUndo)(await findRun(project.root, id))).transaction;
  const unapplied = await state();
  await commit(guard, await plan("apply"), REAL_DISK);
  const applied = await state();
  if (direction === "apply") await commit(guard, await plan("undo"), REAL_DISK);
  const [old, fresh] = direction === "apply" ? [unapplied, applied] : [applied, unapplied];
  assert.deepEqual(await state(), old);
  const back = async () => commit(guard, await plan(direction === "apply" ? "undo" : "apply"), REAL_DISK);
  return {
    project,
    guard,
    id,
    state,
    old,
    fresh,
    back,
    transaction: await plan(direction),
    [Symbol.asyncDispose]: () => project[Symbol.asyncDispose](),
  };
}

const FAULTS: Fault[] = ["killed", "full disk", "one error"];

for (const direction of ["apply", "undo"] as const) {
  for (const fault of FAULTS) {
    Deno.test(`${direction} leaves all old or all new, and its record agrees: ${fault} at each step`, async () => {
      await using given = await scene(direction);
      const { project, guard, state, old, fresh } = given;
      const endings = new Set<boolean>();
      for (let step = 0;; step++) {
        const { disk, struck } = faultyDisk(step, fault);
        const succeeded = await commit(guard, given.transaction, disk).then(() => true, () => false);
        if (!succeeded && fault !== "killed") assert.deepEqual(await state(), old, `at once, step ${step}`);
        await recover(guard, REAL_DISK);
        assert.deepEqual(await state(), succeeded ? fresh : old, `step ${step}`);
        assert.equal(await ifExists(Deno.lstat(journalPath(project.root))), null);
        endings.add(succeeded);
        if (!struck()) break;
        if (succeeded) {
          await given.back();
          assert.deepEqual(await state(), old);
        }
      }
      assert.equal(endings.size, 2);
    });
  }
}

/** Kills an apply at the first step after which `reached` holds. */
async function crashWhen(
  given: Awaited<ReturnType<typeof scene>>,
  reached: (tree: Record<string, string>) => boolean,
) {
  for (let step = 0; step < 100; step++) {
    await commit(given.guard, given.transaction, faultyDisk(step, "killed").disk).catch(() => {});
    if (reached(await treeOf(given.project))) return;
    await recover(given.guard, REAL_DISK);
  }
  assert.fail("The state was never reached");
}

Deno.test("a recovery that is itself killed, at each step, is finished by the next", async () => {
  await using given = await scene("apply");
  for (let step = 0, struck = true; struck; step++) {
    await crashWhen(given, (tree) => tree["run.sh"]!.startsWith("755"));
    const faulty = faultyDisk(step, "killed");
    await recover(given.guard, faulty.disk).catch(() => {});
    await recover(given.guard, REAL_DISK);
    assert.deepEqual(await given.state(), given.old, `step ${step}`);
    struck = faulty.struck();
  }
});

for (const [which, path] of [["already replaced", "a.txt"], ["not yet replaced", "run.sh"]] as const) {
  Deno.test(`recovery keeps what the user wrote after the crash, in a file ${which}`, async () => {
    await using given = await scene("apply");
    await crashWhen(given, (tree) => "new/deep/b.txt" in tree);
    await given.project.write({ [path]: "mine\n", "new/notes.txt": "mine too\n" });
    const mine = await treeOf(given.project);
    await given.project.job();
    const kept = { [path]: mine[path], "new/": "", "new/notes.txt": mine["new/notes.txt"] };
    assert.deepEqual(await given.state(), { tree: { ...given.old.tree, ...kept }, applied: false });
    assert.equal(JSON.stringify(given.project.events).includes(path), which === "already replaced");
  });
}

Deno.test("an edit made while the files are being staged is not overwritten", async () => {
  await using given = await scene("apply");
  const makeFolder = async (path: string) => {
    await given.project.write({ "run.sh": "mine\n" });
    await REAL_DISK.makeFolder(path);
  };
  assert.deepEqual(await commit(given.guard, given.transaction, { ...REAL_DISK, makeFolder }), ["run.sh"]);
  const { tree } = await given.state();
  assert.deepEqual(tree, { ...given.old.tree, "run.sh": given.old.tree["run.sh"]!.replace("run", "mine") });
});

Deno.test("after a real kill in mid-apply, the next command finds every file old", async () => {
  await using given = await scene("apply");
  const { project } = given;
  const script = fileURLToPath(new URL("./die_applying.ts", import.meta.url));
  const died = await runProcess([...selfArgv().slice(0, -1), script, project.root, given.id], {
    env: project.env,
  });
  assert.notEqual(died.code, 0);
  assert.equal(await project.read("a.txt"), "A\n", died.output);
  assert.match((await project.lex("runs")).stderr, /interrupted apply or undo was rolled back/);
  assert.deepEqual(await given.state(), given.old);
});

const removing = (path: string) =>
  JSON.stringify({
    version: 1,
    id: "0123abcd",
    entries: [
      { path: "absent.txt", before: null, after: { hash: hashOf("x") } },
      { path, before: null, after: { hash: hashOf("keep") } },
    ],
    made: [],
    emptied: [],
  });

const badJournals: [name: string, text: string][] = [
  ["is cut short", '{"version":1,"id":"0123'],
  ["is null", "null"],
  ["leaves the root", removing("../home/keep")],
  ["goes through a link", removing("link/keep")],
  ["enters .git", removing(".git/keep")],
];
for (const [name, text] of badJournals) {
  Deno.test(`a journal that ${name} is set aside, and changes nothing`, async () => {
    await using project = await Project.create({ ".git/keep": "keep", ".lex/journal.json": text });
    await Deno.writeTextFile(join(project.home, "keep"), "keep");
    await Deno.symlink(project.home, project.path("link"));
    await project.job();
    await project.job();
    assert.equal(project.events.filter((event) => /damaged/.test(JSON.stringify(event))).length, 1);
    assert.equal(await project.read(".git/keep"), "keep");
    assert.equal(await project.read("link/keep"), "keep");
  });
}

Deno.test("a newer lex's journal is left for it", async () => {
  await using project = await Project.create({ ".lex/journal.json": '{"version":2}' });
  await assert.rejects(project.job(), /newer lex/);
  assert.equal(await project.read(".lex/journal.json"), '{"version":2}');
});
