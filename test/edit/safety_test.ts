import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { definitionsOf, symbolOf } from "../../src/syntax/outline.ts";
import { decodeSource, encodeSource } from "../../src/text/encoding.ts";
import { SAMPLES } from "./samples.ts";
import { block, SEEDED, sourceFile, syntax } from "./support.ts";

const rustTwin = (trait: string) =>
  `impl ${trait} for Box {\n    fn size(&self) -> u8 {\n        return 0;\n    }\n}\n`;
const cTwin = (call: string) => `int size(void) {\n    ${call}();\n    return 0;\n}\n`;
const javaTwin = (type: string) => `    int size(${type} a) {\n        return 0;\n    }\n`;

/** Files whose definitions share a name. `symbol` is the first of them. */
const TWINS = [
  { path: "t.rs", symbol: "Box.size@Wide", text: `${rustTwin("Wide")}\n${rustTwin("Tall")}` },
  { path: "t.c", symbol: "size@1", text: `#ifdef WIDE\n${cTwin("wide")}#else\n${cTwin("tall")}#endif\n` },
  { path: "T.java", symbol: "T.size(int)", text: `class T {\n${javaTwin("int")}\n${javaTwin("char")}}\n` },
  {
    path: "t.rb",
    symbol: "A.size",
    text: "class A\n  def size\n    return 0\n  end\nend\n\nclass B\n  def size\n    return 0\n  end\nend\n",
  },
];

const NOISE = ["", "...", "}", "=======", "</think>", "<|im_end|>", "That is all there is to it.", "```"];

/** Each is given new lines, and the old lines that they were made from. */
const FORMS: ((path: string, code: string, old: string) => string)[] = [
  (_, code) => block(code),
  (_, code) => code,
  (path, code) => `\`\`\`path=${path}\n${code}`,
  (_, code) => block(code.split("\n").map((line, at) => `${at + 1}|${line}`).join("\n")),
  (_, code, old) => `<think>\n${block(old)}\n</think>\n${block(code)}`,
  (_, code, old) => block(`<<<<<<< SEARCH\n${old}\n=======\n${code}\n>>>>>>> REPLACE`),
  (path, code, old) =>
    `*** Begin Patch\n*** Update File: ${path}\n${old.replace(/^/gm, "-")}\n${
      code.replace(/^/gm, "+")
    }\n*** End Patch`,
  (path, content) => `[TOOL_CALLS]write_file[ARGS]${JSON.stringify({ path, content })}`,
];

/** A stretch of a file with its values changed, some lines lost and some noise added, in any form. */
const anyReply = fc.record({
  sample: fc.oneof(fc.constantFrom(...SAMPLES), fc.constantFrom(...TWINS)),
  form: fc.constantFrom(...FORMS),
  isWhole: fc.boolean(),
  stretch: fc.tuple(fc.nat(1000), fc.nat(1000)),
  lost: fc.oneof(fc.constant([0, 0]), fc.tuple(fc.nat(1000), fc.nat(5))),
  noise: fc.array(fc.tuple(fc.nat(1000), fc.constantFrom(...NOISE)), { maxLength: 1 }),
}).map(({ sample: { path, symbol, text }, form, isWhole, stretch, lost, noise }) => {
  const all = text.trimEnd().split("\n");
  const [from, to] = stretch.map((at) => at % all.length).sort((a, b) => a - b);
  const old = isWhole ? all : all.slice(from, to! + 1);
  const lines = old.map((line) => line.replace(/\b0\b/, "42").replace(/\b([ab])\(\)/, "$1(1)"));
  lines.splice(lost[0]! % lines.length, lost[1]);
  for (const [at, line] of noise) lines.splice(at % (lines.length + 1), 0, line);
  return { path, symbol, text, reply: form(path, lines.join("\n"), old.join("\n")) };
});

async function resultOf(target: string, text: string, reply: string): Promise<string | undefined> {
  const outcome = await applyReply(syntax, { reply, goal: "Return 42.", files: [sourceFile(target, text)] });
  return outcome.kind === "edited" ? outcome.files[0]!.text : undefined;
}

Deno.test("whatever the reply, the bytes outside its target stay", async () => {
  let edits = 0;
  await fc.assert(
    fc.asyncProperty(anyReply, async ({ path, symbol, text, reply }) => {
      // A byte order mark, and every other line ended as on Windows.
      const onDisk = (part: string) => Buffer.from(`\ufeff${part.replace(/\n([^\n]*\n?)/g, "\r\n$1")}`);
      const bytes = onDisk(text);
      const result = await resultOf(`${path}#${symbol}`, decodeSource(bytes, path), reply);
      if (result === undefined) return;
      edits++;
      const target = definitionsOf((await syntax.outline({ path, text }))!.items)
        .find(({ name }) => name === "size")!;
      const [start, end] = [target.start, text.indexOf("\n", target.end) + 1]
        .map((at) => onDisk(text.slice(0, at)).length);
      const written = Buffer.from(encodeSource(result, bytes, path));
      assert.equal(written.subarray(0, start).toString(), bytes.subarray(0, start).toString());
      assert.equal(
        written.subarray(written.length - bytes.length + end!).toString(),
        bytes.subarray(end).toString(),
      );
    }),
    SEEDED,
  );
  assert.ok(edits > SEEDED.numRuns / 8, `only ${edits} replies were usable`);
});

Deno.test("whatever the reply, a file loses no definition and gains no syntax error", async () => {
  let edits = 0;
  await fc.assert(
    fc.asyncProperty(anyReply, async ({ path, text, reply }) => {
      const result = await resultOf(path, text, reply);
      if (result === undefined) return;
      edits++;
      const [before, after] = [
        (await syntax.outline({ path, text }))!,
        (await syntax.outline({ path, text: result }))!,
      ];
      const left = definitionsOf(after.items).map(symbolOf);
      for (const symbol of definitionsOf(before.items).map(symbolOf)) {
        assert.ok(left.includes(symbol), `${symbol} is gone from:\n${result}`);
        left.splice(left.indexOf(symbol), 1);
      }
      assert.deepEqual(after.faults, []);
    }),
    SEEDED,
  );
  assert.ok(edits > SEEDED.numRuns / 8, `only ${edits} replies were usable`);
});
