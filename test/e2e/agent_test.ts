import assert from "node:assert/strict";
import { AgentScene, call, finish, shell } from "../support/agent.ts";
import { eventually } from "../support/needs.ts";
import { needsSandbox } from "../support/sandbox.ts";

const FILES = { "greet.sh": "echo hullo\n", "test_greet.sh": '[ "$(sh greet.sh)" = hello ]\n' };
const fix = call("edit_file", { path: "greet.sh", old: "hullo", new: "hello" });
const lines = (text: string) => text.trim().split("\n").map((line) => JSON.parse(line));

Deno.test("lex agent ends in an ordinary run, which verify, apply and undo take", needsSandbox, async () => {
  await using scene = await AgentScene.create(FILES, [fix, finish("Fixed the spelling.")]);
  const { project } = scene;
  const { code, value, stderr } = await project.json(
    "agent",
    "Fix the greeting",
    "--test",
    "sh test_greet.sh",
  );
  assert.deepEqual([code, value.status, value.answer], [0, "verified", "Fixed the spelling."]);
  assert.deepEqual(value.files, [{ path: "greet.sh", added: 1, removed: 1 }]);
  assert.match(stderr, /> edit_file greet.sh/);
  assert.equal((await project.json("verify", "last")).value.status, "verified");
  await project.lex("apply", "last");
  assert.equal(await project.read("greet.sh"), "echo hello\n");
  await project.lex("undo", "last");
  assert.deepEqual(await project.snapshot(), FILES);
});

Deno.test("lex agent --events streams what lex logs shows, and --yolo approves", async () => {
  await using scene = await AgentScene.create(FILES, [
    shell("echo ran"),
    "No.",
    shell("printf '\\033[2Jran\\a'"),
    "Yes.",
  ]);
  const { project } = scene;
  assert.match((await project.lex("agent", "--no-sandbox", "Run it")).stderr, /needs approval/);
  const following = project.start(["logs", "-f", "-n", "1"]);
  try {
    await eventually(() => following.outputSoFar().includes("No."), "the earlier entry");
    const events = lines(
      (await project.start(["agent", "--no-sandbox", "--yolo", "--events", "-"], { input: "Run it" }).result)
        .stdout,
    );
    assert.equal(events.find(({ type }) => type === "tool_finished").output, "Exit code 0\nran\\x07");
    assert.deepEqual([events.at(-1).type, events.at(-1).answer], ["receipt", "Yes."]);
    await eventually(
      () => following.outputSoFar().includes(`${events[0].run} reply_finished text="Yes."`),
      "the new entry",
    );
  } finally {
    following.stop();
    await following.result;
  }
  const { entries } = (await project.json("logs", "-n", "1")).value;
  assert.deepEqual([entries.length, entries[0].version, entries[0].root], [1, 1, project.root]);
});

Deno.test("lex agent exits 5 out of steps, and 1 for bad input", async () => {
  await using scene = await AgentScene.create(FILES, [call("list_files")]);
  assert.equal((await scene.project.lex("agent", "Look", "--max-steps", "1")).code, 5);
  const { code, stdout } = await scene.project.lex("agent", "Look", "--events", "--agent", "nobody");
  assert.deepEqual([code, lines(stdout)[0].type], [1, "error"]);
});
