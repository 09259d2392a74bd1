import assert from "node:assert/strict";
import { chat } from "../../src/model/chat.ts";
import { chooseModel } from "../../src/model/choice/choose.ts";
import { runProcess } from "../../src/core/process.ts";
import { liveProject, untilVerified } from "../support/live.ts";
import { packetOf } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";

const TESTS = `import unittest

from numeric import largest


class LargestTest(unittest.TestCase):
    def test_largest(self):
        self.assertEqual(largest(3, 9), 9)
        self.assertEqual(largest(4, -1), 4)
`;

Deno.test(
  "a real model mends one function of a long file, and the rest keeps its bytes",
  needsSandbox,
  async () => {
    const rest = Array.from({ length: 300 }, (_, i) => `def plus_${i}(x):\n    return x + ${i}\n\n\n`).join(
      "",
    );
    await using project = await liveProject({
      "numeric.py": `${rest}def largest(a, b):\n    return min(a, b)\n`,
      "test_numeric.py": TESTS,
      "packet.md": packetOf(
        "files: numeric.py#largest\ntest: python3 -m unittest",
        "`largest` calls min, but it must call max. Fix it.",
      ),
    });
    assert.partialDeepStrictEqual(await untilVerified(project, "exec", "packet.md"), {
      applied: true,
      tests: { before: "failed", after: "passed" },
    });
    assert.ok((await project.read("numeric.py")).includes(rest));
    assert.equal(
      (await runProcess(["python3", "-m", "unittest"], { cwd: project.root, env: project.env })).code,
      0,
    );
  },
);

Deno.test("a real Ollama honours the output cap, and refuses a prompt that it would have to cut", async () => {
  await using project = await liveProject();
  const { model } = await chooseModel(await project.job());
  const ask = (content: string) => chat(model, { messages: [{ role: "user", content }], maxOutputTokens: 4 });
  assert.partialDeepStrictEqual(await ask("Count from 1 to 100."), {
    stopReason: "length",
    tokens: { output: 4 },
  });
  await assert.rejects(ask("one two ".repeat(model.contextTokens)), { code: "context_overflow" });
});

Deno.test("a model that a real Ollama lacks is exit 2", async () => {
  await using project = await liveProject();
  const { code, value } = await project.json(
    "exec",
    "--goal",
    "Go.",
    "--file",
    "a.py",
    "--model",
    "absent:1b",
  );
  assert.deepEqual([code, /has no model "absent:1b"/.test(value.message)], [2, true]);
});
