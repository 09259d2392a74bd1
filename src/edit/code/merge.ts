import { elided, findElision, isElision } from "../reply/elision.ts";
import type { Intent } from "../../packet/intent.ts";
import { shifted } from "../../syntax/indent.ts";
import { headOf } from "../../syntax/item.ts";
import { keepOmitted, keepOutdented } from "./keep_omitted.ts";
import {
  allItems,
  codeOf,
  indentOfItem,
  isDefinition,
  type Item,
  namesOf,
  type Outline,
  scriptVariables,
  throughNamespaces,
} from "../../syntax/outline.ts";
import { Pairing } from "./pairing.ts";
import { after, atEnd, before, likelyOwner, type Place } from "./placement.ts";
import type { Code } from "./read_code.ts";
import { mayGo } from "./removals.ts";
import {
  applyEdits,
  type Edit,
  indentBefore,
  removal,
  skipSpace,
  slice,
  type Span,
  withoutSpace,
  wordsOf,
} from "../../text/spans.ts";
import { Unusable } from "../reply/unusable.ts";

/** Moves the items of a reply into a file, one by one, so that whatever the reply leaves out stays. */
export class Merge {
  readonly pairs: Pairing;
  readonly #edits: Edit[] = [];
  readonly #reply: Outline;
  readonly #fileNames: Set<string>;

  constructor(
    readonly file: Outline,
    readonly code: Code,
    readonly intent: Intent,
    targets: readonly Item[] = [],
  ) {
    this.pairs = new Pairing(file, code, intent, targets);
    this.#reply = code.outline;
    this.#fileNames = new Set(allItems(file.items).map(({ name }) => name).filter(Boolean));
  }

