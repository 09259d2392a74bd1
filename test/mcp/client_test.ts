import assert from "node:assert/strict";
import { patienceMs } from "../../src/mcp/client.ts";

const cases: [name: string, wantsProgress: boolean, seconds: number][] = [
  ["codex-mcp-client", true, 290],
  ["gemini-cli-mcp-client", true, 590],
  ["opencode", false, 50],
  ["opencode", true, 14_390],
  ["claude-code", true, 14_390],
  ["some new host", true, 50],
];
for (const [name, wantsProgress, seconds] of cases) {
  Deno.test(`a call from ${name} ${wantsProgress ? "with" : "without"} progress waits ${seconds}s`, () => {
    assert.equal(patienceMs({ name, wantsProgress, canAsk: false }, {}), seconds * 1000);
  });
}

Deno.test("a limit that was set outranks the host's usual one", () => {
  const claude = { name: "claude-code", wantsProgress: true, canAsk: true };
  assert.equal(patienceMs(claude, { MCP_TOOL_TIMEOUT: "100000" }), 90_000);
  assert.equal(patienceMs(claude, {}, 1800), 1_790_000);
  assert.equal(patienceMs(claude, {}, 4), 2000);
});
