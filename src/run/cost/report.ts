import type { Job } from "../../core/job.ts";
import { plural } from "../../core/text.ts";
import { knownRepositories } from "../record/repositories.ts";
import { type Account, accountOf, count, describeNet } from "./account.ts";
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
  "This is an estimate. Tokens are counted from the text that passed through lex, failed runs included; " +
  "the planner's thinking, and its reading of files, are not seen. Spared are the lines added by accepted " +
  "changes. Every call but one for each accepted change is an extra turn, which rereads " +
  `${count(CONTEXT_TOKENS)} cached tokens.`;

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
  const total = (key: "written" | "read" | "extraTurns" | "auditInput" | "auditOutput" | "spared"): number =>
    sumOf(tallies, (tally) => tally[key]);
  const planner = accountOf(price, settings, {
    written: total("written"),
    read: total("read"),
    extraTurns: total("extraTurns"),
    contextTokens: CONTEXT_TOKENS,
    auditInput: total("auditInput"),
    auditOutput: total("auditOutput"),
    spared: total("spared"),
    localSeconds: sumOf(runs, (tally) => tally.modelSeconds + tally.testSeconds),
  });
  const models = Array.from(byModel, ([model, own]) => ({ model, ...workOf(own) })).sort((a, b) =>
    b.runs - a.runs
  );
  return { repositories, unreadable, ...workOf(runs), models, planner, estimate: true, method: METHOD };
}

export const savingsLine = ({ runs, accepted, planner }: CostReport): string =>
  runs === 0
    ? "No runs yet."
    : `${plural(runs, "run")}, ${accepted} accepted; estimated net: ${describeNet(planner.net)}.`;
