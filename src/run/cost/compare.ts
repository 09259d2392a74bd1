import { z } from "zod";
import type { Settings } from "../../core/config/settings.ts";
import { type Net, netOf } from "./account.ts";
import { costOf, type Price, priceOf, type Tokens } from "./prices.ts";
import { sumOf } from "./tally.ts";
import { parseWorksheet } from "./worksheet.ts";

const amount = z.number().nonnegative();

const SIDE = {
  input: amount,
  output: z.number().positive("A planner that worked on a task wrote something: give the measured count"),
  cached: amount.default(0),
  seconds: amount,
  passed: z.boolean(),
};
const PAIR = {
  task: z.string().trim().min(1),
  planner_only: z.strictObject(SIDE),
  hybrid: z.strictObject({ ...SIDE, local_seconds: amount.default(0) }),
};
const SHEET = {
  version: z.literal(1).optional(),
  planner_model: z.string().optional(),
  pairs: z.array(z.strictObject(PAIR)).min(1),
};

export interface Side extends Tokens {
  seconds: number;
  passed: number;
  /** Null under a subscription. */
  usd: number | null;
}

export interface Comparison {
  price: Price;
  tasks: number;
  plannerOnly: Side;
  hybrid: Side;
  net: Net;
  /** The part of the planner-only cost that delegating saved; negative when it cost more. */
  savedShare: number;
  warnings: string[];
}

/** Sets the user's measurements of the same tasks, with and without lex, side by side. Failures count too. */
export function compare(text: string, file: string, settings: Settings): Comparison {
  const keys = [SHEET, PAIR, PAIR.hybrid.shape].flatMap(Object.keys);
  const { planner_model, pairs } = parseWorksheet(text, file, z.strictObject(SHEET), "compare", keys);
  const price = priceOf(settings, planner_model);
  const side = (name: "planner_only" | "hybrid"): Side => {
    const total = (key: keyof typeof SIDE): number => sumOf(pairs, (pair) => Number(pair[name][key]));
    const tokens = { input: total("input"), output: total("output"), cached: total("cached") };
    const usd = settings.subscription ? null : costOf(tokens, price);
    return { ...tokens, seconds: total("seconds"), passed: total("passed"), usd };
  };
  const [plannerOnly, hybrid] = [side("planner_only"), side("hybrid")];
  const savedUsd = costOf(plannerOnly, price) - costOf(hybrid, price);
  const net = netOf(savedUsd, sumOf(pairs, (pair) => pair.hybrid.local_seconds), price, settings);
  const unequal = pairs.filter((pair) => pair.planner_only.passed !== pair.hybrid.passed).map((pair) =>
    pair.task
  );
  return {
    price,
    tasks: pairs.length,
    plannerOnly,
    hybrid,
    net,
    savedShare: (net.usd ?? savedUsd) / costOf(plannerOnly, price),
    warnings: unequal.length > 0
      ? [`Only one side passed ${unequal.join(", ")}, so the costs did not buy the same.`]
      : [],
  };
}
