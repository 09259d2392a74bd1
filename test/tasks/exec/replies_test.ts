import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { EXIT_CODES } from "../../../src/core/status.ts";
import { packetFromKeys } from "../../../src/packet/keys.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import cases from "../../edit/replies.json" with { type: "json" };
import { Project } from "../../support/project.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";

const mapValues = (object: object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

for (
  const { name, disk, files, goal, reply, want, may_refuse, exit, compare, end, encoding, mode } of cases
) {
  Deno.test(`from reply to disk: ${name}`, async () => {
    const bytes = (text: string) => Buffer.from(text, encoding === "latin-1" ? "latin1" : "utf8");
    await using server = new ScriptedServer([{ content: reply, end }]);
    await using project = await Project.create(mapValues(disk, bytes), server);
    const hasMode = mode && Deno.build.os !== "windows";
    if (hasMode) await Deno.chmod(project.path(files[0]), parseInt(mode, 8));
    const before = await project.snapshot();
    const packet = packetFromKeys({ files }, goal, "case");
    const { record } = await execPackets(await project.job(), [{ packet, text: goal }], {
      apply: true,
      attempts: 1,
    });
    const code = EXIT_CODES[record.status];
    if (exit !== undefined) assert.equal(code, exit);
    if (want === null || (may_refuse && code !== 0)) {
      assert.ok(code > 1, record.message);
      return assert.deepEqual(await project.snapshot(), before);
    }
    assert.equal(code, 0, record.message);
    const comparable = (text: string) =>
      compare === "lines" ? text.split("\n").filter((line) => line.trim()).sort() : text;
    const wanted = { ...before, ...mapValues(want, (text: string) => bytes(text).toString("latin1")) };
    assert.deepEqual(mapValues(await project.snapshot(), comparable), mapValues(wanted, comparable));
    if (hasMode) assert.equal((await Deno.stat(project.path(files[0]))).mode & 0o777, parseInt(mode, 8));
  });
}
