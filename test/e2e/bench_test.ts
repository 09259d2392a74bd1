import assert from "node:assert/strict";
import { EXERCISES } from "../../src/setup/bench/exercises.ts";
import { Project } from "../support/project.ts";
import { CALC_PROJECT } from "../support/samples.ts";
import { SCRIPTED_MODEL, ScriptedServer } from "../support/scripted_server.ts";

const ANSWERS = {
  clamp: "function clamp(value, low, high) {\n  return Math.min(high, Math.max(low, value));\n}",
  chunk: "function chunk(items, size) {\n  return [items];\n}",
};

Deno.test("`lex bench` measures a model, and `models` and `--dry-run` use the result", async () => {
  await using server = new ScriptedServer();
  server.otherwise = ({ messages }) => {
    const name = /path=(\w+)\.js/.exec(messages.at(-1)!.content)?.[1] ?? "";
    return name in ANSWERS
      ? `\`\`\`js path=${name}.js\n${ANSWERS[name]}\n\`\`\`\n`
      : "I would rather talk than write code.";
  };
  await using project = await Project.create(CALC_PROJECT, server);
  const before = await project.snapshot();
  assert.equal((await project.json("exec", "add.md", "--dry-run")).value.expectedSeconds, null);

  const { code, value: { models: [result] } } = await project.json("bench");
  assert.equal(code, 0);
  assert.partialDeepStrictEqual(result, { model: SCRIPTED_MODEL, passed: 1, tasks: EXERCISES.length });
  assert.deepEqual(result.failed, EXERCISES.slice(1).map(({ name }) => name));
  assert.deepEqual(await project.snapshot(), before);

  const listed = (await project.lex("models")).stdout.split("\n").find((line) =>
    line.startsWith(SCRIPTED_MODEL)
  );
  assert.ok(listed!.includes(` ${result.tokensPerSecond} `) && listed!.includes("passed 1 of 8"), listed);
  assert.match((await project.lex("exec", "add.md", "--dry-run")).stdout, /Expect about \d.* an attempt/);
});

Deno.test("`lex bench` refuses a missing model before it measures any, and takes no fallback", async () => {
  await using server = new ScriptedServer();
  await using project = await Project.create({}, server);
  await project.configure(`fallback_model: ${SCRIPTED_MODEL}\n`);
  const { code, value } = await project.json("bench", SCRIPTED_MODEL, "absent:1b");
  assert.deepEqual([code, /absent:1b/.test(value.message), server.chats.length], [2, true, 0]);
});
