import type { Item, Parsed } from "./item.ts";
import type { Language } from "./language.ts";
import { readSymbol, spelledAmong } from "./symbol.ts";
import { indentBefore, slice, type Span, withoutSpace, wordsOf } from "../text/spans.ts";

export type { Item, Lead } from "./item.ts";

export interface Fault {
  line: number;
  /** That line, trimmed. */
  text: string;
}

/** A parsed text. It holds nothing of the syntax tree. */
export interface Outline extends Parsed {
  language: Language;
  faults: Fault[];
  /** The strings that cover several lines, in order: their lines must never be indented afresh. */
  strings: Span[];
}

export type Parse = (text: string) => Outline;

export const isDefinition = (item: Item): boolean =>
  item.kind === "function" || item.kind === "type" || item.kind === "value";

export const allItems = (items: readonly Item[]): Item[] =>
  items.flatMap((item) => [item, ...allItems(item.children)]);

/** The items, with the members of a namespace in its place. */
export const throughNamespaces = (items: readonly Item[]): Item[] =>
  items.flatMap((item) => item.kind === "namespace" ? throughNamespaces(item.children) : [item]);

/** Every definition but those inside a function. */
export const definitionsOf = (items: readonly Item[]): Item[] =>
  items.flatMap((item) => [
    ...isDefinition(item) ? [item] : [],
    ...item.kind === "function" ? [] : definitionsOf(item.children),
  ]);

/** The variables of a script that is all statements. They come and go with those, unlike definitions. */
export function scriptVariables({ items, text }: Outline): Set<Item> {
  const isScript = items.some(({ kind }) => kind === "statement") &&
    definitionsOf(items).every(({ kind }) => kind === "value");
  const isVariable = (item: Item): boolean =>
    item.kind === "value" && /^[a-z]/.test(item.name) && !text.startsWith("export", item.code.start);
  return new Set(isScript ? items.filter(isVariable) : []);
}

export const ancestorsOf = (item: Item): Item[] =>
  item.parent ? [item.parent, ...ancestorsOf(item.parent)] : [];

/** The definition or statement that holds `item`. */
export const ownerOf = (item: Item): Item | undefined =>
  ancestorsOf(item).find((ancestor) => ancestor.kind !== "namespace");

export const outermost = (item: Item): Item =>
  ancestorsOf(item).findLast((ancestor) => ancestor.kind !== "namespace") ?? item;

export const symbolOf = (item: Item): string => item.path.join(".");

export const namesOf = (item: Item): string[] =>
  item.kind === "namespace"
    ? [item.name, ...item.children.flatMap(namesOf)].filter(Boolean)
    : [item.name, ...item.aliases].filter(Boolean);

export const codeOf = (outline: Outline, item: Item): string => slice(outline.text, item.code);

export const indentOfItem = (outline: Outline, item: Item): string =>
  indentBefore(outline.text, item.start) ?? "";

/** `A.b`, `A::b`, `A#b` and `(*A).b` all give `A` and `b`. */
export const splitSymbol = (symbol: string): string[] => readSymbol(symbol).parts;

export const endsWith = (path: readonly string[], tail: readonly string[]): boolean =>
  tail.length <= path.length && tail.every((part, index) => part === path[path.length - tail.length + index]);

/** Its path with the namespaces in. */
export function fullPathOf(item: Item): string[] {
  const namespaces = ancestorsOf(item).filter(({ kind }) => kind === "namespace").reverse();
  return [...namespaces.flatMap(({ name }) => splitSymbol(name)), ...item.path];
}

/** The definitions that a symbol stands for: overloads, a getter with its setter, a prototype with its body. */
export function findSymbol(outline: Outline, symbol: string): Item[] {
  const spelling = readSymbol(symbol);
  const owners = spelling.parts.slice(0, -1);
  const named = allItems(outline.items).filter((item) =>
    isDefinition(item) && namesOf(item).includes(spelling.parts.at(-1)!)
  );
  const owned = named.filter((item) => endsWith(fullPathOf(item).slice(0, -1), owners));
  // `Display::fmt` names the trait in the place of the type, and `Jar.empty` passes over a companion object.
  const found = owned.length > 0
    ? owned
    : named.filter(({ parent, variant }) =>
      wordsOf(`${parent?.variant} ${variant}`).has(owners.at(-1)!) ||
      (parent?.variant === "companion" && endsWith(fullPathOf(parent).slice(0, -1), owners))
    );
  const depth = found.reduce((least, item) => Math.min(least, item.path.length), Infinity);
  const nearest = found.filter((item) => item.path.length === depth);
  const functions = nearest.filter((item) => item.kind === "function");
  return spelledAmong(functions.length > 0 ? functions : nearest, spelling, (item) => headsOf(outline, item));
}

/** What stands before the body of an item and of each of its owners, without white space. */
export const headsOf = ({ text }: Outline, item: Item): string =>
  [item, ...ancestorsOf(item)].map(({ code, body }) =>
    withoutSpace(text.slice(code.start, body?.start ?? code.end))
  )
    .join(" ");

/** A definition on one line, its body left out. */
export function stubOf(outline: Outline, item: Item): string {
  const end = item.body && !item.body.isExpression ? item.body.start : item.code.end;
  const head = outline.text.slice(item.code.start, Math.min(end, item.code.start + 400));
  if (end === item.code.end) {
    const [first = ""] = head.split("\n");
    return first.length === end - item.code.start ? first : `${first.slice(0, 100)} ...`;
  }
  const signature = head.replace(/\s+/g, " ").replace(/([(]) |,? ([)])/g, "$1$2").trimEnd();
  return `${signature} ...${signature.endsWith("{") ? " }" : outline.language.block === "end" ? " end" : ""}`;
}
