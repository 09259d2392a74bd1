import { plural } from "../core/text.ts";
import {
  type Account,
  count,
  describeNet,
  dollars,
  type LedgerEntry,
  type Net,
} from "../run/cost/account.ts";
import type { Comparison, Side } from "../run/cost/compare.ts";
import type { Estimate } from "../run/cost/estimate.ts";
import type { Price } from "../run/cost/prices.ts";
import type { CostReport, WorkTotals } from "../run/cost/report.ts";
import { table } from "./output.ts";

const percent = (share: number | null): string => share === null ? "-" : `${Math.round(share * 100)}%`;
const duration = (seconds: number): string =>
  seconds < 600 ? `${Math.round(seconds)}s` : `${count(seconds / 60)} min`;
const wrapped = (text: string): string => text.replace(/(.{1,100})(?: |$)/g, "$1\n").trimEnd();
const cash = (usd: number | null): string => usd === null ? "" : dollars(usd);

const priceLine = ({ model, input, output, cached, date }: Price): string =>
  `Prices of ${model} (${
    date ?? "your own"
  }), USD a million tokens: ${input} input, ${output} output, ${cached} cached.`;

const electricityLine = ({ electricityUsd }: Net): string =>
  electricityUsd === null
    ? "Electricity: not counted; set `watts` and `tariff` with `lex config`."
    : `Electricity: ${dollars(electricityUsd)}`;

function accountText(
  { spent, spared, alsoSpared, net, price, subscription, contextTokens }: Account,
): string {
  const row = (side: string, { item, input, output, cached, usd }: LedgerEntry): string[] => [
    side,
    cached > 0 ? `${item} (${count(cached / contextTokens)})` : item,
    ...[input, output, cached].map((tokens) => tokens > 0 ? count(tokens) : "-"),
    cash(usd),
  ];
  return [
    table([
      ["Planner", "", "Input", "Output", "Cached", subscription ? "" : "Cost"],
      ...spent.map((entry, index) => row(index === 0 ? "spent" : "", entry)),
      row("saved", spared),
      ...alsoSpared.map((entry) => row("", entry)),
    ]),
    "",
    electricityLine(net),
    `Estimated net: ${describeNet(net)}`,
    "",
    priceLine(price),
  ].join("\n");
}

export function reportText(report: CostReport): string {
  const { repositories, runs, plannerRuns, models, unreadable } = report;
  const where = repositories.length === 1 ? repositories[0] : `${repositories.length} repositories`;
  const leftOut = unreadable > 0 ? ` Left out: ${plural(unreadable, "unreadable record")}.` : "";
  if (runs === 0) return `No runs yet.${leftOut} Start one, as with \`lex fix -- COMMAND\`.`;
  const row = (name: string, work: WorkTotals): string[] => [
    name,
    ...[work.runs, work.judged].map(count),
    ...[work.firstAttemptPassRate, work.finalPassRate].map(percent),
    ...[work.accepted, work.tokens.prompt, work.tokens.output].map(count),
    duration(work.modelSeconds + work.testSeconds),
  ];
  return [
    `${plural(runs, "run")} in ${where}.${leftOut}`,
    table([
      ["Model", "Runs", "Tested", "First pass", "Final pass", "Accepted", "Tokens in", "Tokens out", "Time"],
      ...models.map((work) => row(work.model, work)),
      ...models.length === 1 ? [] : [row("all", report)],
    ]),
    plannerRuns < runs &&
    `You started ${
      plural(runs - plannerRuns, "run")
    } yourself, at a terminal, so no cloud planner is charged for that.`,
    plannerRuns > 0 && `${accountText(report.planner)}\n${wrapped(report.method)}`,
  ].filter(Boolean).join("\n\n");
}

export function comparisonText(
  { tasks, plannerOnly, hybrid, net, savedShare, price, warnings }: Comparison,
): string {
  const row = (name: string, side: Side): string[] => [
    name,
    `${side.passed} of ${tasks}`,
    ...[side.input, side.output, side.cached].map(count),
    duration(side.seconds),
    cash(side.usd),
  ];
  return [
    table([
      ["", "Passed", "Input", "Output", "Cached", "Time", net.usd === null ? "" : "Cost"],
      row("planner only", plannerOnly),
      row("hybrid", hybrid),
    ]),
    "",
    electricityLine(net),
    `Net over ${plural(tasks, "task")}, as you measured: ${describeNet(net)} (${percent(savedShare)})`,
    ...warnings.map((warning) => `Warning: ${warning}`),
    "",
    priceLine(price),
  ].join("\n");
}

export const estimateText = ({ tasks, planner, breakEvenTokens }: Estimate): string =>
  [
    `An estimate for ${plural(tasks, "task")}, from your assumptions; nothing was measured.\n`,
    accountText(planner),
    breakEvenTokens === null
      ? "With no task passing, no size of change breaks even."
      : `It breaks even at a change of ${count(breakEvenTokens)} tokens.`,
  ].join("\n");
