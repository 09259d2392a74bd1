import type { Intent } from "../../packet/intent.ts";
import { findSymbol, type Item, type Outline, splitSymbol } from "../../syntax/outline.ts";

/** Whether `item` is among those meant, where a task lets its name go: `Dog.sound` does not free `Cat.sound`. */
export function mayGo(file: Outline, item: Item, intent: Intent): boolean {
  const meant = intent.removalSymbols.filter((symbol) => splitSymbol(symbol).at(-1) === item.name)
    .flatMap((symbol) => findSymbol(file, symbol));
  return meant.length === 0 || meant.some(({ start }) => start === item.start);
}
