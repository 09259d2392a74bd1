import assert from "node:assert/strict";
import { tryLock } from "../../src/core/lock.ts";
import { Project } from "../support/project.ts";

Deno.test("a lock is free as soon as it is let go, though processes are being started", {
  ignore: Deno.build.os === "windows",
}, async () => {
  await using project = await Project.create();
  const starter =
    'for (let n = 0; n < 40; n++) new Deno.Command("true").outputSync(); postMessage(0); close();';
  let isDone = false;
  new Worker(`data:text/javascript,${starter}`, { type: "module" }).onmessage = () => isDone = true;
  let refusals = 0;
  while (!isDone) {
    using held = await tryLock(project.path("a.lock"));
    if (!held) refusals++;
  }
  assert.equal(refusals, 0);
});
