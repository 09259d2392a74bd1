import { fenced, withinTokens } from "../../core/text.ts";
import { readBlocks } from "../../edit/reply/blocks.ts";
import { withoutReasoning } from "../../edit/reply/reasoning.ts";
import type { Message } from "../../model/model.ts";
import { flushLeft } from "../../syntax/excerpt.ts";
import { type Item, type Outline, ownerOf, stubOf } from "../../syntax/outline.ts";
import { SITE_SYSTEM_PROMPT } from "../sites/question.ts";

const MAX_CODE_TOKENS = 350;
const MAX_FEEDBACK_TOKENS = 120;

/** A definition as a question shows it: of a long one its start, and of a class its members' first lines. */
export function shownCode(outline: Outline, item: Item, code: string = flushLeft(outline, item)): string {
  const members = item.kind === "type" ? item.children.filter(({ name }) => name) : [];
  const head = stubOf(outline, item).replace(/ \.\.\.( \}| end)?$/, "");
  const text = members.length > 0
    ? [head, ...members.map((member) => outline.language.indent + stubOf(outline, member))].join("\n")
    : code;
  const owner = ownerOf(item);
  const where = owner ? `In \`${stubOf(outline, owner)}\`:\n` : "";
  return where + fenced(withinTokens(text, MAX_CODE_TOKENS), outline.language.fence);
}

/** An example goes first, as a finished turn: a small model follows its form, and does not take it for the task. */
export const symbolMessages = (
  ask: string,
  feedback: string | undefined,
  example?: { ask: string; reply: string },
): Message[] => [
  { role: "system", content: SITE_SYSTEM_PROMPT },
  ...example
    ? [{ role: "user", content: example.ask }, {
      role: "assistant",
      content: example.reply,
    }] satisfies Message[]
    : [],
  {
    role: "user",
    content: feedback
      ? `${ask}\n\nAn earlier try failed. ${withinTokens(feedback, MAX_FEEDBACK_TOKENS)}`
      : ask,
  },
];

/** A reply's blocks of code, or all of it if it has none. */
export function codeIn(reply: string): string[] {
  const text = withoutReasoning(reply);
  const blocks = readBlocks(text.split("\n")).map(({ code }) => code);
  return blocks.length > 0 ? blocks : [text.trim()];
}
