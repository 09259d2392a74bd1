import type { Intent } from "../../packet/intent.ts";
import { headOf } from "../../syntax/item.ts";
import { ancestorsOf, codeOf, fullPathOf, headsOf, type Item, type Outline } from "../../syntax/outline.ts";
import { slice, withoutSpace, wordsOf } from "../../text/spans.ts";

/** Tells which of several definitions of one name a reply's definition is the new version of. */
export class Twins {
  /** `aimed`: the definitions that the packet names, or that the reply spells with their owner. */
  constructor(
    private readonly file: Outline,
    private readonly reply: Outline,
    private readonly intent: Intent,
    private readonly aimed: ReadonlySet<Item>,
  ) {}

  /** Those of `olds` that all that is known leaves possible. More than one means doubt. */
  narrow(olds: Item[], item: Item): Item[] {
    const same = (key: (outline: Outline, item: Item) => string) => (old: Item): boolean =>
      key(this.reply, item) !== "" && key(this.file, old) === key(this.reply, item);
    const clues = [
      same((_, each) => guardsOf(each)),
      same((_, each) => each.parent || each.path.length > 1 ? `${fullPathOf(each)}` : ""),
      same((outline, each) => each.parent ? headsOf(outline, each.parent) : ""),
      same((outline, each) => withoutSpace(codeOf(outline, each))),
      (old: Item) => this.aimed.has(old),
      (old: Item) => this.#isNamed(old) && new Set(olds.map(({ parent }) => parent?.name)).size > 1,
      same(decoratorsOf),
      same((outline, each) => withoutSpace(headOf(outline, each))),
    ];
    const left = clues.reduce((left, clue) => left.some(clue) ? left.filter(clue) : left, olds);
    const alike = this.mostAlike(left, item);
    const named = left.filter((old) => this.#isMentioned(old, left));
    if (alike) return named.every((old) => old === alike) ? [alike] : left;
    return named.length === 1 ? named : left;
  }

  /** The one of `olds` whose own words, which the others lack, are clearly the most in `item`. */
  mostAlike(olds: Item[], item: Item): Item | undefined {
    if (olds.length <= 1) return olds[0];
    const termsOf = (outline: Outline, each: Item): Set<string> =>
      new Set(slice(outline.text, each).match(/[\p{L}\p{N}_]+/gu));
    const [given, all] = [termsOf(this.reply, item), olds.map((old) => termsOf(this.file, old))];
    // A twin whose words are all another's too is told by the words that `item` lacks.
    const distance = (own: Set<string>): number => own.symmetricDifference(given).size;
    const [best, next] = olds.map((old, index) => ({ old, own: all[index]!, apart: distance(all[index]!) }))
      .sort((a, b) => a.apart - b.apart);
    const [ours, theirs] = [best!.own.difference(next!.own), next!.own.difference(best!.own)];
    const share = (terms: Set<string>): number => terms.intersection(given).size / (terms.size || 1);
    const isClear = ours.size > 0
      ? share(ours) >= 0.5 && share(theirs) <= share(ours) / 3
      : best!.own.isSubsetOf(given) && share(theirs) <= 0.2;
    return isClear && best!.apart < next!.apart ? best!.old : undefined;
  }

  /** Whether `item` can be `old` with other parameters: it does not call `old`, and it is asked for or much like it. */
  maySucceed(old: Item, item: Item): boolean {
    if (!old.body || !item.body) return true;
    const partsOf = ({ text }: Outline, { code, body }: Item): [parameters: string, body: string] => [
      text.slice(code.start, body!.start).replace(/^[^(]*/, ""),
      slice(text, body!),
    ];
    const [had, has] = [partsOf(this.file, old), partsOf(this.reply, item)];
    const call = new RegExp(`(?<![\\w.]|->)(this\\.|self\\.)?${RegExp.escape(old.name)}\\(|\\bthis\\(`);
    if (call.test(has.join()) && !call.test(had.join())) return false;
    return this.intent.altersSignature || had.some((part, index) => {
      const words = wordsOf(part);
      return words.size > 0 && words.intersection(wordsOf(has[index]!)).size >= words.size / 2;
    });
  }

  /** Whether the goal spells `Owner.name`. */
  #isNamed(old: Item): boolean {
    return this.intent.spells(old.path.slice(-2).join("."));
  }

  /** Whether the goal has the name of an owner or a trait that only `old` has. A condition may be named to deny it. */
  #isMentioned(old: Item, twins: Item[]): boolean {
    const namesOf = ({ parent }: Item): Set<string> =>
      wordsOf(`${parent?.name ?? ""} ${parent?.variant.replace(/^impl/, "") ?? ""}`.toLowerCase());
    const others = new Set(twins.filter((twin) => twin !== old).flatMap((twin) => [...namesOf(twin)]));
    return !namesOf(old).difference(others).isDisjointFrom(
      wordsOf([...this.intent.words].join(" ").toLowerCase()),
    );
  }
}

export const guardsOf = (item: Item): string =>
  withoutSpace([item, ...ancestorsOf(item)].map(({ guard }) => guard).join(""));

const decoratorsOf = ({ text }: Outline, { leads }: Item): string =>
  withoutSpace(leads.filter(({ kind }) => kind === "decorator").map((lead) => slice(text, lead)).join(""));
