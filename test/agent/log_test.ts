import assert from "node:assert/strict";
import { logged, logPath, LogReader } from "../../src/agent/log.ts";
import { Project } from "../support/project.ts";

Deno.test("the log is private and bounded, and a reader follows it across a rotation and a damaged line", async () => {
  await using project = await Project.create();
  const job = logged(await project.job(), "run1");
  const path = logPath(job.config.folders);
  const reader = new LogReader(path);
  const news = async () => (await reader.readOn()).map((entry) => entry.type === "warning" && entry.message);
  const warn = (message: string) => job.emit({ type: "warning", message });

  job.emit({ type: "text_delta", text: "too fine to log" });
  warn("first");
  assert.deepEqual(await news(), ["first"]);
  assert.equal((await Deno.stat(path)).mode! & 0o077, 0);
  await Deno.writeTextFile(path, `${"x".repeat(5_000_000)}\n`, { append: true });
  warn("fills it");
  warn("in the new");
  assert.deepEqual(await news(), ["fills it", "in the new"]);
  assert.deepEqual(await news(), []);
  assert.ok((await Deno.stat(path)).size < 1000);
});
