import type { Target } from "../packet/packet.ts";
import { editSymbols } from "./code/edit_symbols.ts";
import { newFault } from "../syntax/faults.ts";
import { intentOf } from "../packet/intent.ts";
import { addImports, bindingsIn, importsIn } from "./code/imports.ts";
import { definitionsOf, findSymbol, type Item, type Outline, symbolOf } from "../syntax/outline.ts";
import { scopeOf } from "../syntax/scope.ts";
import { slice } from "../text/spans.ts";
import type { Syntax } from "../syntax/parsers.ts";
import { Unusable } from "./reply/unusable.ts";

interface Drift {
  path: string;
  targets: Target[];
  /** The file as the run found it, as the run left it, and as it is now. */
  base: string;
  proposed: string;
  current: string;
}

/**
 * Makes a run's change to its symbols again, in a file that has changed since. Null when the targets are no
 * symbols, when their own text changed, or when the two changes clash.
 */
export async function resplice(syntax: Syntax, { path, targets, ...texts }: Drift): Promise<string | null> {
  const { whole, symbols, ranges } = scopeOf(targets);
  const parse = await syntax.parserFor({ path, text: texts.base });
  if (whole || ranges.length > 0 || !parse) return null;
  const [base, proposed, current] = [parse(texts.base), parse(texts.proposed), parse(texts.current)];
  const textOf = (outline: Outline, items: Item[]): string =>
    items.map((item) => slice(outline.text, item)).join("\n");
  const targetText = (outline: Outline): string =>
    textOf(outline, symbols.flatMap((symbol) => findSymbol(outline, symbol)));
  if (targetText(base) !== targetText(current)) return null;

  const [inBase, inProposed, inCurrent] = [base, proposed, current].map(({ items }) =>
    Map.groupBy(definitionsOf(items), symbolOf)
  );
  const added = [...inProposed!.keys()].filter((symbol) => !inBase!.has(symbol));
  const clashes = (symbol: string): boolean =>
    inCurrent!.has(symbol) &&
    textOf(current, inCurrent!.get(symbol)!) !== textOf(proposed, inProposed!.get(symbol)!);
  if (added.some(clashes)) return null;

  // The change is replayed as a reply would be, with an intent that lets go of all that the run let go of.
  const remove = [...inBase!.keys()].filter((symbol) => !inProposed!.has(symbol)).map((symbol) => ({
    path,
    symbol,
  }));
  const intent = {
    ...intentOf({ goal: "", remove }, { path, targets }),
    changesDocs: true,
    takesOut: () => true,
  };
  const isGone = (item: Item): boolean => inBase!.has(symbolOf(item)) && !inCurrent!.has(symbolOf(item));
  const items = proposed.items.filter((item) => item.kind !== "import" && !(item.name && isGone(item)));
  const had = new Set(bindingsIn(base, importsIn(base.items)).map(({ key }) => key));
  const imports = bindingsIn(proposed, importsIn(proposed.items)).filter(({ key }) => !had.has(key));
  try {
    const code = { outline: proposed, items, members: new Set<Item>(), isPartial: false };
    const spliced = parse(editSymbols(parse, current, code, symbols, intent).text);
    // What is new but no helper, such as a target under its new name.
    const missing = added.filter((symbol) => findSymbol(spliced, symbol).length === 0);
    const merged = addImports(parse(editSymbols(parse, spliced, code, missing, intent).text), imports);
    const result = parse(current.language.tidy?.(current, parse(merged)) ?? merged);
    return newFault(current, result) || targetText(result) !== targetText(proposed) ? null : result.text;
  } catch (error) {
    if (error instanceof Unusable) return null;
    throw error;
  }
}
