import table from "../../../assets/prices.json" with { type: "json" };
import type { Settings } from "../../core/config/settings.ts";
import { invalid } from "../../core/errors.ts";

/** What a turn is taken to reread from the planner's cache. At Opus's prices, that equals writing 1,000 tokens. */
export const CONTEXT_TOKENS = 100_000;

/** USD for a million tokens of each kind. */
export interface Price extends Tokens {
  model: string;
  /** When it was looked up; unset for one of the user's own that carries none. */
  date?: string;
}

/** Tokens of a cloud model, by how they are priced. */
export interface Tokens {
  input: number;
  output: number;
  cached: number;
}

/** The user's `prices` lie over the table that ships with lex. */
export function priceOf(settings: Settings, model = settings.planner_model): Price {
  const shipped = Object.entries(table.models).map(([name, price]) =>
    [name, { ...price, date: table.date }] as const
  );
  const prices = new Map<string, Omit<Price, "model">>([...shipped, ...Object.entries(settings.prices)]);
  const price = prices.get(model);
  if (price) return { model, ...price };
  throw invalid(
    `There is no price for "${model}"`,
    `Add it to \`prices\` in your configuration, or choose one of: ${[...prices.keys()].join(", ")}.`,
  );
}

export const costOf = (tokens: Partial<Tokens>, price: Price): number =>
  ((tokens.input ?? 0) * price.input + (tokens.output ?? 0) * price.output +
    (tokens.cached ?? 0) * price.cached) / 1e6;
