import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { stopServer } from "../../src/model/servers/managed_server.ts";
import { freeAddress } from "../support/free_port.ts";
import { liveProject, untilVerified, withNetwork } from "../support/live.ts";
import { needs } from "../support/needs.ts";
import { Project } from "../support/project.ts";
import { needsSandbox } from "../support/sandbox.ts";

const TINY = "HuggingFaceTB/SmolLM2-135M-Instruct";

Deno.test(
  "setup installs a real Ollama, imports a model, revives it, and uninstall undoes it",
  await needs("micromamba"),
  async () => {
    await using project = await Project.create({}, { url: freeAddress() });
    Object.assign(project.env, await withNetwork(project));
    try {
      const setup = await project.json(
        "setup",
        "--yes",
        "--agents",
        "none",
        "--skip-verify",
        "--model",
        `hf:${TINY}`,
      );
      assert.equal(setup.value.model, `hf.co/${TINY}`, setup.output);
      await stopServer(await project.job());
      assert.match((await project.lex("check")).stdout, /^READY/);
      assert.ok((await project.json("switch", `hf:${TINY}`)).value.tokensPerSecond > 0);
      assert.equal((await project.lex("uninstall", "--yes", "--models")).code, 0);
      assert.deepEqual(await project.snapshot(project.lexHome), {});
      assert.match((await project.lex("check")).stdout, /^NOT RUNNING/);
    } finally {
      await stopServer(await project.job());
    }
  },
);

Deno.test("the real model passes the example packet", needsSandbox, async () => {
  await using project = await liveProject();
  await cp(join(import.meta.dirname!, "../../examples/clamp"), project.root, { recursive: true });
  assert.equal((await untilVerified(project, "exec", "packet.md")).applied, true);
});
