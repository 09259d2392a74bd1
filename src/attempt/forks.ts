// Told to mend a function, a small model mostly copies it, and sampling gives the same copy again. But at the faulty
// place it often weighs another token. A fork is the reply up to that place, with that token, for the model to finish.
import type { Reply } from "../model/model.ts";

/** Less likely forks are worth less than asking in another way. */
const MIN_CHANCE = 0.03;
/** A shorter line, such as `else:` or `}`, does not show where in a function the model is. */
const MIN_TELLING_CHARS = 9;

export interface Fork {
  opening: string;
  /** The reply that it leaves, from the start of the line in which it does. */
  left: string;
  /** That the model would have chosen each token that was forced on it. */
  chance: number;
}

/** Whether the text ends in a function's body, with no comment or string open, where another word changes nothing. */
function endsInCode(text: string, comment: string): boolean {
  const line = text.slice(text.lastIndexOf("\n") + 1);
  const bare = line.replace(/(["'])(?:\\.|(?!\1)[^\\])*\1/g, "");
  return /^\s/.test(line) && !bare.includes(comment) && !/["'`]/.test(bare) &&
    text.split('"""').length % 2 === 1;
}

/** The forks of a reply, which may have begun as the fork `from`. */
export function forksOf({ content, alternatives = [] }: Reply, comment: string, from?: Fork): Fork[] {
  return alternatives.flatMap(({ at, text, chance: own }) => {
    const chance = own * (from?.chance ?? 1);
    const start = content.lastIndexOf("\n", at - 1) + 1;
    const opensRemark = [comment, '"""', "`", "<|"].some((mark) => text.trim().startsWith(mark));
    return chance >= MIN_CHANCE && text.trim() && !opensRemark && endsInCode(content.slice(0, at), comment)
      ? [{ opening: content.slice(0, at) + text, left: content.slice(start), chance }]
      : [];
  });
}

/**
 * Once the model is back at a line of the reply that it left, it would only copy the rest. This gives the whole
 * reply then, and otherwise undefined.
 */
export function rejoined(content: string, { opening, left }: Fork): string | undefined {
  const written = content.split("\n").slice(0, -1);
  const [last, old] = [written.at(-1) ?? "", left.split("\n")];
  const at = old.indexOf(last);
  const isPastFork = written.length > opening.trimEnd().split("\n").length;
  if (!isPastFork || last.trim().length < MIN_TELLING_CHARS || at < 0 || at !== old.lastIndexOf(last)) {
    return undefined;
  }
  return [...written, ...old.slice(at + 1)].join("\n");
}
