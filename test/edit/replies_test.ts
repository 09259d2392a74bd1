import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { answerIsComplete } from "../../src/edit/reply/answer_end.ts";
import { applyReply } from "../../src/edit/apply_reply.ts";
import { decodeSource, encodeSource } from "../../src/text/encoding.ts";
// The cases and their wanted results are model-labelled.
import replies from "./replies.json" with { type: "json" };
import { sourceFile, syntax } from "./support.ts";

interface Case {
  name: string;
  disk: Record<string, string>;
  files: string[];
  goal: string;
  reply: string;
  want: Record<string, string> | null;
  end?: string;
  exit?: number;
  compare?: string;
  encoding?: string;
}

// A reply that did not end properly never reaches applyReply.
for (const test of (replies as unknown as Case[]).filter(({ end }) => !end)) {
  const encoding = test.encoding ? "latin1" : "utf8";
  const bytesOf = (path: string) => path in test.disk ? Buffer.from(test.disk[path]!, encoding) : null;
  const files = test.files.map((target) => {
    const { path } = sourceFile(target, null);
    const bytes = bytesOf(path);
    return sourceFile(target, bytes && decodeSource(bytes, path));
  });
  const apply = (reply: string) => applyReply(syntax, { reply, goal: test.goal, files });

  Deno.test(`applyReply() reads ${test.name}`, async () => {
    const outcome = await apply(test.reply);
    const kind = test.want
      ? "edited"
      : test.exit === 6
      ? "unchanged"
      : test.exit === 4
      ? "cannot"
      : "no_code";
    assert.equal(outcome.kind, kind, JSON.stringify(outcome));
    if (outcome.kind !== "edited") return;
    const compared = (text: string) => test.compare ? text.split("\n").filter(Boolean).join("\n") : text;
    assert.deepEqual(
      outcome.files.map((
        { path, text },
      ) => [path, compared(Buffer.from(encodeSource(text, bytesOf(path), path)).toString(encoding))]),
      Object.entries(test.want!).map(([path, text]) => [path, compared(text)]),
    );
  });

  Deno.test(`answerIsComplete() cuts nothing that matters from ${test.name}`, async () => {
    const reply = `${test.reply}${
      test.reply.endsWith("```") ? "\n\nThis function uses the usual formula." : ""
    }`;
    const outcomeOf = async (text: string) => ({ ...await apply(text), warnings: [] });
    const whole = await outcomeOf(reply);
    for (let length = 0; length <= reply.length; length++) {
      if (answerIsComplete(reply.slice(0, length), files, ["area"])) {
        assert.deepEqual(await outcomeOf(reply.slice(0, length)), whole);
      }
    }
  });
}

Deno.test("answerIsComplete() ends a reply that goes on to copy the tests", async () => {
  const files = [sourceFile("a.py#a", "def a():\n    return 0\n\n\ndef b():\n    return 0\n")];
  const answer =
    "```python path=a.py\ndef a():\n    return 1\n```\n\n```python path=a.py\ndef b():\n    return 0\n```\n\n";
  const reply = `${answer}\`\`\`python path=test_a.py\ndef test_a():\n`;
  assert.deepEqual([answer, reply].map((text) => answerIsComplete(text, files, ["a"])), [false, true]);
  assert.partialDeepStrictEqual(await applyReply(syntax, { reply, goal: "Return 1.", files }), {
    files: [{ text: files[0]!.text!.replace("0", "1") }],
  });
});
