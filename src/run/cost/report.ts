import type { Job } from "../../core/job.ts";
import { plural } from "../../core/text.ts";
import { knownRepositories } from "../record/repositories.ts";
import { type Account, accountOf, type Activity, count, describeNet } from "./account.ts";
import { CONTEXT_TOKENS, priceOf } from "./prices.ts";
import { type RunCost, sumOf, talliesIn } from "./tally.ts";

export interface WorkTotals {
  runs: number;
  /** The runs on which tests passed judgement. The rates are shares of these, and null when there are none. */
  judged: number;
  firstAttemptPassRate: number | null;
  finalPassRate: number | null;
  accepted: number;
  tokens: { prompt: number; output: number };
  modelSeconds: number;
  testSeconds: number;
  /** Tokens written, over all of the model's time, reading included. */
  tokensPerSecond: number | null;
}

export interface CostReport extends WorkTotals {
  repositories: string[];
  /** Records that are damaged or too new, and so are left out. */
  unreadable: number;
  models: ({ model: string } & WorkTotals)[];
  /** The runs that a planner started. The others, which a person did, are not in `planner`. */
  plannerRuns: number;
  planner: Account;
  estimate: true;
  method: string;
}

const ratio = (part: number, whole: number): number | null =>
  whole > 0 ? Number((part / whole).toFixed(3)) : null;

function workOf(tallies: readonly RunCost[]): WorkTotals {
  const judged = tallies.filter((tally) => tally.judged);
  const output = sumOf(tallies, (tally) => tally.outputTokens);
  const modelSeconds = sumOf(tallies, (tally) => tally.modelSeconds);
  return {
    runs: tallies.length,
    judged: judged.length,
    firstAttemptPassRate: ratio(judged.filter((tally) => tally.passedFirst).length, judged.length),
    finalPassRate: ratio(judged.filter((tally) => tally.passed).length, judged.length),
    accepted: tallies.filter((tally) => tally.accepted).length,
    tokens: { prompt: sumOf(tallies, (tally) => tally.promptTokens), output },
    modelSeconds: Number(modelSeconds.toFixed(1)),
    testSeconds: Number(sumOf(tallies, (tally) => tally.testSeconds).toFixed(1)),
    tokensPerSecond: ratio(output, modelSeconds),
  };
}

const METHOD =
  "This is an estimate, from the text that passed through lex, failed runs included. An accepted change spares " +
  "the planner writing its lines, and is always charged for an audit. A fix, sweep or cover also spares reading " +
  "the changed places, and two turns. Every call but one for each accepted change is an extra turn. " +
  `A turn rereads ${count(CONTEXT_TOKENS)} cached tokens.`;

/** For the job's repository, or with `all` for every one in which lex has run. */
export async function buildReport(job: Job, { all = false } = {}): Promise<CostReport> {
  const { settings, folders } = job.config;
  const price = priceOf(settings);
  const repositories: string[] = [];
  let tallies: RunCost[] = [];
  let unreadable = 0;
  for (const root of new Set([job.root, ...all ? await knownRepositories(folders) : []])) {
    // Another repository may be on a disk that is gone, or now belong to someone else.
    const found = await (root === job.root ? talliesIn(root) : talliesIn(root).catch(() => null));
    if (found?.tallies.length || !all) repositories.push(root);
    tallies = tallies.concat(found?.tallies ?? []);
    unreadable += found?.unreadable ?? 0;
  }
  const runs = tallies.filter((tally) => !tally.batch);
  const byModel = Map.groupBy(runs.filter((tally) => tally.model), (tally) => tally.model);
  const planned = tallies.filter((tally) => !tally.byPerson);
  const total = (key: keyof Activity & keyof RunCost): number => sumOf(planned, (tally) => tally[key]);
  const plannedRuns = planned.filter((tally) => !tally.batch);
  const planner = accountOf(price, settings, {
    written: total("written"),
    read: total("read"),
    extraTurns: total("extraTurns"),
    contextTokens: CONTEXT_TOKENS,
    auditInput: total("auditInput"),
    auditOutput: total("auditOutput"),
    auditOwed: total("auditOwed"),
    spared: total("spared"),
    sparedReading: total("sparedReading"),
    sparedTurns: total("sparedTurns"),
    localSeconds: sumOf(plannedRuns, (tally) => tally.modelSeconds + tally.testSeconds),
  });
  const models = Array.from(byModel, ([model, own]) => ({ model, ...workOf(own) })).sort((a, b) =>
    b.runs - a.runs
  );
  return {
    repositories,
    unreadable,
    ...workOf(runs),
    models,
    plannerRuns: plannedRuns.length,
    planner,
    estimate: true,
    method: METHOD,
  };
}

export const savingsLine = ({ runs, accepted, planner }: CostReport): string =>
  runs === 0
    ? "No runs yet."
    : `${plural(runs, "run")}, ${accepted} accepted; estimated net: ${describeNet(planner.net)}.`;
