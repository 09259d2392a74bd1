import assert from "node:assert/strict";
import { breakTarget } from "../../src/verify/doubts/break_target.ts";
import { definitionsOf } from "../../src/syntax/outline.ts";
import { resplice } from "../../src/edit/resplice.ts";
import { Excerpt } from "../../src/syntax/excerpt.ts";
import { viewFile } from "../../src/context/view_target.ts";
import { SAMPLES } from "./samples.ts";
import { block, edited, sourceFile, syntax } from "./support.ts";

for (const { path, symbol, text, method, line, shell } of SAMPLES) {
  const target = `${path}#${symbol}`;
  const want = text.replace(...line);
  const indented = method.replace(/^/gm, "    ");
  const mark = /\.(py|rb|sh)$/.test(path) ? "#" : "//";
  const inShell = (inner: string) => shell ? `${shell[0]}\n${inner}\n${shell[1]}` : method;
  const replies: Record<string, string> = {
    "the method alone": block(method),
    "the method still indented": block(indented),
    "the method in a shell of its class": block(inShell(indented)),
    "the rest elided": block(inShell(`    ${mark} ... existing code ...\n\n${indented}\n\n    ${mark} ...`)),
    "the whole file": block(want),
    "an unclosed fence": `Here it is:\n\`\`\`\n${method}\n`,
    "the old code, then the new": `Before:\n${block(text)}\nAfter:\n${block(method)}`,
    "search and replace": block(`<<<<<<< SEARCH\n${line[0]}\n=======\n${line[1]}\n>>>>>>> REPLACE`),
  };
  for (const [form, reply] of Object.entries(replies)) {
    Deno.test(`${path}: ${form} changes one line`, async () => {
      assert.equal(await edited(target, text, reply), want);
      assert.equal(await edited(path, text, reply, "Make size return 42."), want);
    });
  }

  Deno.test(`${path}: a body alone changes one line`, async () => {
    assert.equal(await edited(target, text, block(line[1])), want);
  });

  Deno.test(`${path}: prose and broken code are refused`, async () => {
    for (const code of ["I have updated the method, as you asked.", method.replace("42", "(42")]) {
      for (const entry of [target, path]) assert.match(await edited(entry, text, block(code)), /^no_code/);
    }
  });

  Deno.test(`${path}: a missing symbol is created beside its kind`, async () => {
    const result = await edited(
      target.replace("size", "depth"),
      text,
      block(method.replace("size", "depth")),
    );
    const outline = (await syntax.outline({ path, text: result }))!;
    const ownerOf = (name: string) =>
      definitionsOf(outline.items).find((item) => item.name === name)?.path.slice(0, -1);
    assert.deepEqual([ownerOf("depth"), outline.faults], [ownerOf("size") ?? "size is gone", []], result);
    assert.equal(
      result.replace(/\s/g, "").replace(method.replace("size", "depth").replace(/\s/g, ""), ""),
      text.replace(/\s/g, ""),
    );
  });

  Deno.test(`${path}: the view, handed back with its context, changes only what was changed`, async () => {
    const view = await viewFile(syntax, sourceFile(target, text), { goal: "Return 42.", maxTokens: 2000 });
    assert.match(view.editable, /How many/);
    assert.doesNotMatch(view.editable, /shut/);
    const outline = (await syntax.outline({ path, text }))!;
    const context = new Excerpt(outline, Infinity);
    context.addCode(definitionsOf(outline.items).find(({ name }) => /shut/i.test(name))!, Infinity);
    assert.match(`${context}`, /shut/i);
    assert.equal(await edited(target, text, block(view.editable)), "unchanged");
    assert.equal(
      await edited(target, text, `${block(`${context}`)}\n${block(view.editable.replace(...line))}`),
      want,
    );
  });

  Deno.test(`${path}: a change is spliced again after drift elsewhere, but not in the target`, async () => {
    const drift = { path, targets: sourceFile(target, text).targets, base: text, proposed: want };
    const renamed = (source: string) => source.replace("shut", "close");
    assert.equal(await resplice(syntax, { ...drift, current: renamed(text) }), renamed(want));
    assert.equal(await resplice(syntax, { ...drift, current: text.replace("return 0", "return 7") }), null);
  });

  Deno.test(`${path}: a broken symbol still parses, and a broken file does not`, async () => {
    const faults = async (entry: string, original?: string) =>
      (await syntax.outline({ path, text: await breakTarget(syntax, sourceFile(entry, text), original) }))!
        .faults;
    assert.notEqual(await breakTarget(syntax, sourceFile(target, text)), text);
    assert.deepEqual(await faults(target), []);
    assert.notDeepEqual(await faults(path, text), []);
  });
}
