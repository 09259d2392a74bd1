import assert from "node:assert/strict";
import { describe } from "../../src/core/events/describe.ts";

for (const [of, start] of [[3, "Attempt 1 of 3"], [20, "Attempt 1 of 20"], [200, "Attempt 1"]] as const) {
  Deno.test(`the first of ${of} attempts is shown as "${start}"`, () => {
    const shown = describe({ type: "attempt_started", attempt: 1, of, model: "m:1b", promptTokens: 90 });
    assert.equal(shown?.text, `${start}: m:1b reads about 90 tokens`);
  });
}
