import { estimateTokens } from "../core/text.ts";
import { wordsOf } from "../text/spans.ts";

const GAP = "[...]";
const LINES_AROUND = 3;
const MAX_LINE_CHARS = 2000;

/** Whether a text takes no more than `maxTokens`, without counting those of a huge one. */
export const takesAtMost = (text: string, maxTokens: number): boolean =>
  text.length <= maxTokens * 40 && estimateTokens(text) <= maxTokens;

/** The words of a text in lower case, with `camelCase` and `snake_case` taken apart. */
export const termsOf = (text: string): Set<string> =>
  new Set(text.match(/\p{Lu}?\p{Ll}{2,}|\p{Lu}{3,}|\p{Lo}{2,}|\d{2,}/gu)?.map((term) => term.toLowerCase()));

/**
 * The stretches of a text that share the rarest words with `about`, or its start, within the budget. The lines at the
 * indexes `first` go before all others.
 */
export function relevantLines(
  text: string,
  about: string,
  maxTokens: number,
  first: readonly number[] = [],
): string {
  if (takesAtMost(text, maxTokens)) return text.trimEnd();
  const lines = text.trimEnd().split("\n").map((line) => line.slice(0, MAX_LINE_CHARS));
  const wanted = termsOf(about).union(wordsOf(about));
  const hits = lines.map((line) => [...termsOf(line).union(wordsOf(line)).intersection(wanted)]);
  const counts = new Map<string, number>();
  for (const term of hits.flat()) counts.set(term, (counts.get(term) ?? 0) + 1);
  const ranked = hits
    .map((terms, index) => ({ index, score: terms.reduce((sum, term) => sum + 1 / counts.get(term)!, 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .filter(({ score }, _, [best]) => score * 10 >= best!.score);

  const chosen = new Set<number>();
  let tokensLeft = maxTokens;
  const choose = (index: number): boolean => {
    if (chosen.has(index) || lines[index] === undefined) return true;
    tokensLeft -= estimateTokens(lines[index]) + (chosen.has(index - 1) || chosen.has(index + 1) ? 1 : 5);
    if (tokensLeft >= 0) chosen.add(index);
    return tokensLeft >= 0;
  };
  const around = (index: number): number[] =>
    Array.from(
      { length: 2 * LINES_AROUND + 1 },
      (_, step) => index + (step % 2 ? (step + 1) / 2 : -step / 2),
    );
  const rest = ranked.length > 0 ? ranked.flatMap(({ index }) => around(index)) : [...lines.keys()];
  [...first, ...rest].every(choose);
  return withGaps(lines, chosen);
}

/** The chosen lines, with a mark wherever others are left out. */
export function withGaps(lines: readonly string[], chosen: ReadonlySet<number>): string {
  return lines
    .flatMap((line, index) => chosen.has(index) ? [line] : index === 0 || chosen.has(index - 1) ? [GAP] : [])
    .join("\n");
}
