import { isInlineTest } from "../../syntax/inline_tests.ts";
import { isTestPath, languageOf } from "../../syntax/languages/registry.ts";
import {
  allItems,
  ancestorsOf,
  definitionsOf,
  findSymbol,
  type Item,
  type Outline,
  symbolOf,
} from "../../syntax/outline.ts";
import { scopeOf, type SourceFile } from "../../syntax/scope.ts";
import { applyEdits, type Edit, insertion, slice } from "../../text/spans.ts";
import type { Syntax } from "../../syntax/parsers.ts";

const NONSENSE = `)]} lex_broken_target = = {[( "\n`;

/** A part of a change that some test must reach. */
export interface Subject {
  /** The path, with the symbol if the packet names one. */
  name: string;
  /** Calling any of them reaches it. With none, loading the file does. */
  functions: Item[];
}

const functionsIn = (items: readonly Item[]): Item[] =>
  definitionsOf(items).filter((item) => item.kind === "function" && item.body);

/** What a function does, whatever its documentation says. */
function behaviourOf({ text }: Outline, item: Item): string {
  const { code, docstring, leads } = item;
  const spans = docstring ? [{ ...code, end: docstring.start }, { ...code, start: docstring.end }] : [code];
  return [
    symbolOf(item),
    ...[...leads.filter(({ kind }) => kind === "decorator"), ...spans].map((span) => slice(text, span)),
  ]
    .join("\n").replace(/\s*\n/g, "\n").trim();
}

/** Each changed symbol that the packet names; or else the changed functions together; or else the file. */
export async function subjectsOf(syntax: Syntax, file: SourceFile, original?: string): Promise<Subject[]> {
  const outline = await syntax.outline(file);
  if (!outline) return [{ name: file.path, functions: [] }];
  const old = original === undefined ? undefined : await syntax.outline({ ...file, text: original });
  const known = new Set(
    old && allItems(old.items).map((item) => item.kind === "function" && behaviourOf(old, item)),
  );
  const isOwnTest = (item: Item): boolean =>
    !isTestPath(file.path) && [item, ...ancestorsOf(item)].some((each) => isInlineTest(outline, each));
  const changed = (items: readonly Item[]): Item[] =>
    functionsIn(items).filter((item) => !known.has(behaviourOf(outline, item)));
  const named = scopeOf(file.targets).symbols
    .map((symbol) => ({ name: `${file.path}#${symbol}`, functions: changed(findSymbol(outline, symbol)) }))
    .filter(({ functions }) => functions.length > 0);
  if (named.length > 0) return named;
  const all = changed(outline.items);
  return [{
    name: file.path,
    functions: all.every(isOwnTest) ? all : all.filter((item) => !isOwnTest(item)),
  }];
}

/** The file with its subjects broken, so that any test that reaches one of them fails. */
export async function breakTarget(syntax: Syntax, file: SourceFile, original?: string): Promise<string> {
  const text = file.text ?? "";
  const outline = await syntax.outline(file);
  const functions = new Set((await subjectsOf(syntax, file, original)).flatMap(({ functions }) => functions));
  if (outline?.language.failure && functions.size > 0) {
    return applyEdits(text, [...functions].map((item) => breakBody(outline, item)));
  }
  const { openingTag, grammar, isMarkup } = languageOf(file.path, text);
  return (openingTag ? `${openingTag} ` : "") + NONSENSE + (grammar && !isMarkup ? text : "");
}

function breakBody({ text, language }: Outline, item: Item): Edit {
  const [body, failure] = [item.body!, language.failure!];
  return language.breakBody?.(body, failure, text) ??
    (body.isExpression ? { ...body, text: `{ ${failure} }` } : insertion(body.start, ` ${failure}`));
}
