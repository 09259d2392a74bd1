import { z } from "zod";
import type { Settings } from "../../core/config/settings.ts";
import { type Account, accountOf } from "./account.ts";
import { CONTEXT_TOKENS, costOf, priceOf } from "./prices.ts";
import { parseWorksheet } from "./worksheet.ts";
import { RECEIPT_TOKENS } from "./worth.ts";

const FAILURE_RECEIPT_TOKENS = 400;

const amount = z.number().nonnegative();

const SCENARIO = z.strictObject({
  version: z.literal(1).optional(),
  planner_model: z.string().optional(),
  tasks: z.int().positive().default(1),
  change_tokens: z.number().positive(),
  packet_tokens: amount,
  pass_rate: z.number().min(0).max(1),
  extra_turns: amount.default(0),
  context_tokens: amount.default(CONTEXT_TOKENS),
  audit_input_tokens: amount.default(0),
  audit_output_tokens: amount.default(0),
  local_seconds: amount.default(0),
});

export interface Estimate {
  estimate: true;
  tasks: number;
  planner: Account;
  /** The `change_tokens` at which the net is zero. Null when nothing passes. */
  breakEvenTokens: number | null;
}

/** Works a scenario by the report's own rules: a task that fails costs a longer receipt and one more turn. */
export function estimate(text: string, file: string, settings: Settings): Estimate {
  const given = parseWorksheet(text, file, SCENARIO, "estimate", Object.keys(SCENARIO.shape));
  const price = priceOf(settings, given.planner_model);
  const passed = given.tasks * given.pass_rate;
  const failed = given.tasks - passed;
  const planner = accountOf(price, settings, {
    written: given.tasks * given.packet_tokens,
    read: passed * RECEIPT_TOKENS + failed * FAILURE_RECEIPT_TOKENS,
    extraTurns: given.tasks * given.extra_turns + failed,
    contextTokens: given.context_tokens,
    auditInput: passed * given.audit_input_tokens,
    auditOutput: passed * given.audit_output_tokens,
    spared: passed * given.change_tokens,
    localSeconds: given.tasks * given.local_seconds,
  });
  const netTokens = planner.net.usd === null
    ? planner.net.tokens
    : planner.net.usd / costOf({ output: 1 }, price);
  const breakEvenTokens = passed > 0 ? Math.round((planner.spared.output - netTokens) / passed) : null;
  return { estimate: true, tasks: given.tasks, planner, breakEvenTokens };
}
