import { z } from "zod";
import { setting } from "./setting.ts";

export const AUDITORS = ["claude", "codex", "gemini", "opencode", "copilot", "cursor"] as const;
export type Auditor = (typeof AUDITORS)[number];

const amount = z.number().nonnegative();

const PRICE = z.strictObject({
  input: amount,
  output: z.number().positive(),
  cached: amount,
  date: z.iso.date().optional(),
});

export const REVIEW_SETTINGS = {
  auditor: setting(z.enum(AUDITORS).optional(), undefined, `one of ${AUDITORS.join(", ")}`),
  auditor_model: setting(
    z.string().regex(/^\w[\w.:/@[\]-]*$/).optional(),
    undefined,
    "a model's name, as the auditor's program spells it",
  ),
  audit_timeout_seconds: setting(z.number().positive().max(86400), 600, "seconds, above 0 and up to 86400"),
  planner_model: setting(z.string().trim().min(1).optional(), undefined, "a name from the price table"),
  prices: setting(
    z.record(z.string(), PRICE),
    {},
    "model names, each with input, output and cached (USD a million tokens) and perhaps a date",
  ),
  subscription: setting(z.boolean(), false, "true if you pay the planner a flat fee, else false"),
  watts: setting(amount.max(100_000).optional(), undefined, "the machine's extra draw while the model works"),
  tariff: setting(amount.optional(), undefined, "the price of electricity, in USD a kWh"),
};
