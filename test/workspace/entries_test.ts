import assert from "node:assert/strict";
import { projectEntries } from "../../src/workspace/entries.ts";
import { eventually } from "../support/needs.ts";
import { Project } from "../support/project.ts";

Deno.test("projectEntries() remembers a folder until a name in it changes", {
  ignore: Deno.build.os === "windows",
}, async () => {
  await using project = await Project.create({ "b": "", "a": "" });
  const names = () => projectEntries(project.root).map(({ name }) => name);
  await eventually(
    () => projectEntries(project.root) === projectEntries(project.root),
    "the folder to settle",
  );
  const { atime, mtime } = await Deno.stat(project.root);
  await project.write({ ".env": "TOKEN=1" });
  await Deno.utime(project.root, atime, mtime);
  assert.deepEqual(names(), [".env", "a", "b"]);
  assert.deepEqual(projectEntries(project.path("absent")), []);
});
