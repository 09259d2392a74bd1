import type { Config } from "../../core/config/load.ts";
import { LexError } from "../../core/errors.ts";
import { costOf, type Price, priceOf } from "./prices.ts";

export const RECEIPT_TOKENS = 60;

/** The size of change, in tokens, from which a packet that passes at once costs less than writing the change. */
const breakEvenTokens = (price: Price, packetTokens: number): number =>
  Math.ceil(costOf({ output: packetTokens, input: RECEIPT_TOKENS }, price) / costOf({ output: 1 }, price));

/** What to tell a planner whose packet costs more than the change would have. */
export function tooSmallNote(
  config: Config,
  { packetTokens, changeTokens }: { packetTokens: number; changeTokens: number },
): string | undefined {
  let breakEven = packetTokens;
  try {
    breakEven = breakEvenTokens(priceOf(config.settings), packetTokens);
  } catch (error) {
    // A planner without a price is for `lex report` to complain of; it must not stop a run.
    if (!(error instanceof LexError)) throw error;
  }
  const note =
    `Writing this yourself would have been cheaper: the change is about ${changeTokens} tokens, and asking for it costs ${breakEven}.`;
  return changeTokens < breakEven ? note : undefined;
}
