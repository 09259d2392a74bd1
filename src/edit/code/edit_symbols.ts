import type { Intent } from "../../packet/intent.ts";
import { Helpers, type Taken } from "./new_helpers.ts";
import { addImports, offeredTo, wordsUsed } from "./imports.ts";
import { Merge } from "./merge.ts";
import {
  allItems,
  codeOf,
  definitionsOf,
  endsWith,
  findSymbol,
  isDefinition,
  type Item,
  namesOf,
  type Outline,
  ownerOf,
  splitSymbol,
  symbolOf,
  throughNamespaces,
} from "../../syntax/outline.ts";
import { after, atEnd, before, EXPORT_LIST, likelyOwner, type Place } from "./placement.ts";
import { type Code, type CodeEdit } from "./read_code.ts";
import { mayGo } from "./removals.ts";
import { encloses, wordsOf } from "../../text/spans.ts";

export interface EditedSymbols {
  text: string;
  /** The symbols that the reply has. */
  answered: string[];
  /** The other definitions that it changes, and that stay as they were. */
  ignored: string[];
}

/** Takes from a reply its targets, the new helpers that they use and its new imports. */
export function editSymbols({ parse, file, intent }: CodeEdit, code: Code, symbols: string[]): EditedSymbols {
  const edit = new SymbolEdit(file, code, symbols, intent);
  const answered = symbols.filter((symbol) => edit.take(symbol));
  const text = edit.finish();
  const result = { text, answered, ignored: edit.ignored };
  const bindings = offeredTo(file, code.outline, code.items);
  if (bindings.length === 0 || (answered.length === 0 && text === file.text)) return result;
  const merged = parse(text);
  // An import that nothing names may work by its side effect. Only one that served dropped code goes with that.
  const dropped = wordsUsed(code.outline).difference(wordsUsed(merged));
  const needed = bindings.filter(({ name = "" }) => !dropped.has(name));
  return { ...result, text: addImports(merged, needed, intent) };
}

class SymbolEdit {
  readonly #merge: Merge;
  #taken: Taken[] = [];
  /** The reply's definitions that the file lacks, outside of any other such. */
  readonly #fresh: Set<Item>;
  readonly #created: { item: Item; place: Place }[] = [];

  constructor(readonly file: Outline, readonly code: Code, symbols: string[], readonly intent: Intent) {
    this.#merge = new Merge(file, code, intent, symbols.flatMap((symbol) => findSymbol(file, symbol)));
    const { pairs } = this.#merge;
    const freshIn = (items: Item[]): Item[] =>
      items.flatMap((item) => {
        const isGroup = item.kind === "namespace" && file.language.namespaces === "group" &&
          this.#merge.opened([item])[0] === item;
        if (item.kind === "namespace" && !isGroup) return freshIn(item.children);
        if (pairs.oldOf(item)) return item.kind === "type" ? freshIn(item.children) : [];
        return (isDefinition(item) || isGroup) && !pairs.repeats.has(item) ? [item] : [];
      });
    this.#fresh = new Set(freshIn(code.items));
  }

