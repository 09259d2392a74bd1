import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromMarkdown, toMarkdown } from "../../src/chat/session/markdown.ts";
import { decodeDocument, printable } from "../../src/core/text.ts";
import type { ChatEntry } from "../../src/store/chats.ts";

const awkward = [
  "<!-- lex shown -->",
  '<!-- lex {"message":{"role":"user"}} -->',
  "-->",
  "\\",
  "\n",
  "\r\n",
  "\r",
  "```",
  "## You",
  "\0",
  "\x1b[2J",
  "\x9b",
  "\ud800",
  "\u2028",
  "日本",
  " ",
  "word",
];
const text = fc.array(fc.constantFrom(...awkward)).map((parts) => parts.join(""));
const entry: fc.Arbitrary<ChatEntry> = fc.tuple(fc.nat(3), text, text).map((
  [kind, content, other],
): ChatEntry =>
  [
    { message: { role: "user", content } },
    { message: { role: "user", content }, aside: true },
    {
      message: {
        role: "assistant",
        content,
        thinking: other,
        toolCalls: [{ id: "c1", name: other, arguments: { other } }],
      },
    },
    {
      message: { role: "tool", content, toolName: other, toolCallId: "c1" },
      card: { summary: other, ok: true, diff: other },
    },
  ][kind] as ChatEntry
);

Deno.test("any chat survives export and import exactly, in a file that is safe to print", async () => {
  await fc.assert(
    fc.property(text, fc.array(entry, { maxLength: 4 }), (title, entries) => {
      const chat = { title, state: { mode: "plan" as const, profile: title }, entries };
      const markdown = toMarkdown(chat);
      assert.equal(printable(markdown), markdown);
      const onWindows = new TextEncoder().encode(markdown.replaceAll("\n", "\r\n"));
      assert.deepEqual(fromMarkdown(decodeDocument(onWindows), "chat.md"), chat);
    }),
    { numRuns: 500, seed: 1 },
  );
});

const simple = toMarkdown({
  title: "Greeting",
  state: { runs: ["abc123"] },
  entries: [{ message: { role: "user", content: "Hello" } }, {
    message: { role: "assistant", content: "**Hi**" },
  }],
});

Deno.test("an export reads as Markdown, takes edits, and carries no undo records", () => {
  assert.equal(
    simple.replace(/<!--.*-->\n/g, ""),
    "# Greeting\n\n## You\n\nHello\n\n## Assistant\n\n**Hi**\n",
  );
  const { entries, state } = fromMarkdown(
    simple.replace("Hello", "Edited").replace('"state":{', '"state":{"runs":["x"]'),
    "chat.md",
  );
  assert.equal(entries[0]!.message.content, "Edited");
  assert.deepEqual(state, {});
});

const refused: [string, string, RegExp][] = [
  ["other Markdown", "# Notes\n", /its first line/],
  ["a newer format", simple.replace('"version":1', '"version":2'), /its first line/],
  ["a system message", simple.replace('"assistant"', '"system"'), /message 2/],
  ["a broken comment", simple.replace('"user"', "user"), /message 1/],
];
for (const [name, markdown, cause] of refused) {
  Deno.test(`import refuses ${name}`, () =>
    void assert.throws(() => fromMarkdown(markdown, "chat.md"), cause));
}
