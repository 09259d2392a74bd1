import type { Intent } from "../../packet/intent.ts";
import {
  allItems,
  codeOf,
  definitionsOf,
  endsWith,
  indentOfItem,
  isDefinition,
  type Item,
  type Outline,
  symbolOf,
  throughNamespaces,
} from "../../syntax/outline.ts";
import type { Code } from "./read_code.ts";
import { guardsOf, Twins } from "./twins.ts";
import { slice, withoutSpace, wordsOf } from "../../text/spans.ts";

/** Comparing statements by their words is quadratic, so it is only done for this many pairs. */
const MAX_COMPARISONS = 10_000;

/** Which item of the file each item of a reply is the new version of. */
export class Pairing {
  readonly #old = new Map<Item, Item>();
  readonly #new = new Map<Item, Item>();
  /** Items that the reply has twice; the first one counts. */
  readonly repeats = new Set<Item>();
  /** Items that could be the new version of any of several. */
  readonly doubtful = new Set<Item>();
  readonly #aimed: Set<Item>;
  readonly #twins: Twins;

  constructor(
    readonly file: Outline,
    readonly code: Code,
    readonly intent: Intent,
    targets: readonly Item[],
  ) {
    targets = [...targets, ...code.named ?? []];
    this.#aimed = new Set(allItems(targets));
    this.#twins = new Twins(file, code.outline, intent, this.#aimed);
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
    this.doubtful.delete(item);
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
    if (olds.length * items.length > MAX_COMPARISONS) {
      return items.forEach((item, index) => olds[index] && this.#pair(olds[index], item));
    }
    // Of a definition that comes twice, the old version and the new, the new one counts.
    const isEcho = (item: Item): number =>
      Number(olds.length === 1 && items.length > 1 && this.isSame(olds[0]!, item));
    items = items.toSorted((a, b) => isEcho(a) - isEcho(b));
    const isWhole = items.length >= olds.length && !this.intent.adds;
    const passes: ((old: Item, item: Item) => boolean)[] = [
      (old, item) => signature(old) === signature(item) && olds.length > 1 && this.isSame(old, item),
      (old, item) => signature(old) === signature(item),
      // A setter whose decorator the reply left out.
      (old, item) =>
        this.file.language.signature === "names" && item.variant === "" &&
        `${old.parameters}` === `${item.parameters}`,
      (old, item) =>
        old.variant === item.variant && (!this.#overloads(item) || this.#givesWay(old, item, olds)),
    ];
    // Under another condition, a definition is another twin. Only a reply that has them all may change conditions.
    const agrees = (old: Item, item: Item): boolean =>
      !item.guard || !old.guard || withoutSpace(old.guard) === withoutSpace(item.guard);
    for (const fits of passes) {
      this.#pairFitting(olds, items, (old, item) => agrees(old, item) && fits(old, item));
    }
    // A lone definition with another condition and other code is a new twin, unless the goal asks for a change.
    const movesUnder = (old: Item, item: Item): boolean =>
      items.length > 1 || this.isSame(old, item) || this.intent.altersSignature;
    if (isWhole) {
      this.#pairFitting(
        olds,
        items,
        (old, item) => signature(old) === signature(item) && movesUnder(old, item),
      );
    }
    for (const item of items) {
      // Code is moved without its `#if`, so a new twin under one has no place.
      if (!this.oldOf(item) && item.conditional && olds.some(({ guard }) => guard)) this.doubtful.add(item);
    }
    const seen = new Set<string>();
    for (const item of items) {
      if (item.kind !== "function" || item.name === "_" || item.name === "init") continue;
      const key = signature(item) + guardsOf(item);
      if (seen.has(key) && !this.oldOf(item) && !this.doubtful.has(item)) this.repeats.add(item);
      seen.add(key);
    }
  }

  /** Pairs each free item with the one free old that it fits, or that the clues leave. */
  #pairFitting(olds: Item[], items: Item[], fits: (old: Item, item: Item) => boolean): void {
    const choicesFor = (item: Item): Item[] =>
      this.#twins.narrow(olds.filter((old) => !this.newOf(old) && fits(old, item)), item);
    const free = (): Item[] => items.filter((item) => !this.oldOf(item) && !this.doubtful.has(item));
    for (const item of free()) {
      const [old, other] = choicesFor(item);
      if (old && !other) this.#pair(old, item);
    }
    for (const item of free()) {
      const choices = choicesFor(item);
      // A reply that has all the twins has them in order. A class may be opened again, and a variable set again.
      const isInOrder = free().filter((each) => fits(choices[0] ?? item, each)).length >= choices.length;
      const isRepeatable = item.kind !== "function" &&
        choices.every((old) => !guardsOf(old) && symbolOf(old) === symbolOf(choices[0]!)) &&
        (item.kind === "type" || this.file.language.isCode);
      if (choices[0] && (isInOrder || isRepeatable)) this.#pair(choices[0], item);
      else if (choices[0]) this.doubtful.add(item);
    }
  }

