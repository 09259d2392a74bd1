import assert from "node:assert/strict";
import { EXERCISES } from "../../../src/setup/bench/exercises.ts";
import { solves } from "../../../src/setup/bench/try_answer.ts";
import { Project } from "../../support/project.ts";

const RIGHT = {
  clamp: "export const clamp = (v, low, high) => Math.min(high, Math.max(low, v));",
  chunk: "function chunk(a, n) { return a.length ? [a.slice(0, n), ...chunk(a.slice(n), n)] : []; }",
  median: `function median(a) {
    const s = a.toSorted((x, y) => x - y);
    return (s[(s.length - 1) >> 1] + s[s.length >> 1]) / 2;
  }
  module.exports = { median };`,
  slugify: `const slugify = (t) => t.toLowerCase().split(/[^a-z0-9]+/).filter(Boolean).join("-");`,
  parseDuration: String.raw`function parseDuration(t) {
    const m = t && /^(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(t);
    return m ? [86400, 3600, 60, 1].reduce((sum, unit, i) => sum + unit * (m[i + 1] ?? 0), 0) : null;
  }`,
  mergeRanges: `function mergeRanges(ranges) {
    const out = [];
    for (const [a, b] of ranges.sort((x, y) => x[0] - y[0])) {
      if (a <= out.at(-1)?.[1]) out.at(-1)[1] = Math.max(b, out.at(-1)[1]);
      else out.push([a, b]);
    }
    return out;
  }`,
  splitCsv: `const splitCsv = (line) => [...(line + ",").matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)]
    .map((m) => m[2] ?? m[1].replaceAll('""', '"'));`,
  evaluate:
    `function evaluate(t) { try { return t.includes("**") ? null : eval(t); } catch { return null; } }`,
};

Deno.test("every exercise can be solved", async () => {
  await using project = await Project.create();
  const job = await project.job();
  for (const exercise of EXERCISES) {
    assert.ok(await solves(job, exercise, RIGHT[exercise.name]), exercise.name);
  }
});

Deno.test("an answer fails when it", async (t) => {
  await using project = await Project.create({ "note.txt": "kept" });
  const job = await project.job();
  const note = JSON.stringify(project.path("note.txt"));
  const cases = {
    "does not parse": "function clamp(",
    "never returns": "function clamp() { for (;;); }",
    "exits": "Deno.exit(0);",
    "writes a file": `Deno.writeTextFileSync(${note}, "");\n${RIGHT.clamp}`,
  };
  for (const [name, code] of Object.entries(cases)) {
    await t.step(name, async () => assert.equal(await solves(job, EXERCISES[0], code), false));
  }
  assert.equal(await project.read("note.txt"), "kept");
});
