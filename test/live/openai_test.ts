import assert from "node:assert/strict";
import { startProcess } from "../../src/core/process.ts";
import { freeAddress } from "../support/free_port.ts";
import { eventually, needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { packetOf } from "../support/samples.ts";
import { needsSandbox } from "../support/sandbox.ts";
import { tinyWeights } from "../support/tiny_weights.ts";

const TOKEN = `plain${crypto.randomUUID().replaceAll("-", "")}`;
const SLOT_TOKENS = 1024;

async function startLlama() {
  const weights = await tinyWeights();
  const url = freeAddress();
  const flags = `--host 127.0.0.1 --port ${new URL(url).port} --alias tiny --parallel 2 --threads 1 ` +
    `--ctx-size ${2 * SLOT_TOKENS} --api-key ${TOKEN}`;
  const server = startProcess(["llama-server", "--model", weights, ...flags.split(" ")], {
    env: { PATH: Deno.env.get("PATH") },
  });
  const stop = async () => void (server.stop(), await server.result);
  let ended = false;
  server.result.then(() => ended = true);
  const isHealthy = () => fetch(`${url}/health`).then(async (r) => (await r.text(), r.ok), () => false);
  await eventually(async () => ended || await isHealthy(), "llama-server").catch(stop);
  assert.ok(!ended, server.outputSoFar());
  return { url, [Symbol.asyncDispose]: stop };
}

/** Passes requests on, but holds a chat back until a second has come: runs in turn would never end. */
function inPairs(upstream: string) {
  const paired = Promise.withResolvers<void>();
  let chats = 0;
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    let body = request.body && await request.text();
    if (pathname === "/v1/chat/completions") {
      // This model rambles, and this server is slow.
      body = JSON.stringify({ ...JSON.parse(body!), max_tokens: 32 });
      if (++chats === 2) paired.resolve();
      request.signal.addEventListener("abort", () => paired.resolve());
      await paired.promise;
    }
    const headers = [...request.headers].filter(([name]) => name !== "content-length");
    return await fetch(upstream + pathname, { method: request.method, headers, body });
  });
}

const options = { ignore: needsSandbox.ignore || (await needs("llama-server")).ignore };

// The model is too small to be right, so nothing here rests on what it writes.
Deno.test("a real llama-server with two slots and a token", options, async (t) => {
  await using llama = await startLlama();
  const packet = (name: string) => packetOf(`files: ${name}.py\ntest: env && false`, "Set VALUE to 2.");
  await using project = await Project.create({
    "a.py": "VALUE = 1\n",
    "b.py": "VALUE = 1\n",
    "a.md": packet("a"),
    "b.md": packet("b"),
  });
  // Nothing in this name says that it holds a secret.
  await project.configure("server_token_env: TEAM_LLAMA\n");
  project.env.TEAM_LLAMA = TOKEN;

  await t.step("answers two runs at once, and the token reaches no test and no record", async () => {
    await using relay = inPairs(llama.url);
    const server = `http://127.0.0.1:${relay.addr.port}/v1`;
    const flags = ["--server", server, "--jobs", "2", "--attempts", "1"];
    const { value, output } = await project.json("exec", "a.md", "b.md", ...flags);
    assert.equal(value.runs?.length, 2, output);
    for (const run of value.runs) {
      assert.partialDeepStrictEqual(run, { model: "tiny", attempts: 1, tests: { before: "failed" } });
      assert.ok(run.tokens.prompt > 0 && run.tokens.output > 0, output);
    }
    const folders = [project.path(".lex"), project.lexHome];
    const kept = output +
      JSON.stringify(await Array.fromAsync(folders, (folder) => project.snapshot(folder)));
    assert.match(kept, /PATH=/);
    assert.doesNotMatch(kept, new RegExp(`${TOKEN}|TEAM_LLAMA=`));
  });

  await t.step("gives a run one slot's context", async () => {
    const { value } = await project.json("exec", "a.md", "--server", llama.url, "--dry-run");
    assert.equal(value.tokens.context, SLOT_TOKENS);
  });

  await t.step("refuses a wrong token, which is exit 2 and is not shown", async () => {
    project.env.TEAM_LLAMA = `not${TOKEN}`;
    const { code, output } = await project.lex("exec", "a.md", "--server", llama.url);
    assert.deepEqual([code, /token/i.test(output), output.includes(TOKEN)], [2, true, false], output);
  });
});
