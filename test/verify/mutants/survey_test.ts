import assert from "node:assert/strict";
import { tryMutants } from "../../../src/verify/mutants/survey.ts";

const scene = { changes: [{ path: "a.py", before: null, after: new TextEncoder().encode("x = 0\n") }] };
const mutants = [1, 2, 3, 4].map((value) => ({ path: "a.py", edit: { start: 4, end: 5, text: `${value}` } }));
const catchesOnlyOne = {
  sample: ([{ after }]) => ({ result: new TextDecoder().decode(after) === "x = 1\n" ? "failed" : "passed" }),
};
const survey = (deadline, enoughAt) => tryMutants(scene, catchesOnlyOne, mutants, deadline, enoughAt);

Deno.test("with time to spare, every mutant is tried", async () => {
  assert.deepEqual(await survey(), { killed: mutants.slice(0, 1), alive: mutants.slice(1), untried: 0 });
});

Deno.test("once their share of the time is spent, the tests run only until a mutant survives", async () => {
  assert.deepEqual(await survey(Infinity, 0), { killed: [mutants[0]], alive: [mutants[1]], untried: 2 });
});

Deno.test("after the deadline, no mutant is tried", async () => {
  assert.deepEqual(await survey(0), { killed: [], alive: [], untried: 4 });
});
