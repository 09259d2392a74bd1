import assert from "node:assert/strict";
import { REFERENCE_PAGE, referenceText } from "../../scripts/reference.ts";

Deno.test("docs/commands.md is up to date; `deno task reference` writes it", async () => {
  assert.equal(await Deno.readTextFile(REFERENCE_PAGE), await referenceText());
});
