// The live test that `.ci/run` keeps. It holds whatever the model answers, so the smallest model will do.
import assert from "node:assert/strict";
import { EXIT_CODES } from "../../src/core/status.ts";
import { chat } from "../../src/model/chat.ts";
import { chooseModel } from "../../src/model/choice/choose.ts";
import { liveProject, MODELS_FAULT } from "../support/live.ts";
import { needs } from "../support/needs.ts";
import { CALC, packetOf } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";

const NEVER_PASSES = `import unittest


class NeverTest(unittest.TestCase):
    def test_never(self):
        self.fail()
`;

const ignore = needsSandbox.ignore || (await needs("python3")).ignore;

Deno.test("a real Ollama", { ignore }, async (t) => {
  await using project = await liveProject({
    "calc.py": CALC,
    "test_calc.py": NEVER_PASSES,
    "packet.md": packetOf("files: calc.py#add\ntest: python3 -m unittest", "Make `add` return the sum."),
  });
  // The context bounds the reply too.
  await project.configure("num_ctx: 1024\nattempts: 1\n");
  const { model } = await chooseModel(await project.job());
  const ask = (content: string) =>
    chat(model, { messages: [{ role: "user", content }], maxOutputTokens: 4, temperature: 0 });

  await t.step("honours the output cap", async () => {
    assert.partialDeepStrictEqual(await ask("Count from 1 to 100."), {
      stopReason: "length",
      tokens: { output: 4 },
    });
  });

  await t.step("refuses a prompt that it would have to cut", async () => {
    await assert.rejects(ask("one two ".repeat(model.contextTokens)), { code: "context_overflow" });
  });

  await t.step("names a model that it lacks, which is exit 2", async () => {
    const { code, value } = await project.json("exec", "packet.md", "--model", "absent:1b");
    assert.deepEqual([code, /has no model "absent:1b"/.test(value.message)], [2, true]);
  });

  await t.step("answers a packet, and a reply that fails its tests leaves the files alone", async () => {
    const before = await project.snapshot();
    const { code, value, output } = await project.json("exec", "packet.md", "--apply");
    assert.ok(MODELS_FAULT.includes(value.status), output);
    assert.equal(code, EXIT_CODES[value.status]);
    assert.partialDeepStrictEqual(value, { applied: false, attempts: 1, tests: { before: "failed" } });
    assert.ok(value.tokens.prompt > 0 && value.tokens.output > 0, output);
    assert.deepEqual(await project.snapshot(), before);
  });
});
