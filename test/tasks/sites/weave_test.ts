import assert from "node:assert/strict";
import * as fc from "fast-check";
import { WovenFile } from "../../../src/tasks/sites/weave.ts";
import { newStep } from "../../../src/tasks/sites/working.ts";
import { applyEdits } from "../../../src/text/spans.ts";

const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", " "), maxLength: 20 });

Deno.test("a woven file gives each edit's text, and its earlier texts back", () => {
  fc.assert(
    fc.property(
      text,
      fc.array(fc.tuple(fc.nat(20), fc.nat(5), text), { maxLength: 6 }),
      (original, edits) => {
        const file = new WovenFile("a.txt", original);
        const taken = edits.map(([at, length, text]) => {
          const before = file.text;
          const edit = {
            start: Math.min(at, before.length),
            end: Math.min(at + length, before.length),
            text,
          };
          const step = newStep({ path: "a.txt", way: "model", sites: [] });
          file.weave(new Map([[step, file.lineEdits([edit])]]));
          assert.equal(file.text, applyEdits(before, [edit]));
          return { step, before };
        });
        assert.equal(file.textWithout(new Set(taken.map(({ step }) => step))), original);
        for (const { step, before } of taken.toReversed()) {
          file.unweave(new Set([step]));
          assert.equal(file.text, before);
        }
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
