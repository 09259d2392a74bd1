import assert from "node:assert/strict";
import { Confined } from "../../src/core/confined.ts";
import { readGrammar } from "../../src/core/runtime.ts";
import type { EditTask } from "./confined_worker.ts";
import { SAMPLES } from "./samples.ts";
import { block, sourceFile } from "./support.ts";

Deno.test("every grammar, and the conventions, load inside the confined Worker", async () => {
  const root = await Deno.makeTempDir();
  try {
    using confined = new Confined(root, undefined, new URL("confined_worker.ts", import.meta.url));
    const inputs = SAMPLES.map(({ path, symbol, text, method }) => ({
      file: sourceFile(`${path}#${symbol}`, text),
      reply: block(method),
    }));
    const results = await confined.run<EditTask>("draft", inputs, { readGrammar });
    assert.deepEqual(
      results.map(({ outcome }) => outcome.kind === "edited" && outcome.files[0]!.text),
      SAMPLES.map(({ text, line }) => text.replace(...line)),
    );
    assert.ok(results.every(({ conventions }) => conventions !== ""));
  } finally {
    await Deno.remove(root, { recursive: true });
  }
});
