import assert from "node:assert/strict";
import { join } from "node:path";
import { Run } from "../../src/run/record/run.ts";
import { changesTo, packetOf } from "../verify/support.ts";
import { Project } from "../support/project.ts";

Deno.test("lex verify runs nothing without a sandbox until the change is reviewed", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  await using project = await Project.create({ "greet.sh": "greeting=bye\n" });
  // With nothing on PATH there is no bubblewrap, and the test needs only the shell.
  project.env.PATH = project.home;
  const trace = join(project.folder, "ran");
  const test = `: > '${trace}'; . ./greet.sh; [ "$greeting" = hello ]`;
  const run = await Run.create(project.root, {
    kind: "packet",
    packet: packetOf(["greet.sh"], { test: [test] }),
  });
  run.record.status = "needs_review";
  await run.propose(await changesTo(project, { "greet.sh": "greeting=hullo\n" }));
  await run.save();

  const waiting = await project.json("verify", "last");
  assert.deepEqual([waiting.code, waiting.value.status], [9, "needs_review"]);
  await assert.rejects(Deno.stat(trace));

  const wrong = await project.json("verify", "last", "--reviewed");
  assert.deepEqual([wrong.code, wrong.value.tests], [5, { before: "failed", after: "failed" }]);
  await Deno.stat(trace);

  await Deno.writeTextFile(join(run.proposedFolder, "greet.sh"), "greeting=hello\n");
  const corrected = await project.lex("verify", run.id, "--reviewed");
  assert.equal(corrected.code, 0, corrected.output);
  assert.match(corrected.stdout, /^verified/);
  assert.equal(await project.read("greet.sh"), "greeting=bye\n");
});
