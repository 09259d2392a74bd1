import { estimateTokens, fenced } from "../../core/text.ts";
import { isComment } from "../../syntax/nodes.ts";
import {
  allItems,
  definitionsOf,
  indentOfItem,
  type Item,
  type Outline,
  type Parse,
  symbolOf,
} from "../../syntax/outline.ts";
import { applyEdits, indentBefore, slice } from "../../text/spans.ts";
import { codeIn, shownCode, symbolMessages } from "./ask_symbol.ts";
import { commentFor, documentationOf, documenting, openingComment, proseIn, styleOf } from "./comments.ts";
import { isSameCode } from "./same_code.ts";
import { nodeOf, type ParsedFile, type SymbolKind } from "./symbols.ts";

const MAX_EXAMPLE_TOKENS = 160;
const COMMENT_TOKENS = 250;
const DECLARES_TYPE = /^type_(?:alias|spec|declaration)|^(?:struct|enum|union|interface)_/;

/** Functions, methods and types. What implements a trait, or stands in an object, is documented where it is declared. */
function documentable(file: ParsedFile): Item[] {
  const isType = (item: Item): boolean => {
    const node = nodeOf(file, item);
    return DECLARES_TYPE.test((node.childForFieldName("declaration") ?? node).type);
  };
  return definitionsOf(file.outline.items).filter((item) =>
    (item.kind !== "value" || isType(item)) && !item.variant.startsWith("impl") &&
    item.parent?.kind !== "value" &&
    !item.parent?.variant.startsWith("impl ") && indentBefore(file.outline.text, item.start) !== undefined
  );
}

/** One comment serves a getter and its setter, and a function and its declarations. */
function choose(file: ParsedFile): Item[] {
  const { outline } = file;
  const keyOf = (item: Item): string =>
    symbolOf(item) + (outline.language.signature === "overloads" ? `(${item.parameters})` : "");
  return [...Map.groupBy(documentable(file), keyOf).values()]
    .filter((same) => !same.some((item) => documentationOf(outline, item)))
    .map((same) => same.find(({ variant }) => variant !== "overload") ?? same[0]!)
    .sort((a, b) => a.start - b.start);
}

/** What a reply says of the definition, whether it holds only the comment or the code too. */
function proseOfReply(reply: string, name: string, parse: Parse): string | undefined {
  for (const code of codeIn(reply)) {
    const { language } = parse("");
    const readings = [code, ...language.readings?.(code.split("\n"), (text) => text) ?? []].map(parse);
    const [own] = readings.flatMap((outline) =>
      allItems(outline.items).filter((item) => item.name === name).flatMap((item) => {
        const span = documentationOf(outline, item);
        return span ? [slice(outline.text, span)] : [];
      })
    );
    const comment = own ?? openingComment(code);
    if (comment && proseIn(comment)) return proseIn(comment);
  }
}

/** The file's first documented definition of that kind that is short enough, so that the prompt's start seldom changes. */
function exampleIn(
  outline: Outline,
  items: readonly Item[],
): { item: Item; code: string; prose: string } | undefined {
  for (const item of items) {
    const span = documentationOf(outline, item);
    if (!span || estimateTokens(slice(outline.text, item)) > MAX_EXAMPLE_TOKENS) continue;
    const rest = outline.text.slice(item.start, span.start) +
      outline.text.slice(span.end, item.end).trimStart();
    const code = rest.replaceAll(`\n${indentOfItem(outline, item)}`, "\n");
    return { item, code, prose: proseIn(slice(outline.text, span)) };
  }
}

/** Asks only for the comment, and writes it in the file's own style. */
export const undocumented = (goal: string): SymbolKind => ({
  choose,
  remains: "Your reply held no comment.",
  question({ file: { path, text }, syntax, feedback }, item, file) {
    const { outline } = file;
    const { language } = outline;
    const all = documentable(file);
    const comments = all.flatMap((each) => documentationOf(outline, each) ?? []).map((span) =>
      slice(text, span)
    );
    const style = styleOf(comments, language.docComment ?? language.comment);
    const noun = language.isDocstring ? "docstring" : "doc comment";
    const askAbout = (each: Item, code?: string): string =>
      [
        goal,
        shownCode(outline, each, code),
        `Write a short ${noun} for \`${each.name}\`. Reply with the ${noun} alone, starting with ${style.opener}, and no code.`,
      ].filter(Boolean).join("\n");
    const example = exampleIn(outline, all.filter(({ kind }) => kind === item.kind));
    const shown = example &&
      {
        ask: askAbout(example.item, example.code),
        reply: fenced(commentFor(example.prose, style), language.fence),
      };
    return Promise.resolve({
      messages: symbolMessages(askAbout(item), feedback, shown),
      span: { start: item.start, end: item.code.start },
      maxOutputTokens: COMMENT_TOKENS + estimateTokens(shownCode(outline, item)),
      async read(reply) {
        const prose = proseOfReply(reply, item.name, (await syntax.parserFor({ path, text }))!);
        if (!prose) return { problem: `Your reply held no ${noun}.` };
        if (prose === example?.prose) return { problem: `That describes \`${example.item.name}\`.` };
        const edits = [documenting(outline, item, prose, style)];
        const isSame = await isSameCode(
          syntax,
          path,
          [text, applyEdits(text, edits)],
          (node) => isComment(node) || language.isDocstring?.(node) ? "skip" : undefined,
        );
        return isSame
          ? { edits }
          : { problem: "Write plain sentences.", why: "the comment would change the code" };
      },
    });
  },
});
