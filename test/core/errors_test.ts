import assert from "node:assert/strict";
import { networkCause } from "../../src/core/errors.ts";

Deno.test("a failed lookup of a name is said in plain words, and other causes as they are", () => {
  const lookups = [
    "dns error: failed to lookup address information: Temporary failure in name resolution",
    'pull model manifest: Get "https://library.invalid/v2/a": dial tcp: lookup library.invalid on [::1]:53: no such host',
  ];
  for (const raw of lookups) {
    assert.equal(networkCause(raw), "its name was not found, so this machine may be offline");
  }
  assert.equal(networkCause("HTTP 503"), "HTTP 503");
});
