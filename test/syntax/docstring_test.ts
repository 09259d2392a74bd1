import assert from "node:assert/strict";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { viewFile } from "../../src/context/view_target.ts";
import { sourceFile, syntax } from "../edit/support.ts";

const PROSE = 'Counts the "items" that are still waiting in the queue.\n\nCancelled ones are left out.';
const fileWith = (prose: string, result: string) =>
  `class Queue:\n    def size(self):\n        """${
    prose.replace("\n\n", "\n\n        ")
  }\n        """\n        return ${result}\n`;
const file = sourceFile("q.py#Queue.size", fileWith(PROSE, "0"));

Deno.test("a long docstring is shown as prose, unless the goal is to change it", async () => {
  const view = (goal: string) => viewFile(syntax, file, { goal, maxTokens: 1000 });
  assert.partialDeepStrictEqual(await view("Implement size as its docstring says."), {
    apart: { code: "def size(self):\n    return 0", prose: PROSE },
  });
  assert.equal((await view("Correct the docstring.")).apart, undefined);
});

const AMENDED = PROSE.replace("left out", "counted too");
for (
  const [name, goal, given, expected] of [
    ["reworded unasked is put back", "Count them.", "Returns the size.", PROSE],
    ["amended is taken", "Count cancelled ones too.", AMENDED, AMENDED],
    ["reworded as asked is taken", "Shorten the docstring.", "Returns the size.", "Returns the size."],
  ]
) {
  Deno.test(`a docstring that is ${name}`, async () => {
    const reply = `\`\`\`python path=q.py\n${fileWith(given, "1")}\`\`\`\n`;
    assert.partialDeepStrictEqual(await applyReply(syntax, { reply, goal, files: [file] }), {
      files: [{ text: fileWith(expected, "1") }],
    });
  });
}

Deno.test("a method that comes flush left gets its docstring back at the right depth", async () => {
  for (const docstring of ["", '    """Returns the size."""\n']) {
    const reply = `\`\`\`python path=q.py\ndef size(self):\n${docstring}    return 1\n\`\`\`\n`;
    assert.partialDeepStrictEqual(await applyReply(syntax, { reply, goal: "Count them.", files: [file] }), {
      files: [{ text: fileWith(PROSE, "1") }],
    });
  }
});
