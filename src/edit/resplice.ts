import type { Target } from "../packet/packet.ts";
import { editSymbols } from "./code/edit_symbols.ts";
import { newFault } from "../syntax/faults.ts";
import { intentOf } from "../packet/intent.ts";
import { addImports, newBindings } from "./code/imports.ts";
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
  const gone = [...inBase!.keys()].filter((symbol) => !inProposed!.has(symbol));
  const wishes = { goal: "", remove: gone.map((symbol) => ({ path, symbol })) };
  const intent = { ...intentOf(wishes, { path, targets }), changesDocs: true, takesOut: () => true };
  const isGone = (item: Item): boolean => inBase!.has(symbolOf(item)) && !inCurrent!.has(symbolOf(item));
  const items = proposed.items.filter((item) => item.kind !== "import" && !(item.name && isGone(item)));
  try {
    const code = { outline: proposed, items, members: new Set<Item>(), isPartial: false };
    const spliced = parse(editSymbols({ parse, path, file: current, intent }, code, symbols).text);
    // What is new but no helper, such as a target under its new name.
    const missing = added.filter((symbol) => findSymbol(spliced, symbol).length === 0);
    const { text } = editSymbols({ parse, path, file: spliced, intent }, code, missing);
    const merged = addImports(parse(text), newBindings(base, proposed));
    const result = parse(current.language.tidy?.(current, parse(merged)) ?? merged);
    return newFault(current, result) || targetText(result) !== targetText(proposed) ? null : result.text;
  } catch (error) {
    if (error instanceof Unusable) return null;
    throw error;
  }
}
