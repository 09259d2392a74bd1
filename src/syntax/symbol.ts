import { withoutSpace, wordsOf } from "../text/spans.ts";
import type { Item } from "./item.ts";

/** A symbol as a packet spells it: `Box<int>::put(char)@windows`. All but `parts` choose among namesakes. */
export interface Spelling {
  parts: string[];
  /** The type arguments of a specialisation or an `impl`. */
  typeArguments: string[];
  parameters?: string[];
  /** A trait, a word of a condition, or a place in the file's order. */
  label?: string;
}

const OPERATOR = /\boperator ?(\(\)|\[\]|[^\w\s(@]+|(?<= )[\w:*& ]+)/;

export function readSymbol(symbol: string): Spelling {
  const [, spelled, label] = /^(.*?)(?:(?<=[^@.:#+-])@(\w+))?$/s.exec(symbol)!;
  const operator = OPERATOR.exec(spelled!)?.[0].replace(/^operator\.$/, "");
  const plain = (operator ? spelled!.replace(operator, "operator") : spelled!).replace(/^\(\*?(\w+)\)/, "$1");
  const [, path, list] = /^(.*?)(?:\((.*)\))?$/s.exec(plain)!;
  const brackets = /(?<=\w)<(?:[^<>]|<[^<>]*>)+>/g;
  const parts = path!.replace(brackets, "").split(/::|->|[.\\]|(?<=\w)#/).filter(Boolean);
  return {
    parts: parts.map((part) => operator && part === "operator" ? withoutSpace(operator) : part),
    typeArguments: path!.match(brackets)?.map(withoutSpace) ?? [],
    parameters: list?.trim() ? withoutSpace(list).split(/,(?![^<]*>)/) : undefined,
    label,
  };
}

/** The words that set an item apart from its twins: its own condition and variant, and those of its owners. */
const labelsOf = (item: Item | undefined): Set<string> =>
  item ? wordsOf(`${item.guard} ${item.variant}`.toLowerCase()).union(labelsOf(item.parent)) : new Set();

const isSpecialised = (item: Item | undefined): boolean =>
  !!item && (/(^| )</.test(item.variant) || isSpecialised(item.parent));

/** Those of `namesakes` that a spelling means. `headsOf` gives the first lines of an item and its owners. */
export function spelledAmong(
  namesakes: Item[],
  { typeArguments, parameters, label }: Spelling,
  headsOf: (item: Item) => string,
): Item[] {
  const narrowed = (items: Item[], fits: (item: Item) => boolean): Item[] =>
    items.some(fits) ? items.filter(fits) : items;
  if (label && /^\d+$/.test(label)) return namesakes.filter((_, index) => index + 1 === Number(label));
  let found = typeArguments.length > 0
    ? namesakes.filter((item) => typeArguments.every((given) => headsOf(item).includes(given)))
    : narrowed(namesakes, (item) => !isSpecialised(item));
  if (parameters) {
    const sameSize = found.filter((item) => item.parameters.length === parameters.length);
    const takes = (same: (own: string, given: string) => boolean): Item[] =>
      sameSize.filter((item) => parameters.every((given, index) => same(item.parameters[index]!, given)));
    const exact = takes((own, given) => own === given);
    found = exact.length > 0 ? exact : takes((own, given) => own.includes(given) || given.includes(own));
  }
  if (!label) return found;
  // `@windows` is the twin for Windows, and not the one under `not(windows)`.
  const labelled = found.filter((item) => labelsOf(item).has(label.toLowerCase()));
  return narrowed(labelled, (item) => !/\b(not|else|ifndef)\b|!/.test(item.guard));
}
