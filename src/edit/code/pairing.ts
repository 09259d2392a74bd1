import type { Intent } from "../../packet/intent.ts";
import {
  allItems,
  codeOf,
  definitionsOf,
  endsWith,
  fullPathOf,
  indentOfItem,
  isDefinition,
  type Item,
  type Outline,
  symbolOf,
  throughNamespaces,
} from "../../syntax/outline.ts";
import type { Code } from "./read_code.ts";
import { slice, withoutSpace, wordsOf } from "../../text/spans.ts";

/** Comparing statements by their words is quadratic, so it is only done for this many pairs. */
const MAX_COMPARISONS = 10_000;

/** Which item of the file each item of a reply is the new version of. */
export class Pairing {
  readonly #old = new Map<Item, Item>();
  readonly #new = new Map<Item, Item>();
  /** Items that the reply has twice; the first one counts. */
  readonly repeats = new Set<Item>();

  constructor(
    readonly file: Outline,
    readonly code: Code,
    readonly intent: Intent,
    targets: readonly Item[],
  ) {
    const top = throughNamespaces(code.items);
    const members = top.filter((item) => this.isLooseMember(item));
    const isMember = new Set(members);
    this.#pairLists(file.items, top.filter((item) => !isMember.has(item)));
    this.#pairNested(top, targets);
    const homeless = members.filter((item) => !this.oldOf(item));
    if (homeless.length > 0) this.#pairLists(file.items, homeless);
  }

  oldOf(item: Item): Item | undefined {
    return this.#old.get(item);
  }

  newOf(old: Item): Item | undefined {
    return this.#new.get(old);
  }

  isSame(old: Item, item: Item): boolean {
    return withoutSpace(codeOf(this.file, old)) === withoutSpace(codeOf(this.code.outline, item));
  }

  /** Whether a top-level item of the reply can only be a member of some class. */
  isLooseMember(item: Item): boolean {
    if (item.parent || item.path.length !== 1 || item.kind === "type") return false;
    if (this.code.members.has(item)) return true;
    const { outline } = this.code;
    return !!outline.language.isMember?.({
      item,
      code: codeOf(outline, item),
      indent: indentOfItem(outline, item),
      hasClass: () => throughNamespaces(this.file.items).some(({ kind }) => kind === "type"),
    });
  }

