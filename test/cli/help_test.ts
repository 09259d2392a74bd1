import assert from "node:assert/strict";
import { COMMANDS } from "../../src/cli/command_table.ts";
import { describeCommand } from "../../src/cli/describe_command.ts";
import { EXAMPLES } from "../../src/cli/examples.ts";
import { didYouMean } from "../../src/core/nearest.ts";
import { Project } from "../support/project.ts";
import { storeRun } from "../support/runs.ts";

const NAMES = COMMANDS.map(({ name }) => name);

Deno.test("every command has an example, whose flags it has", async () => {
  for (const entry of COMMANDS) {
    const command = await describeCommand(entry);
    const known = [command, ...command.commands].flatMap(({ options }) => options.map(({ long }) => long));
    assert.ok(EXAMPLES[entry.name].length > 0);
    for (const example of EXAMPLES[entry.name]) {
      assert.ok(example.startsWith(`lex ${entry.name}`), example);
      for (const flag of example.split(" -- ")[0].match(/--[\w-]+/g) ?? []) {
        assert.ok(known.includes(flag), example);
      }
    }
  }
});

Deno.test("a suggestion is made only when it is close", () => {
  const meant = (word) => didYouMean(word, NAMES, String).replace(/Did you mean |\? /g, "");
  assert.deepEqual(
    ["fxi", "swep", "exce", "stauts", "configure", "Doctor", "push", "list", "x", ""].map(meant),
    ["fix", "sweep", "exec", "status", "config", "doctor", "", "", "", ""],
  );
});

Deno.test("lex alone fits 24 lines of 80 columns, with the jobs first", async () => {
  await using project = await Project.create();
  const lines = (await project.lex()).stdout.trimEnd().split("\n");
  assert.ok(lines.reduce((sum, line) => sum + Math.ceil((line.length || 1) / 80), 0) < 24);
  const listed = lines.filter((line) => line.startsWith("  ")).map((line) => line.trim().split(" ")[0]);
  assert.deepEqual(listed.slice(0, listed.indexOf("status")), NAMES.slice(0, NAMES.indexOf("status")));
  assert.deepEqual([listed[0], listed[1]], ["fix", "sweep"]);
});

Deno.test("diff, status, apply and undo take the last run, and runs shows that it was undone", async () => {
  await using project = await Project.create({ "a.txt": "old\n" });
  const { id } = await storeRun(project, { "a.txt": "new\n" });
  assert.match((await project.lex("diff")).stdout, /^-old\n\+new$/m);
  assert.equal((await project.lex("apply")).code, 0);
  assert.equal(await project.read("a.txt"), "new\n");
  assert.ok((await project.lex("status")).stdout.includes(`verified, applied: run ${id}`));
  assert.equal((await project.lex("undo")).code, 0);
  assert.equal(await project.read("a.txt"), "old\n");
  assert.match((await project.lex("runs")).stdout, /verified, undone/);
  assert.match((await project.lex("status")).stdout, /applied, and then undone/);
});