  /** Whether the reply has the symbol, or rightly leaves it out. */
  take(symbol: string): boolean {
    const { pairs } = this.#merge;
    const olds = findSymbol(this.file, symbol);
    const parts = splitSymbol(symbol);
    const name = parts.at(-1)!;
    const isNamesake = (item: Item): boolean =>
      namesOf(item).includes(name) &&
      (endsWith(olds[0]?.path ?? parts, item.path) || endsWith(item.path, parts)) &&
      (!olds[0] || !!ownerOf(olds[0]) || olds[0].path.length === item.path.length);
    const count = this.#taken.length;
    for (const old of olds) {
      const item = pairs.newOf(old);
      if (item) this.#use({ item, old });
      // A class that is answered with some of its methods alone.
      else if (old.kind === "type") this.#takeMembers(old);
    }
    const namesakes = [...this.#fresh].filter((item) =>
      isNamesake(item) ||
      (olds.length === 0 && item.kind === "type" && definitionsOf(item.children).some(isNamesake) &&
        (parts.length > 1 || !/^(Solution|Main|Program)$/.test(item.name)))
    );
    for (const item of namesakes) {
      const body = /^(declaration|overload)$/.test(item.variant) &&
        olds.find(({ variant }) => variant === "");
      if (body) this.#create(item, before(this.file, body));
      else this.#create(item, olds[0] ? after(this.file, olds.at(-1)!) : this.#homeOf(item, parts));
    }
    if (this.#taken.length > count) return true;

    const successors = [...this.#fresh].filter((item) =>
      this.intent.words.has(item.name) && item.kind === olds[0]?.kind
    );
    if (olds[0] && successors[0] && this.intent.releases(name)) {
      this.#use({ item: successors[0], old: olds[0] });
    } else if (olds[0] && this.intent.removes(name)) {
      for (const old of olds) if (mayGo(this.file, old, this.intent)) this.#merge.remove(old);
    } else return false;
    return true;
  }

  get ignored(): string[] {
    const { pairs } = this.#merge;
    return definitionsOf(this.code.items).flatMap((item) => {
      const old = pairs.oldOf(item);
      const isTaken = this.#taken.some((taken) => encloses(taken.item, item) || encloses(item, taken.item));
      const isEcho = !old || item.kind === "type" || pairs.isSame(old, item) ||
        codeOf(this.code.outline, item).includes("...");
      return isTaken || isEcho ? [] : [symbolOf(old)];
    });
  }

  finish(): string {
    const { pairs } = this.#merge;
    const helpers = new Helpers(this.file, this.code, pairs, this.#taken, this.#fresh);
    const pending = [...this.#created];
    for (const { item, user } of helpers.find()) {
      const created = this.#created.find((entry) => entry.item === user.item);
      pending.push({ item, place: helpers.place(item, user, created?.place) });
    }
    pending.sort((a, b) => a.item.start - b.item.start);
    for (const { item, place } of pending) this.#merge.insert(item, place);
    for (const { item, old } of this.#taken) if (old) this.#merge.update(old, item);

    // A new function is of no use until the file's list of exports has it.
    const names = new Set(
      this.#taken.filter(({ item, old }) => item.name !== old?.name).map(({ item }) => item.name),
    );
    for (const item of throughNamespaces(this.code.items)) {
      const [old, list] = [pairs.oldOf(item), codeOf(this.code.outline, item)];
      if (!old || !EXPORT_LIST.test(list) || wordsOf(list).isDisjointFrom(names)) continue;
      if (this.#taken.some((taken) => taken.old && encloses(old, taken.old))) continue;
      const dropped = wordsOf(codeOf(this.file, old)).difference(wordsOf(list));
      if ([...dropped].every((word) => this.intent.replaces(word))) this.#merge.update(old, item);
    }
    return this.#merge.text;
  }

  #use(taken: Taken): void {
    this.#fresh.delete(taken.item);
    if (this.#taken.some(({ item }) => encloses(item, taken.item))) return;
    this.#taken = this.#taken.filter(({ item }) => !encloses(taken.item, item));
    for (const item of allItems(taken.item.children)) this.#fresh.delete(item);
    this.#taken.push(taken);
  }

  #create(item: Item, place: Place): void {
    this.#use({ item });
    this.#created.push({ item, place });
  }

  #takeMembers(owner: Item): void {
    const { pairs } = this.#merge;
    for (const old of throughNamespaces(owner.children).filter(isDefinition)) {
      const item = pairs.newOf(old);
      if (item) this.#use({ item, old });
    }
    for (const item of [...this.#fresh].filter((item) => pairs.isLooseMember(item))) {
      this.#create(item, atEnd(this.file, owner));
    }
  }

  /** Where a symbol that the file lacks belongs. */
  #homeOf(item: Item, parts: string[]): Place {
    const { pairs } = this.#merge;
    const known = ownerOf(item) && pairs.oldOf(ownerOf(item)!);
    if (known) return atEnd(this.file, known);
    const owners = parts.length > 1 && item.name === parts.at(-1)
      ? findSymbol(this.file, parts.slice(0, -1).join("."))
      : [];
    if (item.path.length > 1) {
      const sibling = throughNamespaces(this.file.items).findLast(({ path }) => path[0] === item.path[0]);
      return sibling && !sibling.parent?.name === !sibling.parent
        ? after(this.file, sibling)
        : atEnd(this.file);
    }
    const owner = owners.find(({ kind, variant }) => kind === "type" && !/^impl ./.test(variant)) ??
      (pairs.isLooseMember(item) && parts.length === 1
        ? likelyOwner(this.file, (name) => this.intent.words.has(name))
        : undefined);
    if (owner || parts.length === 1 || item.name !== parts.at(-1)) return atEnd(this.file, owner);
    return this.#inNewOwner(parts.at(-2)!);
  }

  /** A method that came alone, for a class that is yet to be written. */
  #inNewOwner(name: string): Place {
    const { language } = this.file;
    const outer = atEnd(this.file);
    const indent = outer.indent + language.indent;
    const [head, tail] = language.classLines(name) ?? [];
    const wrap = (text: string): string => `${head}\n${indent}${text}${tail && `\n${outer.indent}${tail}`}`;
    return head ? { indent, insert: (text, gap) => outer.insert(wrap(text), gap) } : outer;
  }
}