  #overloads(item: Item): boolean {
    return item.kind === "function" &&
      (this.file.language.signature === "overloads" || item.variant === "overload" ||
        item.variant === "declaration" || (item.name === "_" && !!item.guard));
  }

  /** Whether `item`, which has other parameters than `old`, takes its place rather than standing beside it. */
  #givesWay(old: Item, item: Item, olds: Item[]): boolean {
    if (this.intent.addsOverload || this.intent.addsAnother(item.name) || item.name === "_") return false;
    if (!this.#twins.maySucceed(old, item)) return false;
    const all = olds.filter(({ variant }) => variant === old.variant);
    const aimed = all.filter((each) => this.#aimed.has(each));
    const rivals = aimed.length > 0 ? aimed : all;
    if (!rivals.includes(old) || rivals.every(({ parameters }) => `${parameters}` === `${old.parameters}`)) {
      return rivals.includes(old);
    }
    // The reply shows the other overloads as they are, or the goal asks for a change to the one that it resembles.
    const showsOthers = rivals.every((rival) => rival === old || this.newOf(rival));
    return showsOthers
      ? !this.intent.adds || this.intent.altersSignature
      : this.intent.altersSignature && this.#twins.mostAlike(rivals, item) === old;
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
    const loose = top.filter((item) => isDefinition(item) && byName.has(item.name));
    for (const [name, group] of Map.groupBy(loose, (item) => item.name)) {
      const free = byName.get(name)!.filter((old) =>
        !this.newOf(old) && old.parent && endsWith(old.path, group[0]!.path)
      );
      const aimed = free.filter((old) => this.#aimed.has(old));
      const items = group.filter((item) => {
        const old = this.oldOf(item);
        // A class is not its constructor.
        if (item.kind === "type" && free.every(({ kind }) => kind === "function")) return false;
        return !old || (aimed.length > 0 && !this.#aimed.has(old) && !this.isSame(old, item));
      });
      const plausible = free.filter((old) =>
        old.kind === "type" || old.path.length === group[0]!.path.length || this.file.language.implicitSelf ||
        this.intent.words.has(name) || items.some((item) => this.isLooseMember(item)) ||
        // All that the reply has is a function just like a method, and none was to be added.
        (top.filter(isDefinition).length === 1 && !this.intent.adds && old.kind === "function" &&
          `${old.parameters}` === `${group[0]!.parameters}`)
      );
      // Twins of a target stay in, so that a reply which is plainly one of them does not replace the target.
      const olds = aimed.length > 0
        ? free.filter((old) => aimed.some((one) => symbolOf(one) === symbolOf(old)))
        : plausible;
      if (olds.length === 0) continue;
      for (const item of allItems(items)) {
        const old = this.oldOf(item);
        if (old) this.#new.delete(old);
        this.#old.delete(item);
      }
      this.#pairNamesakes(olds, items);
      for (const item of items) this.#pairLists(this.oldOf(item)?.children ?? [], item.children);
    }
  }
}
