import assert from "node:assert/strict";
import { join } from "node:path";
import marketplace from "../../../.claude-plugin/marketplace.json" with { type: "json" };
import { VERSION } from "../../../src/core/runtime.ts";
import { AUDITOR_NAME, HOSTS, SERVER_NAME, SKILL_NAME } from "../../../src/setup/hosts/hosts.ts";

Deno.test("the Claude Code plugin has this version, and the files that setup installs", async () => {
  const [{ version, source, skills, agents, mcpServers }] = marketplace.plugins;
  const read = (...path) => Deno.readTextFile(join(import.meta.dirname, "../../..", source, ...path));
  assert.equal(version, VERSION, "Claude Code updates a plugin only when its version changes");
  assert.ok((await read(skills[0], "SKILL.md")).includes(`name: ${SKILL_NAME}\n`));
  const auditor = await read(agents[0]);
  for (const line of [`name: ${AUDITOR_NAME}`, ...HOSTS.claude.auditor]) {
    assert.ok(auditor.includes(line), line);
  }
  assert.deepEqual(Object.keys(mcpServers), [SERVER_NAME]);
});
