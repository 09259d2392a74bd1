import { bindingsIn, importsIn } from "./imports.ts";
import {
  allItems,
  ancestorsOf,
  codeOf,
  definitionsOf,
  findSymbol,
  type Item,
  namesOf,
  outermost,
  type Outline,
  ownerOf,
} from "../../syntax/outline.ts";
import type { Pairing } from "./pairing.ts";
import { after, atEnd, before, EXPORT_LIST, type Place } from "./placement.ts";
import { isInlineTest } from "../../syntax/inline_tests.ts";
import type { Code } from "./read_code.ts";
import { encloses, slice, wordsOf } from "../../text/spans.ts";

/** An item of the reply that goes into the file, and the item of the file that it replaces or stands beside. */
export interface Taken {
  item: Item;
  old?: Item;
}

/** What a reply defines beside its targets, and which they need. */
export class Helpers {
  /** `fresh`: the reply's definitions that the file lacks, and that are not among the `taken`. */
  constructor(
    private readonly file: Outline,
    private readonly code: Code,
    private readonly pairs: Pairing,
    private readonly taken: readonly Taken[],
    private readonly fresh: ReadonlySet<Item>,
  ) {}

  /** The new definitions that the taken items use, directly or through each other. */
  find(): { item: Item; user: Taken }[] {
    const { outline } = this.code;
    // What the file imports, and a type that it already uses, is defined elsewhere: the reply only echoes it.
    const imported = new Set(bindingsIn(this.file).map(({ name }) => name));
    const known = wordsOf(this.fresh.size > 0 ? this.file.text : "");
    const isForeign = (item: Item): boolean =>
      item.path.length === 1 && !item.variant.startsWith("impl") &&
      (imported.has(item.name) ||
        (known.has(item.name) &&
          /^((pub|public|typedef) )?(class|struct|type|enum|interface) /.test(codeOf(outline, item))));
    const isHelper = (item: Item): boolean =>
      !isInlineTest(outline, item) && !EXPORT_LIST.test(codeOf(outline, item)) && !isForeign(item);
    const byName = new Map<string, Item[]>();
    const enter = (item: Item, names: string[]): void => {
      for (const name of names) byName.getOrInsert(name.replace(/^[#$]|[?!=]$/g, ""), []).push(item);
    };
    for (const item of [...this.fresh].filter(isHelper)) {
      // A Go method comes along with its new type, since an interface may call it.
      const ownType = item.path.length > 1 && !item.parent &&
        findSymbol(this.file, item.path[0]!).length === 0;
      // `@parse.register` works for `parse` without being called.
      const hosts = item.leads.flatMap((lead) =>
        /^@(\w+)\.register\b/.exec(slice(outline.text, lead))?.[1] ?? []
      );
      enter(item, [...namesOf(item), ...hosts, ...ownType ? [item.path[0]!] : []]);
    }
    for (const item of this.#setup()) enter(item, preparedBy(outline, item, this.fresh));
    const found = new Map<Item, Taken>();
    const pending = this.taken.map((user) => ({ item: user.item, user }));
    for (const { item, user } of pending) {
      for (const word of wordsOf(slice(outline.text, item))) {
        for (const helper of byName.get(word) ?? []) {
          if (found.has(helper) || (helper.kind === "value" && isLocalTo(outline, item, helper))) continue;
          found.set(helper, user);
          pending.push({ item: helper, user });
        }
      }
    }
    return [...found].map(([item, user]) => ({ item, user }));
  }

  /** New code that runs by itself when the file loads. After the answer, such code is a sample of its use. */
  #setup(): Item[] {
    const end = Math.max(...this.taken.map(({ item }) => item.start));
    return allItems(this.code.items).filter((item) =>
      !this.pairs.oldOf(item) && (!ownerOf(item) || !!this.pairs.oldOf(ownerOf(item)!)) &&
      ownerOf(item)?.kind !== "statement" && !this.taken.some((taken) => encloses(taken.item, item)) &&
      (item.kind === "statement" ? item.start < end : item.name === this.file.language.initializer)
    );
  }

  place(item: Item, user: Taken, userPlace: Place | undefined): Place {
    const { pairs } = this;
    const { language } = this.file;
    const owner = ownerOf(item) && pairs.oldOf(ownerOf(item)!);
    const userOwner = user.old ? ownerOf(user.old) : userPlace?.parent;
    const cameLoose = !ownerOf(item) && !ownerOf(user.item) && userOwner?.kind === "type";
    const isCalledAsMember = item.kind === "function" &&
      (!!language.implicitSelf ||
        new RegExp(`(self|cls|this|Self|static)(\\.|::|->)${item.name.replace(/\W/g, "")}\\b`).test(
          this.code.outline.text,
        ));
    const isMember = owner ? owner === userOwner : cameLoose &&
      (pairs.isLooseMember(item) || isCalledAsMember ||
        (language.statements === "in_classes" && item.kind === "statement"));
    if (owner && !isMember) return atEnd(this.file, owner);
    const comesFirst = item.start < user.item.start || (language.definesBeforeUse && !isMember) ||
      item.kind === "value";
    const beside = user.old ?? (isMember ? undefined : userOwner);
    if (!beside) return userPlace!;
    const anchor = isMember ? beside : outermost(beside);
    const group = language.namespaces === "group" ? ancestorsOf(anchor).at(-1) ?? anchor : anchor;
    return comesFirst ? before(this.file, group) : after(this.file, group);
  }
}

/** The new names that a piece of set-up imports, declares or fills. */
function preparedBy(outline: Outline, setup: Item, fresh: ReadonlySet<Item>): string[] {
  const code = codeOf(outline, setup);
  const words = wordsOf(code);
  return [
    ...[...fresh].filter(({ kind }) => kind === "value").flatMap(namesOf).filter((name) => words.has(name)),
    ...definitionsOf(setup.children).flatMap(namesOf),
    ...bindingsIn(outline, importsIn(setup.children)).flatMap(({ name }) => name ?? []),
    ...code.match(/(?<=\bstatic (?:ref )?)\w+(?=:)/g) ?? [],
  ];
}

/** Whether `user` has a parameter or a variable of its own by the name of `value`, which is then a sample's. */
function isLocalTo(outline: Outline, user: Item, value: Item): boolean {
  if (user.kind !== "function" || value.start < user.start || ownerOf(value)) return false;
  const name = value.name.replace(/\W/g, "");
  const head = outline.text.slice(user.code.start, user.body?.start);
  const isParameter = new RegExp(`[(,]\\s*${name}\\b`).test(head);
  return isParameter ||
    new RegExp(`^[ \\t]+(const |let |var |for )?${name}( =| in| of)\\s`, "m").test(codeOf(outline, user));
}
