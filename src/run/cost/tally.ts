import { join } from "node:path";
import { z } from "zod";
import { ifExists } from "../../core/files.ts";
import type { Status } from "../../core/status.ts";
import { estimateTokens } from "../../core/text.ts";
import { addedLines, oldLines } from "../../text/patch.ts";
import { hasTests } from "../../packet/packet.ts";
import { isAccepted, type RunRecord } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { listRuns } from "../record/store.ts";
import { appendLines, readLines } from "../../core/json_lines.ts";
import { readLedger } from "./ledger.ts";
import { STATUS } from "../status.ts";

const amount = z.number().nonnegative();

const TALLY = z.object({
  version: z.literal(1),
  id: z.string(),
  startedAt: z.string(),
  /** A batch carries only its own planner turns and audits; its members carry the work. */
  batch: z.boolean(),
  model: z.string(),
  judged: z.boolean(),
  passedFirst: z.boolean(),
  passed: z.boolean(),
  accepted: z.boolean(),
  promptTokens: amount,
  outputTokens: amount,
  modelSeconds: amount,
  testSeconds: amount,
  written: amount,
  read: amount,
  extraTurns: amount,
  auditInput: amount,
  auditOutput: amount,
  auditOwed: amount.default(0),
  spared: amount,
  sparedReading: amount.default(0),
  sparedTurns: amount.default(0),
  /** A person ran it, so it is in no planner's account. */
  byPerson: z.boolean().default(false),
});

/** All that the report needs of one run, and all that is left of it once it is pruned. */
export type RunCost = z.infer<typeof TALLY>;

export const sumOf = <T>(items: readonly T[], amountOf: (item: T) => number): number =>
  items.reduce((total, item) => total + amountOf(item), 0);

/** Of the tasks that find their own work: a planner would have taken a turn to read the places, and one to test. */
const FINDING_TURNS = 2;
const FINDING_KINDS: readonly RunRecord["kind"][] = ["fix", "sweep", "cover"];
/** What an audit reads besides the change, with its answer weighed as input. */
const AUDIT_FRAME_TOKENS = 600;

type Spared = Pick<RunCost, "spared" | "sparedReading" | "sparedTurns">;
const NOTHING_SPARED: Spared = { spared: 0, sparedReading: 0, sparedTurns: 0 };

/** The lines that the model added. Of a change that was corrected by hand, only those found in its replies. */
async function sparedBy(run: Run): Promise<Spared> {
  const patch = await run.read("change.patch") ?? "";
  let added = addedLines(patch);
  if (run.record.corrected) {
    const replies = await Promise.all(
      run.record.attempts.map((_, index) => run.read(`attempt-${index + 1}/reply.md`)),
    );
    const written = new Set(replies.join("\n").split("\n").map((line) => line.trim()));
    added = added.filter((line) => written.has(line.trim()));
  }
  // A planner could have run a tool's fixer, or a search and replace, for next to nothing.
  const { sites } = run.record;
  const share = sites?.done ? 1 - sites.by.rule / sites.done : 1;
  const tokensOf = (lines: string[]): number => Math.floor(estimateTokens(lines.join("\n")) * share);
  const found = FINDING_KINDS.includes(run.record.kind) && share > 0;
  return {
    spared: tokensOf(added),
    sparedReading: found ? tokensOf(oldLines(patch)) : 0,
    sparedTurns: found ? FINDING_TURNS : 0,
  };
}

/** The skill has every change audited, so an accepted one is charged for an audit even if lex saw none. */
async function auditOwed(run: Run): Promise<number> {
  const { audits, batch, byPerson } = run.record;
  if (byPerson !== false || audits.length > 0 || batch || !isAccepted(run.record)) return 0;
  const change = await run.read("edits.diff") ?? await run.read("change.patch") ?? "";
  return AUDIT_FRAME_TOKENS + estimateTokens(change);
}

export async function tallyOf(run: Run): Promise<RunCost> {
  const { record } = run;
  const { kind, status, tests, attempts, audits } = record;
  const ledger = readLedger(run);
  const accepted = isAccepted(record);
  // An auditor sees only what has got past the tests, if there were any.
  const isPass = (ending: Status): boolean =>
    ending === "verified" || (ending === "rejected" && tests.after === "passed");
  const passes = attempts.map((attempt) => isPass(attempt.status));
  // A draft that waited for review passes later, without a new attempt.
  const passed = passes.includes(true) || (!record.corrected && isPass(status));
  return {
    version: 1,
    id: record.id,
    startedAt: record.startedAt,
    batch: kind === "batch",
    model: record.model,
    judged: attempts.length > 0 && hasTests(record.packet.checks) && (passed || STATUS[status].judged),
    passedFirst: passes[0] || (passed && attempts.length === 1),
    passed,
    accepted,
    promptTokens: sumOf(attempts, ({ tokens }) => tokens.prompt),
    outputTokens: sumOf(attempts, ({ tokens }) => tokens.output),
    modelSeconds: sumOf(attempts, ({ modelSeconds }) => modelSeconds),
    testSeconds: sumOf(attempts, ({ testSeconds }) => testSeconds),
    written: record.plannerTokens ?? ledger.written,
    read: ledger.read,
    // Writing an accepted change itself would have taken the planner one turn too.
    extraTurns: Math.max(0, ledger.turns - (accepted && !record.batch ? 1 : 0)),
    auditInput: sumOf(audits, ({ tokens }) => tokens.prompt),
    auditOutput: sumOf(audits, ({ tokens }) => tokens.output),
    auditOwed: await auditOwed(run),
    ...accepted && kind !== "batch" ? await sparedBy(run) : NOTHING_SPARED,
    byPerson: record.byPerson || kind === "chat",
  };
}

const totalsPath = (root: string): string => join(root, ".lex", "pruned.jsonl");

export async function keepTotals(root: string, totals: readonly RunCost[]): Promise<void> {
  if (totals.length > 0) await appendLines(totalsPath(root), totals);
}

/** One for each run of the repository, pruned or not. A prune that was cut short counts none twice. */
export async function talliesIn(root: string): Promise<{ tallies: RunCost[]; unreadable: number }> {
  const { runs, unreadable } = await listRuns(root);
  const tallies = (await ifExists(Deno.lstat(join(root, ".lex"))))?.isDirectory
    ? readLines(totalsPath(root), TALLY)
    : [];
  let lost = unreadable.length;
  for (const run of runs) await tallyOf(run).then((tally) => tallies.push(tally), () => lost++);
  const distinct = new Map(tallies.map((tally) => [`${tally.id} ${tally.startedAt}`, tally]));
  return { tallies: [...distinct.values()], unreadable: lost };
}
