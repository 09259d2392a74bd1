import type { Model } from "../model.ts";

/** Just under what the models that are called 7B have. */
const SMALL_PARAMETERS = 6.5e9;

/** A small model that is shown its wrong answer writes it again. One of unknown size is not taken to be small. */
export const isSmall = ({ parameters = Infinity }: Model): boolean => parameters < SMALL_PARAMETERS;

/** The number of weights that a text such as `3.1B`, `360M` or `qwen3-30b-a3b` tells. */
export function sizeIn(text = ""): number | undefined {
  const [, count, unit] = /(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])/i.exec(text) ?? [];
  return unit ? Number(count) * (unit.toLowerCase() === "b" ? 1e9 : 1e6) : undefined;
}
