import { estimateTokens } from "../core/text.ts";
import type { Intent } from "../packet/intent.ts";
import { ancestorsOf, codeOf, type Item, type Outline, ownerOf } from "../syntax/outline.ts";
import { slice, wordsOf } from "../text/spans.ts";
import { takesAtMost, termsOf } from "./view_lines.ts";

/** The definitions that the goal names; failing that, and if `guess`, those whose names are nearest to its words. */
export function chooseDefinitions(
  outline: Outline,
  all: Item[],
  goal: string,
  { words, codeWords, reachesCallers, outgoing, spells }: Intent,
  guess: boolean,
  maxTokens: number,
): Item[] {
  // In `Rack.load` or "load in Rack", `Rack` is the class and not its constructor.
  const isOwnerNamed = ({ name, path }: Item): boolean =>
    name === path.at(-2) && !spells(`${name}.${name}`) &&
    all.some((other) => other.name !== name && other.path.at(-2) === name && words.has(other.name)) &&
    !words.has("constructor");
  const named = all.filter((item) =>
    // A field called `type` or `name` is not what a goal means by that word.
    words.has(item.name) && !isOwnerNamed(item) &&
    (item.kind !== "value" || !ownerOf(item) || codeWords.has(item.name) || words.has(item.path.at(-2) ?? ""))
  );
  const plain = named.filter((item) => codeWords.has(item.name));
  let chosen = plain.length > 0 ? plain : named;
  const owned = new Set(chosen.filter((item) => words.has(item.path.at(-2) ?? "")).map(({ name }) => name));
  chosen = chosen.filter((item) => !owned.has(item.name) || words.has(item.path.at(-2) ?? ""));
  const owners = new Set(chosen.flatMap(ancestorsOf));
  chosen = chosen.filter((item) => !owners.has(item));
  if (reachesCallers || (outgoing.size > 0 && chosen.length > 0)) {
    const names = outgoing.size > 0 ? outgoing : new Set(chosen.map(({ name }) => name));
    const uses = (item: Item): boolean => !wordsOf(codeOf(outline, item)).isDisjointFrom(names);
    chosen = [...new Set([...chosen, ...all.filter((item) => item.kind !== "type" && uses(item))])];
  }
  if (chosen.length === 0 && guess) {
    const terms = termsOf(goal);
    chosen = all.filter((item) => {
      const own = termsOf(item.name);
      return item.kind === "function" && own.size > 1 && own.isSubsetOf(terms);
    }).slice(0, 3);
  }
  let tokensLeft = maxTokens;
  return chosen.filter((item) => {
    const text = slice(outline.text, item);
    return takesAtMost(text, tokensLeft) && (tokensLeft -= estimateTokens(text)) >= 0;
  });
}
