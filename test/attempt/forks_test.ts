import assert from "node:assert/strict";
import { forksOf, rejoined } from "../../src/attempt/forks.ts";

/** A reply in which the model weighed `text` where `|` stands. */
const weighing = (marked: string, text: string, chance = 0.2) => ({
  content: marked.replace("|", ""),
  alternatives: [{ at: marked.indexOf("|"), text, chance }],
});

Deno.test("forksOf() starts a reply anew from a token that the model weighed", () => {
  const reply = weighing("def f(s):\n    return s.strip('#'|)\n", " +");
  assert.deepEqual(forksOf(reply, "#"), [
    { opening: "def f(s):\n    return s.strip('#' +", left: "    return s.strip('#')\n", chance: 0.2 },
  ]);
  assert.equal(forksOf(reply, "#", { chance: 0.5 })[0].chance, 0.1);
  assert.deepEqual(forksOf(reply, "#", { chance: 0.1 }), []);
});

for (
  const [what, marked, text] of [
    ["the signature", "def f(|s):\n", "text"],
    ["a comment", "def f():\n    x = 1  # |one\n", "an"],
    ["a string", "def f():\n    raise E('no| way')\n", " good"],
    ["a docstring", 'def f():\n    """\n    Adds| up.\n    """\n', " all"],
    ["the start of a comment", "def f():\n   | return\n", " #"],
    ["white space", "def f():\n    x = 1|\n", " \n\n"],
  ]
) {
  Deno.test(`forksOf() makes no fork in ${what}`, () => {
    assert.deepEqual(forksOf(weighing(marked, text), "#"), []);
  });
}

Deno.test("rejoined() takes the rest from the old reply, at the first line that tells where the model is", () => {
  const fork = {
    opening: "def f(x):\n    if",
    left: "    y = x.size\n    x.step()\n    x.step()\n    else:\n    return y\n```",
  };
  const guard = "def f(x):\n    if not x:\n        return 0\n";
  assert.equal(rejoined(`${guard}    y = x.size\n`, fork), guard + fork.left);
  for (const next of ["", "    y = x.size", "    x.step()\n", "    else:\n"]) {
    assert.equal(rejoined(guard + next, fork), undefined, next);
  }
});
