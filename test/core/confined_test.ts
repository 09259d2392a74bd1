import assert from "node:assert/strict";
import { join } from "node:path";
import { Confined } from "../../src/core/confined.ts";
import { Project } from "../support/project.ts";
import { ScriptedServer } from "../support/scripted_server.ts";

Deno.test("the Worker reaches the model server and the root, and nothing else", async () => {
  await using server = new ScriptedServer();
  await using other = new ScriptedServer();
  await using project = await Project.create();
  const outside = join(project.home, "notes.txt");
  await Deno.writeTextFile(outside, "mine");
  using confined = new Confined(project.root, server.url, new URL("./probe_worker.ts", import.meta.url));
  const input = { inside: project.path("a.txt"), outside, server: server.url, other: other.url };
  assert.deepEqual(await confined.run("probe", input, { double: (n: number) => n * 2 }), {
    writeInside: "allowed",
    writeOutside: "NotCapable",
    readOutside: "NotCapable",
    server: "allowed",
    otherPort: "NotCapable",
    environment: "NotCapable",
    subprocess: "NotCapable",
    host: 42,
  });
  assert.equal(await Deno.readTextFile(outside), "mine");
});
