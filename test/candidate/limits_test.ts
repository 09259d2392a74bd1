import assert from "node:assert/strict";
import { openCandidate } from "../../src/candidate/open.ts";
import { parseProcesses, PROCESS_LISTER, treeBytes } from "../../src/core/memory.ts";
import { runProcess } from "../../src/core/process.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { CANDIDATE_KINDS } from "../support/sandbox.ts";
import { bytes, change, outputOf, testKinds } from "./fixtures.ts";

const python = await needs("python3");
const overlays = { ignore: CANDIDATE_KINDS[0].ignore || python.ignore };

Deno.test(
  "an overlay gives way to a mirror when a folder is renamed, and from then on",
  overlays,
  async () => {
    await using project = await Project.create({ "data/a": "1" });
    {
      await using candidate = await openCandidate(await project.job());
      await candidate.reset([change("data/b", "2")]);
      await candidate.write("data/c", bytes("3"));
      await outputOf(candidate, "printf 4 >> data/d");
      assert.equal(candidate.kind, "overlay");
      const rename = `python3 -c 'import os; os.rename("data", "moved")'`;
      assert.equal(await outputOf(candidate, `${rename} && cat moved/*`), "1234");
    }
    await using next = await openCandidate(await project.job());
    assert.equal(next.kind, "mirror");
    assert.deepEqual(await project.snapshot(), { "data/a": "1" });
  },
);

Deno.test("an overlay gives way for an open folder of another owner", {
  ignore: overlays.ignore || Deno.uid() !== 0,
}, async () => {
  await using project = await Project.create({ "out/old": "" });
  await Deno.chown(project.path("out"), 1234, 1234);
  await Deno.chmod(project.path("out"), 0o777);
  await using candidate = await openCandidate(await project.job());
  assert.equal(await outputOf(candidate, "printf new > out/new && cat out/new"), "new");
});

Deno.test("a command that only speaks of EXDEV leaves the next candidate an overlay", overlays, async () => {
  await using project = await Project.create();
  for (let times = 0; times < 2; times++) {
    await using candidate = await openCandidate(await project.job());
    assert.equal(candidate.kind, "overlay");
    assert.equal(await outputOf(candidate, "echo handles EXDEV"), "handles EXDEV\n");
  }
});

testKinds("ends processes that together pass test_memory_mb", python, async (project, open) => {
  await project.configure("test_memory_mb: 100\n");
  await using candidate = await open();
  const hold = (seconds: number) => `python3 -c 'import time; x = b"x" * 60_000_000; time.sleep(${seconds})'`;
  await outputOf(candidate, hold(0.1));
  const { code, output } = await candidate.run(`${hold(60)} & ${hold(60)}; wait`);
  assert.notEqual(code, 0);
  assert.match(output, /over 100 MB \(test_memory_mb\)/);
});

Deno.test("treeBytes() counts a process, its group and their descendants", () => {
  const listing = "  1 0 1 1000\n 10 1 10 1\n 11 10 11 2\r\n 12 11 11 4\n 13 1 10 8\n 14 1 14 16\n";
  assert.equal(treeBytes(parseProcesses(listing), 10), 15 * 1024);
});

Deno.test(
  "the system's list of processes holds this one",
  { ignore: Deno.build.os === "linux" },
  async () => {
    const { stdout } = await runProcess(PROCESS_LISTER, { env: Deno.env.toObject() });
    assert.ok(treeBytes(parseProcesses(stdout), Deno.pid) > 1e6);
  },
);
