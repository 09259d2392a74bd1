import assert from "node:assert/strict";
import * as fc from "fast-check";
import { clip, decodeDocument, fenced, printable } from "../../src/core/text.ts";

Deno.test("printable() spells out what could drive a terminal", () => {
  assert.equal(printable("a\x1b[2J\x9b\rb\u202e\r\n\té"), "a\\x1b[2J\\x9b\\x0db\\u202e\n\té");
});

Deno.test("clip() never exceeds its limit or splits a character", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.integer({ min: 5, max: 30 }), (text, limit) => {
      const kept = clip(text, limit);
      return kept.length <= limit && kept.isWellFormed();
    }),
    { seed: 1 },
  );
});

Deno.test("fenced() cannot be closed from inside", () => {
  assert.equal(fenced("```\nx\n", "md"), "````md\n```\nx\n````");
});

Deno.test("decodeDocument() reads UTF-16 in both byte orders", () => {
  assert.equal(decodeDocument(new Uint8Array([0xff, 0xfe, 0xe9, 0, 13, 0, 10, 0])), "é\n");
  assert.equal(decodeDocument(new Uint8Array([0xfe, 0xff, 0, 0xe9])), "é");
});
