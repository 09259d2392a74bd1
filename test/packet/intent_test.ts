import assert from "node:assert/strict";
import { intentOf } from "../../src/packet/intent.ts";

const NAMES = ["area", "edge", "Cache", "target"];

const cases: [goal: string, released: string[]][] = [
  ["Delete the function edge.", ["edge"]],
  ["Remove the unused `edge()` helper and the Cache class", ["edge", "Cache"]],
  ["Remove area, edge and Shape.Cache.", ["area", "edge", "Cache"]],
  ["Rename edge to rim, and update area.", ["edge"]],
  ["Simplify area by inlining edge.", ["edge"]],
  ["Get rid of edge (area no longer calls it).", ["edge"]],
  ["The function edge should be removed.", ["edge"]],
  ["Add rim, which replaces edge.", ["edge"]],
  ["Use rim instead of edge.", ["edge"]],
  ["Changes:\n- remove edge\n- area is wrong", ["edge"]],
  ["Delete it.", ["target"]],
  ["Nothing calls this dead code, so remove it.", ["target"]],
  ["Remove the rounding from area. Do not delete edge.", []],
  ["Remove edge and document area.", ["edge"]],
  ["Add to_text, which converts area output to a string.", []],
  ["Add clear, which removes all Cache entries.", []],
  ["Add clear to remove the Cache.", []],
  ["shutdown must delete the Cache.", []],
  ["Remove stale Cache entries.", []],
  ["Take the text, strip it and convert it.", []],
  ["If a key is stale, remove it.", []],
];

for (const [text, released] of cases) {
  Deno.test(`intentOf() lets ${released.join(", ") || "nothing"} go for: ${text.replaceAll("\n", " ")}`, () => {
    const goal = intentOf({ goal: text }, { path: "a.py", targets: [{ path: "a.py", symbol: "target" }] });
    assert.deepEqual(NAMES.filter((name) => goal.releases(name)), released);
  });
}
