import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fenced } from "../../src/core/text.ts";
import { answerIsComplete } from "../../src/edit/reply/answer_end.ts";
import { readReply } from "../../src/edit/reply/read_reply.ts";
import { replaceExact } from "../../src/edit/lines/replace.ts";
import { definitionsOf, findSymbol, type Outline, symbolOf } from "../../src/syntax/outline.ts";
import { applyEdits } from "../../src/text/spans.ts";
import { SAMPLES } from "./samples.ts";
import { block, edited, SEEDED, sourceFile, syntax } from "./support.ts";

const lines = (...choices: string[]) =>
  fc.array(fc.constantFrom(...choices), { minLength: 1, maxLength: 12 });

Deno.test("any content comes out of its fence as it went in", () => {
  const content = lines("a", "", "  b", "```", "```sh", "~~~", "<think>", "$&", "# c", "````").map((all) =>
    ["x", ...all].join("\n").trimEnd()
  );
  fc.assert(
    fc.property(content, (code) => {
      const { pieces } = readReply(`Here:\n${fenced(code, "text path=a.txt")}\nDone.`, [
        sourceFile("a.txt", ""),
      ]);
      assert.deepEqual(pieces.map((piece) => piece.code), [code]);
    }),
    SEEDED,
  );
});

Deno.test("no reply, however jumbled, changes a byte around its symbol, loses a definition or leaves a syntax error", async () => {
  const jumbled = fc.constantFrom(...SAMPLES).chain((sample) => {
    const noise = lines(
      ...sample.text.split("\n"),
      sample.method,
      sample.method,
      "```",
      "...",
      "}",
      "</think>",
      "=======",
      "é",
    );
    return fc.tuple(
      fc.constant(sample),
      fc.boolean(),
      fc.oneof(noise, noise.map((all) => [all[0]!, sample.method, all.at(-1)!])),
    );
  });
  let edits = 0;
  await fc.assert(
    fc.asyncProperty(jumbled, async ([{ path, symbol, text }, namesFile, reply]) => {
      const result = await edited(namesFile ? path : `${path}#${symbol}`, text, block(reply.join("\n")));
      if (/^(no_code|unchanged)/.test(result)) return;
      edits++;
      const [before, after] = [
        (await syntax.outline({ path, text }))!,
        (await syntax.outline({ path, text: result }))!,
      ];
      const namesIn = ({ items }: Outline) => new Set(definitionsOf(items).map(symbolOf));
      assert.deepEqual([...namesIn(before).difference(namesIn(after))], [], result);
      assert.deepEqual(after.faults, []);
      if (namesFile) return;
      const around = (outline: Outline) =>
        applyEdits(outline.text, findSymbol(outline, symbol).map((item) => ({ ...item, text: "" })));
      assert.equal(around(after), around(before));
    }),
    // Shrinking a chained choice may never end.
    { ...SEEDED, numRuns: 300, endOnFailure: true },
  );
  assert.ok(edits > 20, `only ${edits} replies were usable`);
});

Deno.test("any choice of functions, in any order, changes just those", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const define = (name: string, value: number) => `def ${name}():\n    return ${value}\n`;
  await fc.assert(
    fc.asyncProperty(
      fc.shuffledSubarray(names, { minLength: 1, maxLength: 4 }),
      fc.boolean(),
      async (chosen, isWhole) => {
        const file = (changed: string[]) =>
          names.map((name) => `# ${name}\n${define(name, +changed.includes(name))}`).join("\n\n");
        const targets = isWhole ? "m.py" : chosen.map((name) => `m.py#${name}`).join("|");
        assert.equal(
          await edited(targets, file([]), block(chosen.map((name) => define(name, 1)).join("\n"))),
          file(chosen),
        );
      },
    ),
    { ...SEEDED, numRuns: 60 },
  );
});

Deno.test("replaceExact() takes the replacement as plain text, and a miss shows the nearest lines", () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a$&'`1\\]*$/), (text) => {
      assert.deepEqual(replaceExact("x = OLD;\n", "OLD", text), { kind: "replaced", text: `x = ${text};\n` });
    }),
    SEEDED,
  );
  const miss = replaceExact("one\ntwo\nthree\ntotal = price * count\nfive\n", "total = price + count", "");
  assert.match(
    miss.kind === "missed" ? miss.problem : "",
    /from line 3:\n```\nthree\ntotal = price \* count/,
  );
});

const TEXT = "def a():\n    return 0\n\n\ndef b():\n    return 0\n";
const ANSWER = block("def a():\n    return len([1])", "python");
const PROSE = "\n\nThis function counts the items.";
const endings: [name: string, targets: string[], reply: string, want: boolean][] = [
  ["an answer and the start of its explanation", ["m.py#a"], ANSWER + PROSE, true],
  ["an answer and the start of a sample", ["m.py#a"], `${ANSWER}\n\`\`\`python\nprint(a())\nprint(`, true],
  ["the whole file anew", ["m.py"], block(TEXT.replace("0", "1")) + PROSE, true],
  ["an open block", ["m.py#a"], ANSWER.slice(0, -3), false],
  ["a correction", ["m.py#a"], `${ANSWER}\nHmm, wait, that is not right at all`, false],
  ["open reasoning", ["m.py#a"], `<think>\n${ANSWER}${PROSE}`, false],
  ["an echo", ["m.py#a"], block("def a():\n    return 0") + PROSE, false],
  ["one of two symbols", ["m.py#a|m.py#b"], ANSWER + PROSE, false],
  ["one of two files", ["m.py#a", "n.js"], ANSWER + PROSE, false],
  ["a part of a whole file", ["m.py"], ANSWER + PROSE, false],
  ["a helper that is yet to come", ["m.py#a"], block("def a():\n    return helper()") + PROSE, false],
  ["an import that is yet to come", ["m.py#a"], block("def a():\n    return os.sep") + PROSE, false],
];
for (const [name, targets, reply, want] of endings) {
  Deno.test(`answerIsComplete() is ${want} after ${name}`, () => {
    assert.equal(answerIsComplete(reply, targets.map((target) => sourceFile(target, TEXT)), ["a"]), want);
  });
}
