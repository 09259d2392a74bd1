import assert from "node:assert/strict";
import { intentOf } from "../../../src/packet/intent.ts";
import { presentRun } from "../../../src/run/receipt/present.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { Project } from "../../support/project.ts";
import { packetOf, written } from "../../support/samples.ts";
import { block, ScriptedServer } from "../../support/scripted_server.ts";

/** 300 functions, of which `calls` call `old_zero`. */
const large = (calls: number, head = "") =>
  `${head}class Option:\n    type = None\n` +
  Array.from({ length: 300 }, (_, n) =>
    `\n\ndef step_${n}(x):\n    return x + ${n % 5 === 0 && n < calls * 5 ? `old_zero(${n})` : n}\n`).join(
      "",
    );

async function exec(files: Record<string, string>, keys: string, goal: string, reply = "") {
  await using server = new ScriptedServer();
  server.otherwise = reply;
  await using project = await Project.create(files, server);
  const job = await project.job({ sandbox: "off", attempts: 1 });
  const run = await execPackets(job, written(packetOf(keys, goal)), {});
  const prompts = server.chats.map((_, index) => server.prompt(index));
  return { status: run.record.status, receipt: (await presentRun(run)).text, prompts };
}

const DEFINES = "def old_zero(n):\n    return 0\n\n\ndef new_zero(n):\n    return 0\n\n\n";
for (
  const [goal, text, cause] of [
    ["Replace every call of old_zero by new_zero.", large(60), /the 60 lines with .*`old_zero`/],
    ["Replace every call of old_zero by new_zero.", large(60, DEFINES), /the 61 lines with .*`old_zero`/],
    ["old_zero wird zu new_zero.", large(60).repeat(2), /the 120 lines with .*`old_zero`/],
    ["Add type hints. Change no behaviour.", large(0), /the goal names nothing in it/],
    ["Give every function a docstring.", large(0), /the goal names nothing in it/],
  ] as const
) {
  Deno.test(`"${goal}" on a large file is refused before the model is asked: ${cause.source}`, async () => {
    const { status, receipt, prompts } = await exec({ "m.py": text }, "files: m.py", goal);
    assert.deepEqual([status, prompts], ["invalid", []]);
    assert.match(receipt, cause);
    assert.match(receipt, /`find`/);
  });
}

Deno.test("all 20 calls are shown although an import names both functions, and the receipt says what was not", async () => {
  const text = large(20, "from zero import old_zero, new_zero\n\n\n");
  const reply = block(
    "m.py",
    "<<<<<<< SEARCH\n    return x + old_zero(5)\n=======\n    return x + new_zero(5)\n>>>>>>> REPLACE",
  );
  const { receipt, prompts } = await exec(
    { "m.py": text },
    "files: m.py",
    "Replace every call of old_zero by new_zero.",
    reply,
  );
  assert.equal(prompts[0].match(/old_zero\(\d+\)/g).length, 20);
  assert.match(receipt, /m\.py is too big to show whole, so the model saw only part of it\..*`find`/);
});

Deno.test("a goal that names nothing goes ahead when a failing test can show it done", async () => {
  const { prompts } = await exec({ "m.py": large(0) }, "files: m.py\ntest: exit 1", "Mend the option.");
  assert.match(prompts[0], /class Option/);
});

Deno.test("each asks only about the files that have the name to be replaced", async () => {
  const files = Object.fromEntries(
    Array.from(
      { length: 13 },
      (_, n) => [`m${n}.py`, `import typing\n\nA: typing.${n < 3 ? "Dict" : "Any"}\n`],
    ),
  );
  const reply = "```python\nimport typing\n\nA: dict\n```";
  const { status, receipt, prompts } = await exec(
    files,
    "each: '*.py'",
    "Replace typing.Dict with dict in {file}.",
    reply,
  );
  assert.deepEqual([status, prompts.length], ["drafted", 3]);
  assert.match(receipt, /10 clean/);
});

for (
  const [goal, names] of [
    ["Replace `a` by `b` and typing.List by list. Change no behaviour.", "a List"],
    ["Rename old_zero to new_zero everywhere.", "old_zero"],
    ["Replace typing.List and its kin with built-ins.", ""],
    ["Replace the loop with functools.reduce.", ""],
    ["Replace old_zero with 0 in step_7.", ""],
    ["Replace old_zero with 0. Sort the imports.", ""],
  ]
) {
  Deno.test(`"${goal}" is only about: ${names || "more than names"}`, () =>
    assert.equal([...intentOf({ goal }).outgoing].join(" "), names));
}