  get text(): string {
    return applyEdits(this.file.text, this.#edits);
  }

  /** The items, looking through the namespaces that the file has too. A new namespace moves as one. */
  opened(items: readonly Item[]): Item[] {
    return items.flatMap((item) =>
      item.kind === "namespace" && namesOf(item).some((name) => this.#fileNames.has(name))
        ? this.opened(item.children)
        : [item]
    );
  }

  /** Merges the reply's `items` into the members of `owner`, or into the top level. */
  mergeList(items: readonly Item[], owner?: Item): void {
    const list = this.opened(items).filter((item) => !this.pairs.repeats.has(item));
    const gone = this.#leaving(throughNamespaces(owner?.children ?? this.file.items), list);
    const code = list.filter(({ kind }) => kind !== "import" && kind !== "header");
    const firstKnown = code.map((item) => this.pairs.oldOf(item)).find(Boolean);
    let anchor: Item | undefined;
    for (const item of code) {
      const old = this.pairs.oldOf(item);
      if (old) this.update(anchor = old, item);
      else if (item.kind !== "comment" && !/^(pass|\.{3})$/.test(codeOf(this.#reply, item))) {
        this.#refuseIfDoubtful(item);
        const renamed = gone.findIndex(({ kind, name }) => kind === item.kind && this.intent.replaces(name));
        if (renamed >= 0) this.update(anchor = gone.splice(renamed, 1)[0]!, item);
        else this.insert(item, this.#placeFor(item, owner, anchor, firstKnown));
      }
    }
    gone.forEach((old) => this.remove(old));
  }

  update(old: Item, item: Item): void {
    if (this.#standsIn(old, item)) return;
    if (this.#isShell(old, item) || this.#onlyFrames(old, item)) {
      return item.children.forEach((child) => this.update(this.pairs.oldOf(child)!, child));
    }
    if (old.kind === "type" && item.kind === "type" && !this.covers(old.children, item.children)) {
      this.#updateHead(old, item);
      return this.mergeList(item.children, old);
    }
    const indent = indentOfItem(this.file, old);
    const moved = this.#render(item, old.parent, indent, this.repairs(old, item));
    const text = keepOutdented(slice(this.file.text, old), moved, indent);
    const elision = findElision(text, slice(this.file.text, old));
    if (elision) throw elided(elision);
    this.#edits.push({ start: old.start, end: old.end, text });
  }

  insert(item: Item, place: Place): void {
    this.#refuseIfDoubtful(item);
    const text = this.#render(item, place.parent, place.indent, []);
    const elision = findElision(text, "...");
    if (elision) throw elided(elision);
    const usual = place.parent ? 1 : this.file.language.gap;
    const isShort = item.kind !== "function" && item.kind !== "type" && !text.includes("\n");
    this.#edits.push(place.insert(text, isShort && place.isSnug ? 0 : usual));
  }

  remove(old: Item): void {
    this.#edits.push(removal(this.file.text, old));
  }

  /** Whether the reply's `items` can stand for all of `olds`, with nothing lost that the goal does not let go. */
  covers(olds: readonly Item[], items: readonly Item[]): boolean {
    const [oldList, list] = [throughNamespaces(olds), throughNamespaces(items)];
    const isSound = (item: Item): boolean => {
      const old = this.pairs.oldOf(item);
      if (!old) {
        return !this.pairs.repeats.has(item) &&
          !(item.kind === "comment" && isElision(slice(this.#reply.text, item)));
      }
      const isHere = old.path.length === item.path.length || items !== this.code.items;
      return isHere && !this.#standsIn(old, item) && !this.#isShell(old, item) &&
        (old.kind !== "type" || this.covers(old.children, item.children));
    };
    const leaving = new Set(this.#leaving(oldList, list));
    const lost = oldList.filter((old) =>
      !this.pairs.newOf(old) && !leaving.has(old) && old.code !== old.parent?.docstring
    );
    const count = (all: Item[], kind: string): number => all.filter((item) => item.kind === kind).length;
    const fresh = list.filter((item) => !this.pairs.oldOf(item));
    const statements = lost.filter((old) => {
      const code = codeOf(this.file, old);
      return old.kind === "statement" && code !== "pass" && !this.intent.takesOut(code.split("\n", 1)[0]!) &&
        !this.#reply.text.includes(code.split("\n", 1)[0]!);
    });
    const isRewritten = statements.length <= 2 * count(fresh, "statement");
    const keepsComments = count(lost, "comment") <= count(fresh, "comment") || this.intent.changesDocs ||
      lost.every((old) => old.kind !== "comment" || this.#reply.text.includes(slice(this.file.text, old)));
    const variables =
      olds === this.file.items && list.length >= oldList.length / 2 && count(list, "statement") > 0
        ? scriptVariables(this.file)
        : undefined;
    return !lost.some((old) => isDefinition(old) && !variables?.has(old)) &&
      count(lost, "header") <= count(fresh, "header") && isRewritten &&
      keepsComments &&
      list.every(isSound);
  }

  /** Edits to the reply that give `item` and its members back what they omit. */
  repairs(old: Item, item: Item): Edit[] {
    const inner = throughNamespaces(item.kind === "type" ? item.children : []).flatMap((child) => {
      const oldChild = this.pairs.oldOf(child);
      return oldChild ? this.repairs(oldChild, child) : [];
    });
    const own = keepOmitted({ outline: this.file, item: old }, { outline: this.#reply, item }, this.intent);
    return [...own, ...inner];
  }

  #refuseIfDoubtful(item: Item): void {
    if (!this.pairs.doubtful.has(item)) return;
    throw new Unusable(
      `Several definitions are named ${item.name}, and it is not clear which this is. ` +
        "Send it inside its class, or with the attribute or #if line above it.",
    );
  }

  /** The definitions that the reply omits and that the goal asks to be rid of. */
  #leaving(olds: Item[], items: Item[]): Item[] {
    const omitted = olds.filter((old) => isDefinition(old) && !this.pairs.newOf(old));
    const hasSuccessor = items.some((item) => isDefinition(item) && !this.pairs.oldOf(item));
    const stillNamed = wordsOf(omitted.length > 0 ? this.#reply.text : "");
    const showsTheRest = this.intent.sweeps && !this.code.isPartial && items.some((item) => {
      const old = this.pairs.oldOf(item);
      return old && isDefinition(old) && (old.kind === "type" || this.pairs.isSame(old, item));
    });
    return omitted.filter((old) =>
      ((this.intent.removes(old.name) || (this.intent.replaces(old.name) && hasSuccessor)) &&
        mayGo(this.file, old, this.intent)) || (showsTheRest && !stillNamed.has(old.name))
    );
  }

  /** Whether `item` only stands in for `old`, with a body such as `# existing code`. */
  #standsIn(old: Item, item: Item): boolean {
    if (!item.body || !old.body || item.kind === "type") return false;
    const body = this.#reply.text.slice(item.docstring?.end ?? item.body.start, item.end);
    const lines = body.split("\n").map((line) => line.trim().replace(/^(pass|end|\};?)$|\s*\};?$/, ""))
      .filter(Boolean);
    const isStub = lines.length > 0
      ? lines.every(isElision)
      : body.trim() === "pass" && !this.intent.words.has(old.name);
    return isStub && !this.pairs.isSame(old, item);
  }

  /** Whether an object holds nothing but some of the methods that it had, and the rest was not to go. */
  #isShell(old: Item, item: Item): boolean {
    const { body, children } = item;
    if (item.kind !== "value" || !body || !old.body || children.length === 0) return false;
    const olds = children.flatMap((child) => this.pairs.oldOf(child) ?? []);
    const rest = ({ text }: Outline, { start, end }: Span, members: Item[]): string[] =>
      applyEdits(text.slice(0, end), members.map((member) => ({ ...member, text: "" }))).slice(start)
        .split("\n").filter((line) => /[^\s,]/.test(line));
    if (olds.length < children.length || !rest(this.#reply, body, children).every(isElision)) return false;
    const omitted = rest(this.file, old.body, olds).join("\n");
    return omitted === ""
      ? children.some((child, index) => this.#isShell(olds[index]!, child))
      : ![...wordsOf(omitted)].some((word) => this.intent.releases(word));
  }

  /** Whether a class is only there to hold its one changed member, so that its blank lines are to stay. */
  #onlyFrames(old: Item, item: Item): boolean {
    const [own, child] = [old.children[0], item.children[0]];
    if (old.kind !== "type" || old.children.length !== 1 || item.children.length !== 1) return false;
    const frame = ({ text }: Outline, outer: Item, inner: Item): string =>
      withoutSpace(text.slice(outer.start, inner.start) + text.slice(inner.end, outer.end));
    return this.pairs.oldOf(child!) === own && !this.pairs.isSame(own!, child!) &&
      frame(this.file, old, own!) === frame(this.#reply, item, child!);
  }

  /** A shell such as `class Stack:` must not cost a class its base, so only a head that loses nothing counts. */
  #updateHead(old: Item, item: Item): void {
    const [oldWords, words] = [wordsOf(headOf(this.file, old)), wordsOf(headOf(this.#reply, item))];
    const dropped = [...oldWords.difference(words)].filter((word) =>
      !this.intent.words.has(word) && word !== "export"
    );
    const isAsked = [...words.difference(oldWords)].some((word) => this.intent.words.has(word));
    if (dropped.length > 0 && !isAsked) return;
    const span = { start: item.start, end: item.body!.start };
    const leads = this.repairs(old, { ...item, children: [] }).filter(({ end }) => end < span.end);
    const [from, to] = [indentOfItem(this.#reply, item), indentOfItem(this.file, old)];
    const text = shifted(this.#reply, span, from, to, leads);
    this.#edits.push({ start: old.start, end: old.body!.start, text });
  }

  #placeFor(item: Item, owner: Item | undefined, previous: Item | undefined, next: Item | undefined): Place {
    const depth = (owner?.path.length ?? 0) + 1;
    if (!owner && this.pairs.isLooseMember(item)) {
      const sibling = previous ?? next;
      if (sibling?.parent && sibling.path.length > 1) return after(this.file, sibling);
      const home = likelyOwner(this.file, (name) => this.intent.words.has(name));
      if (!home) {
        throw new Unusable(`It is not clear which class ${item.name} belongs to. Send it inside its class.`);
      }
      return atEnd(this.file, home);
    }
    const level = (old: Item): Item =>
      old.parent && old.parent.kind !== "namespace" && old.parent.path.length >= depth
        ? level(old.parent)
        : old;
    const outsideGroup = (old: Item): Item =>
      this.file.language.namespaces === "group" && old.parent && !item.parent ? old.parent : old;
    if (previous) return after(this.file, outsideGroup(level(previous)));
    return next ? before(this.file, outsideGroup(level(next))) : atEnd(this.file, owner);
  }

  #render(item: Item, parent: Item | undefined, indent: string, repairs: Edit[]): string {
    const edits = [...repairs];
    // In a Go `const (…)` block an entry has no keyword of its own.
    if (this.file.language.namespaces === "group" && !!parent !== !!item.parent) {
      const keyword = /^\w+\s+/.exec(codeOf(this.#reply, item.parent ?? item))![0];
      const { start } = item.code;
      edits.push(
        parent ? { start, end: start + keyword.length, text: "" } : { start, end: start, text: keyword },
      );
    }
    for (const lead of repairs.length === 0 ? item.leads : []) {
      if (!isElision(slice(this.#reply.text, lead))) continue;
      edits.push({ start: lead.start, end: skipSpace(this.#reply.text, lead.end), text: "" });
    }
    // A model may indent the comment above a definition otherwise than the definition.
    const own = indentBefore(this.#reply.text, item.code.start) ?? indentOfItem(this.#reply, item);
    return shifted(this.#reply, item, own, indent, edits);
  }
}
