import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { liveModel } from "../support/live.ts";
import { Project } from "../support/project.ts";
import { tinyWeights } from "../support/tiny_weights.ts";

Deno.test("a real Ollama runs a GGUF, which is preferred to the maker's safetensors", async () => {
  const weights = await Deno.readFile(await tinyWeights());
  const lfs = { oid: createHash("sha256").update(weights).digest("hex") };
  const served = {
    "/api/models/maker/tiny/tree/main": JSON.stringify([{ path: "model.safetensors", size: 1 }]),
    "/api/models/maker/tiny-GGUF/tree/main": JSON.stringify([
      { path: "tiny-q8_0.gguf", size: weights.length, oid: "1", lfs },
    ]),
    "/maker/tiny-GGUF/resolve/main/tiny-q8_0.gguf": weights,
  };
  await using hub = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const body = served[new URL(url).pathname];
    return new Response(body, { status: body ? 200 : 404 });
  });
  await using project = await Project.create({}, await liveModel());
  project.env.HF_ENDPOINT = `http://127.0.0.1:${hub.addr.port}`;
  try {
    const { value, output } = await project.json("switch", "hf:maker/tiny");
    assert.ok(value.tokensPerSecond > 0, output);
    assert.match((await project.lex("check")).stdout, /^READY: hf\.co\/maker\/tiny/);
  } finally {
    await project.lex("uninstall", "--yes", "--models");
  }
});
