import { estimateTokens, fenced } from "../../core/text.ts";
import { flushLeft } from "../../syntax/excerpt.ts";
import { definitionsOf, ownerOf, stubOf } from "../../syntax/outline.ts";
import { withoutSpace } from "../../text/spans.ts";
import { readAnswer } from "../sites/read_answer.ts";
import { codeIn, symbolMessages } from "./ask_symbol.ts";
import type { SymbolKind } from "./symbols.ts";

/** Puts the goal to each function and method, once. */
export const everySymbol = (goal: string): SymbolKind => ({
  choose: ({ outline }) =>
    definitionsOf(outline.items).filter(({ kind, body }) => kind === "function" && body),
  question(scene, item, { outline }) {
    const code = flushLeft(outline, item);
    const owner = ownerOf(item);
    const ask = `Code from ${scene.file.path}${owner ? `, in \`${stubOf(outline, owner)}\`` : ""}:\n` +
      `${fenced(code, outline.language.fence)}\n${goal}\nReply with the whole of \`${item.name}\`.`;
    const span = scene.file.wholeLines(item);
    return Promise.resolve({
      messages: symbolMessages(ask, scene.feedback),
      span,
      maxOutputTokens: Math.ceil(estimateTokens(code) * 1.5) + 200,
      read: (reply) =>
        scene.failures > 0 && codeIn(reply).every((block) => withoutSpace(block) === withoutSpace(code))
          ? Promise.resolve({ stays: "the model found nothing to change" })
          : readAnswer(reply, scene, { span, heads: [] }),
    });
  },
});
