import { languageOf } from "../../syntax/languages/registry.ts";
import { codeOf, definitionsOf, findSymbol, type Item, type Outline } from "../../syntax/outline.ts";
import { scopeOf, type SourceFile } from "../../syntax/scope.ts";
import { applyEdits, type Edit, insertion } from "../../text/spans.ts";
import type { Syntax } from "../../syntax/parsers.ts";

const NONSENSE = `)]} lex_broken_target = = {[( "\n`;

const functionsIn = (items: readonly Item[]): Item[] =>
  definitionsOf(items).filter((item) => item.kind === "function" && item.body);

/** The functions that differ from the `original`, or none if other code does too. */
function changedFunctions(outline: Outline, original: string): Item[] {
  const changed = (items: readonly Item[]): Item[] =>
    items.filter((item) =>
      item.kind !== "import" && item.kind !== "comment" && !original.includes(codeOf(outline, item))
    ).flatMap((item) => item.kind === "type" || item.kind === "namespace" ? changed(item.children) : [item]);
  const items = changed(outline.items);
  return items.every((item) => item.kind === "function" && item.body) ? items : [];
}

/**
 * The file with its target broken, so that any test that reaches the target fails. Where no symbol is named, the
 * target is the functions that differ from the `original`: a test that only loads the file does not reach them.
 */
export async function breakTarget(syntax: Syntax, file: SourceFile, original?: string): Promise<string> {
  const text = file.text ?? "";
  const { symbols, ranges } = scopeOf(file.targets);
  const outline = await syntax.outline(file);
  if (outline?.language.failure) {
    const bodies = symbols.length > 0 && ranges.length === 0
      ? symbols.map((symbol) => functionsIn(findSymbol(outline, symbol)))
      : [original ? changedFunctions(outline, original) : []];
    if (bodies.every((found) => found.length > 0)) {
      return applyEdits(text, [...new Set(bodies.flat())].map((item) => breakBody(outline, item)));
    }
  }
  const { openingTag, grammar, isMarkup } = languageOf(file.path, text);
  return (openingTag ? `${openingTag} ` : "") + NONSENSE + (grammar && !isMarkup ? text : "");
}

function breakBody({ text, language }: Outline, item: Item): Edit {
  const [body, failure] = [item.body!, language.failure!];
  return language.breakBody?.(body, failure, text) ??
    (body.isExpression ? { ...body, text: `{ ${failure} }` } : insertion(body.start, ` ${failure}`));
}
