import assert from "node:assert/strict";
import * as fc from "fast-check";
import { culprits } from "../../../src/tasks/sites/bisect.ts";

/** Narrows down, with `failures` naming what fails when just these edits are in. */
async function narrow(kins: number[][], failures: (kept: Set<number>) => string[]) {
  const all = new Set(kins.flat());
  let probes = 0;
  const found = await culprits(kins, { names: failures(all) }, (without) => {
    probes++;
    const names = failures(all.difference(new Set(without)));
    return Promise.resolve(names.length > 0 ? { names } : undefined);
  });
  return { guilty: [...found.keys()].sort((a, b) => a - b), found, probes };
}

const range = (count: number) => [...Array(count).keys()];
const alone = (count: number) => range(count).map((each) => [each]);
const breaking = (bad: number[]) => (kept: Set<number>) =>
  bad.filter((each) => kept.has(each)).map((each) => `test_${each}`);

Deno.test("culprits() finds exactly the edits that fail, each with its own test", async () => {
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(fc.nat(39), { minLength: 1, maxLength: 8 }), async (bad) => {
      const { guilty, found } = await narrow(alone(40), breaking(bad));
      assert.deepEqual(guilty, bad.toSorted((a, b) => a - b));
      for (const each of bad) assert.ok(found.get(each)!.names.includes(`test_${each}`));
    }),
    { seed: 1, numRuns: 50 },
  );
});

Deno.test("culprits() finds one of a thousand in a few checks", async () => {
  const { guilty, probes } = await narrow(alone(1000), breaking([617]));
  assert.deepEqual(guilty, [617]);
  assert.ok(probes <= 21, `${probes}`);
});

Deno.test("culprits() drops a wrong edit with its copies at once, and one wrong copy alone", async () => {
  const wrong = await narrow([range(60), [60]], breaking(range(60)));
  assert.deepEqual(wrong.guilty, range(60));
  assert.ok(wrong.probes <= 5, `${wrong.probes}`);
  assert.deepEqual((await narrow([range(60), [60]], breaking([33]))).guilty, [33]);
  assert.deepEqual((await narrow([range(60), [60]], breaking([0]))).guilty, [0]);
});

Deno.test("culprits() keeps a signature with its callers, beside edits that fail", async () => {
  const together = (kept: Set<number>) =>
    new Set([0, 3, 6].map((each) => kept.has(each))).size > 1 ? ["test_call"] : [];
  assert.deepEqual(
    (await narrow(alone(8), (kept) => [...together(kept), ...breaking([2, 5])(kept)])).guilty,
    [2, 5],
  );
  // A runner that names no test tells nothing apart.
  const unnamed = (kept: Set<number>) => together(kept).length > 0 || kept.has(2) ? ["tests"] : [];
  assert.deepEqual((await narrow(alone(8), unnamed)).guilty, [2]);
});
