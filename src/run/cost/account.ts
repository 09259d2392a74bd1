import type { Settings } from "../../core/config/settings.ts";
import { costOf, type Price, type Tokens } from "./prices.ts";

/** What delegating took from the planner and gave back, in tokens, and the local time that it needed. */
export interface Activity {
  written: number;
  read: number;
  extraTurns: number;
  /** What each extra turn rereads from the cache. */
  contextTokens: number;
  auditInput: number;
  auditOutput: number;
  /** What the audits of accepted changes that have none on record would read. */
  auditOwed?: number;
  spared: number;
  sparedReading?: number;
  sparedTurns?: number;
  localSeconds: number;
}

export interface LedgerEntry extends Tokens {
  item: string;
  /** Null under a subscription, where tokens are not cash. */
  usd: number | null;
}

/** Positive: saved. Negative: lost. */
export interface Net {
  /** The balance in output tokens, the others weighed by their price: the measure of an allowance. */
  tokens: number;
  /** After electricity, where that is known. Null under a subscription. */
  usd: number | null;
  /** Null until the user has given both their watts and their tariff. */
  electricityUsd: number | null;
}

export interface Account {
  price: Price;
  subscription: boolean;
  contextTokens: number;
  extraTurns: number;
  spent: LedgerEntry[];
  spared: LedgerEntry;
  /** By the tasks that find their own work. */
  alsoSpared: LedgerEntry[];
  net: Net;
}

export type Terms = Pick<Settings, "subscription" | "watts" | "tariff">;

const rounded = (usd: number): number => Number(usd.toFixed(8)) || 0;

export function netOf(savedUsd: number, localSeconds: number, price: Price, terms: Terms): Net {
  const { watts, tariff } = terms;
  const electricity = watts === undefined || tariff === undefined
    ? null
    : watts * localSeconds / 3_600_000 * tariff;
  return {
    tokens: Math.round(savedUsd / costOf({ output: 1 }, price)) || 0,
    usd: terms.subscription ? null : rounded(savedUsd - (electricity ?? 0)),
    electricityUsd: electricity === null ? null : rounded(electricity),
  };
}

export function accountOf(price: Price, terms: Terms, activity: Activity): Account {
  const { written, read, extraTurns, contextTokens, auditInput, auditOutput, localSeconds } = activity;
  const entry = (item: string, { input = 0, output = 0, cached = 0 }: Partial<Tokens>): LedgerEntry => {
    const tokens = { input: Math.round(input), output: Math.round(output), cached: Math.round(cached) };
    return { item, ...tokens, usd: terms.subscription ? null : rounded(costOf(tokens, price)) };
  };
  const spent = [
    entry("packets and feedback", { output: written }),
    entry("receipts, diffs and logs", { input: read }),
    entry("extra turns", { cached: extraTurns * contextTokens }),
    entry("audits", { input: auditInput, output: auditOutput }),
    ...activity.auditOwed ? [entry("audits not on record", { input: activity.auditOwed })] : [],
  ];
  const spared = entry("writing the accepted changes", { output: activity.spared });
  const { sparedReading = 0, sparedTurns = 0 } = activity;
  const alsoSpared = sparedTurns === 0 ? [] : [
    entry("reading the places", { input: sparedReading }),
    entry("turns", { cached: sparedTurns * contextTokens }),
  ];
  const usdOf = (entries: LedgerEntry[]): number =>
    entries.reduce((sum, each) => sum + costOf(each, price), 0);
  const savedUsd = usdOf([spared, ...alsoSpared]) - usdOf(spent);
  const net = netOf(savedUsd, localSeconds, price, terms);
  return {
    price,
    subscription: terms.subscription,
    contextTokens,
    extraTurns,
    spent,
    spared,
    alsoSpared,
    net,
  };
}

export const count = (number: number): string => (Math.round(number) || 0).toLocaleString("en-US");

export const dollars = (usd: number): string =>
  `${usd < 0 ? "-" : ""}$${Math.abs(usd).toFixed(Math.abs(usd) < 1 ? 4 : 2)}`;

/** A balance in words. A flat fee is the same whatever is used, so there it is allowance, and never cash. */
export function describeNet({ tokens, usd }: Net): string {
  const balance = usd ?? tokens;
  const amount = usd === null ? `${count(tokens)} output tokens' worth of allowance` : dollars(usd);
  return `${amount}${balance < 0 ? ", a loss" : balance > 0 ? " saved" : ""}`;
}
