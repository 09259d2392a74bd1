import assert from "node:assert/strict";
import { resultText } from "../../../src/agent/mcp_clients/connection.ts";

Deno.test("resultText() gives structured content beside the text, unless the text repeats it", () => {
  const cases = [["Found one.", 'Found one.\n{"id":7}'], ['{ "id": 7 }', '{ "id": 7 }']] as const;
  for (const [text, want] of cases) {
    assert.equal(resultText({ content: [{ type: "text", text }], structuredContent: { id: 7 } }), want);
  }
});
