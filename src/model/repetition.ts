const MIN_LOOP_CHARS = 800;
const MIN_REPEATS = 4;
const MAX_PERIOD_CHARS = 2000;

/** A model also loops by counting: `if x == 1 …`, `if x == 2 …`, with all else the same. */
export const withoutCounting = (text: string): string => text.replace(/(?<=== ?)\d+\b/g, "0");

/** The end of `text`, if that is one piece said again and again: at least `minRepeats` times and `minChars` long. */
export function repeatingTail(
  text: string,
  minChars = MIN_LOOP_CHARS,
  minRepeats = MIN_REPEATS,
): string | undefined {
  for (let period = 1; period <= MAX_PERIOD_CHARS; period++) {
    const length = Math.max(minChars, period * minRepeats);
    if (length > text.length) return undefined;
    let index = text.length - 1;
    const start = text.length - length;
    while (index - period >= start && text[index] === text[index - period]) index--;
    if (index - period < start) return text.slice(start);
  }
}
