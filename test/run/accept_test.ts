import assert from "node:assert/strict";
import { acceptRun, applyIfPassed } from "../../src/run/accept.ts";
import { Project } from "../support/project.ts";
import { storeRun } from "../support/runs.ts";

for (const status of ["verified", "drafted", "unproven", "failed"] as const) {
  const passed = status === "verified" || status === "drafted";
  Deno.test(`--apply ${passed ? "takes" : "holds back"} a run that is ${status}`, async () => {
    await using project = await Project.create();
    await applyIfPassed(await project.job(), await storeRun(project, { a: "a" }, { status }));
    assert.deepEqual(await project.snapshot(), passed ? { a: "a" } : {});
  });
}

Deno.test("lex apply takes an unproven run, and a second time changes nothing", async () => {
  await using project = await Project.create();
  const [job, run] = [await project.job(), await storeRun(project, { a: "a" }, { status: "unproven" })];
  await acceptRun(job, run);
  assert.deepEqual(await project.snapshot(), { a: "a" });
  await project.write({ a: "mine" });
  await acceptRun(job, run);
  assert.deepEqual([await project.snapshot(), run.record.status], [{ a: "mine" }, "unproven"]);
});