  #pair(old: Item, item: Item): void {
    const previous = this.#old.get(item);
    if (previous) this.#new.delete(previous);
    this.#old.set(item, old);
    this.#new.set(old, item);
  }

  /** Pairs the members of one owner, or the top levels, and then their own members. */
  #pairLists(oldList: Item[], list: Item[]): void {
    const [olds, items] = [throughNamespaces(oldList), throughNamespaces(list)];
    const keyOf = (outline: Outline, item: Item): string =>
      isDefinition(item)
        ? item.path.slice(item.parent?.path.length ?? 0).join(".")
        : ` ${withoutSpace(slice(outline.text, item.code))}`;
    const groups = Map.groupBy(olds, (old) => keyOf(this.file, old));
    for (const [key, group] of Map.groupBy(items, (item) => keyOf(this.code.outline, item))) {
      const namesakes = groups.get(key) ?? [];
      if (isDefinition(group[0]!)) this.#pairNamesakes(namesakes, group);
      else group.forEach((item, index) => namesakes[index] && this.#pair(namesakes[index], item));
    }
    this.#pairAlike(olds, items);
    for (const item of items) {
      const old = this.oldOf(item);
      if (!old || item.children.length === 0) continue;
      // Rust may spread a type's methods over several `impl` blocks, and Ruby may open a class again.
      const parts = old.kind === "type"
        ? groups.get(keyOf(this.file, old))!.filter(({ variant }) => variant === old.variant)
        : [old];
      this.#pairLists(parts.flatMap(({ children }) => children), item.children);
    }
  }

  #pairNamesakes(olds: Item[], items: Item[]): void {
    const signature = (item: Item): string => `${item.variant}(${item.parameters})`;
    const overloads = (item: Item): boolean =>
      item.kind === "function" &&
      (this.file.language.signature === "overloads" || item.variant === "overload" ||
        item.variant === "declaration");
    /** Whether `old` is the only overload, or the only one with as many parameters as `item`. */
    const isOnlyFit = (old: Item, item: Item): boolean => {
      if (this.intent.addsOverload || olds.length >= 100) return false;
      const rivals = olds.filter(({ variant }) => variant === old.variant);
      const sameSize = rivals.filter(({ parameters }) => parameters.length === item.parameters.length);
      return rivals.length === 1 || (sameSize.length === 1 && sameSize[0] === old);
    };
    const passes: ((old: Item, item: Item) => boolean)[] = [
      (old, item) => signature(old) === signature(item) && olds.length > 1 && this.isSame(old, item),
      (old, item) => signature(old) === signature(item) && `${fullPathOf(old)}` === `${fullPathOf(item)}`,
      (old, item) => signature(old) === signature(item),
      // A setter whose decorator the reply left out.
      (old, item) =>
        this.file.language.signature === "names" && item.variant === "" &&
        `${old.parameters}` === `${item.parameters}`,
      (old, item) => old.variant === item.variant && (!overloads(item) || isOnlyFit(old, item)),
    ];
    if (olds.length * items.length > MAX_COMPARISONS) {
      return items.forEach((item, index) => olds[index] && this.#pair(olds[index], item));
    }
    // Of a definition that comes twice, the old version and the new, the new one counts.
    const isEcho = (item: Item): number =>
      Number(olds.length === 1 && items.length > 1 && this.isSame(olds[0]!, item));
    items = items.toSorted((a, b) => isEcho(a) - isEcho(b));
    for (const fits of passes) {
      for (const item of items.filter((item) => !this.oldOf(item))) {
        const old = olds.find((old) => !this.newOf(old) && fits(old, item));
        if (old) this.#pair(old, item);
      }
    }
    const seen = new Set<string>();
    for (const item of items) {
      if (item.kind !== "function" || item.name === "_" || item.name === "init") continue;
      if (seen.has(signature(item)) && !this.oldOf(item) && !item.conditional) this.repeats.add(item);
      seen.add(signature(item));
    }
  }

  /** Pairs statements that were changed: those that open alike, or share most of their words. */
  #pairAlike(olds: Item[], items: Item[]): void {
    const lost = olds.filter((old) => old.kind === "statement" && !this.newOf(old));
    const fresh = items.filter((item) => item.kind === "statement" && !this.oldOf(item));
    if (lost.length * fresh.length > MAX_COMPARISONS) return;
    const title = (text: string): string | undefined => /^[^"'`\n]{0,80}(["'`]).*?\1/.exec(text)?.[0];
    for (const item of fresh) {
      const text = codeOf(this.code.outline, item);
      const words = wordsOf(text);
      const scored = lost.filter((old) => !this.newOf(old)).map((old) => {
        const oldText = codeOf(this.file, old);
        const oldWords = wordsOf(oldText);
        const opensAlike = text.includes("\n") && text.split("\n", 1)[0] === oldText.split("\n", 1)[0];
        const titles = [title(text), title(oldText)];
        if (text.includes("\n") && titles[0] && titles[1] && titles[0] !== titles[1]) {
          return { old, score: 0 };
        }
        const shared = words.intersection(oldWords).size / (words.union(oldWords).size || 1);
        return { old, score: shared + (opensAlike || (titles[0] && titles[0] === titles[1]) ? 1 : 0) };
      });
      const [best] = scored.sort((a, b) => b.score - a.score);
      if (best && best.score >= 0.6) this.#pair(best.old, item);
    }
  }

  /** Finds a home for what the reply has at its top level but the file has deeper down. */
  #pairNested(top: Item[], targets: readonly Item[]): void {
    const nested = definitionsOf(this.file.items).filter((old) => old.parent);
    const byName = Map.groupBy([...new Set([...targets, ...nested])], ({ name }) => name);
    const targetItems = new Set(allItems(targets));
    const loose = top.filter((item) => isDefinition(item) && byName.has(item.name));
    for (const [name, group] of Map.groupBy(loose, (item) => item.name)) {
      const free = byName.get(name)!.filter((old) =>
        !this.newOf(old) && old.parent && endsWith(old.path, group[0]!.path)
      );
      const aimed = free.filter((old) => targetItems.has(old));
      const items = group.filter((item) => {
        const old = this.oldOf(item);
        return !old || (aimed.length > 0 && !targetItems.has(old) && !this.isSame(old, item));
      });
      const owners = (olds: Item[]): number => new Set(olds.map(symbolOf)).size;
      const plausible = free.filter((old) =>
        old.kind === "type" || old.path.length === group[0]!.path.length || this.file.language.implicitSelf ||
        this.intent.words.has(name) || items.some((item) => this.isLooseMember(item))
      );
      const named = plausible.filter((old) => this.intent.words.has(old.path.at(-2) ?? ""));
      const olds = [aimed, plausible, named].find((found) => owners(found) === 1);
      if (!olds) continue;
      for (const item of items) {
        const old = this.oldOf(item);
        if (old) this.#new.delete(old);
        this.#old.delete(item);
      }
      this.#pairNamesakes(olds, items);
      for (const item of items) this.#pairLists(this.oldOf(item)?.children ?? [], item.children);
    }
  }
}
