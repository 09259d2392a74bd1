import type { Status } from "../../core/status.ts";
import { estimateTokens, plural, withinTokens } from "../../core/text.ts";
import type { Usage } from "../../model/model.ts";
import type { CoverRecord, MutantsRecord, RunRecord, SitesRecord } from "../record/record.ts";
import { coverSummary, disputeLines } from "./cover_text.ts";

const MAX_TEXT_TOKENS = 360;
const MAX_LISTED_FILES = 6;
const NO_SITES: SitesRecord = { found: 0, done: 0, by: { rule: 0, replay: 0, model: 0 }, left: [] };
const NO_COVER: CoverRecord = { kept: 0, suspects: [], regressions: [] };
const NO_MUTANTS: MutantsRecord = { total: 0, killed_before: 0, killed: 0, survivors: [] };

/** What a planner gets back. The keys are fixed: outside scripts read them. */
export interface Receipt extends Partial<CoverRecord> {
  run: string;
  status: Status;
  applied: boolean;
  attempts: number;
  model: string;
  files: { path: string; added: number; removed: number }[];
  tests: RunRecord["tests"];
  tokens: Usage;
  seconds: number;
  warnings: string[];
  message: string;
  answer?: string;
  mutants?: MutantsRecord;
  sites?: Pick<SitesRecord, "found" | "done" | "by" | "left">;
}

export function receiptOf(record: RunRecord): Receipt {
  const sum = (key: keyof Usage): number =>
    record.attempts.reduce((total, { tokens }) => total + tokens[key], 0);
  const { found, done, by, left } = record.sites ?? NO_SITES;
  return {
    run: record.id,
    status: record.status,
    applied: record.applied,
    attempts: record.attempts.length,
    model: record.model,
    files: record.files.map(({ path, added, removed }) => ({ path, added, removed })),
    tests: record.tests,
    tokens: { prompt: sum("prompt"), output: sum("output") },
    seconds: Math.round(record.seconds * 10) / 10,
    warnings: record.warnings,
    message: record.message,
    answer: record.answer,
    ...["fix", "sweep"].includes(record.kind) && { sites: { found, done, by, left } },
    ...record.mutants && { mutants: record.mutants },
    ...record.kind === "cover" && coverKeys(record),
  };
}

function coverKeys(record: RunRecord): Partial<Receipt> {
  const { cover = NO_COVER, mutants = NO_MUTANTS, message } = record;
  const lines = [...disputeLines(cover), coverSummary(record, cover), message];
  return { ...cover, mutants, message: lines.filter(Boolean).join(" ") };
}

export function nextStep({ run, status, applied, files }: Receipt, canRepair = true): string | undefined {
  if (applied) return undefined;
  switch (status) {
    case "verified":
    case "drafted":
    case "partial":
      return files.length > 0 ? `lex apply ${run}` : undefined;
    case "running":
      return `lex wait ${run}`;
    case "failed":
    case "rejected":
    case "no_code":
    case "unchanged":
    case "cannot":
      return canRepair ? `lex repair ${run} --feedback TEXT, or take over` : "narrow the task, or take over";
    case "needs_review":
      return `read lex show ${run} --diff, then lex verify ${run} --reviewed`;
    case "unproven":
      return `add a test that fails without the change, or read lex show ${run} --diff and lex apply ${run}`;
    case "server_error":
    case "cancelled":
      return files.length > 0 ? `lex verify ${run} goes on with the change so far` : undefined;
    default:
      return undefined;
  }
}

/** The planner pays for every token of this, so it is short on success and bounded on failure. */
export function receiptText(receipt: Receipt, canRepair: boolean): string {
  const { run, status, applied, attempts, files, warnings } = receipt;
  const listed = files.slice(0, MAX_LISTED_FILES).map((file) =>
    `${file.path} +${file.added} -${file.removed}`
  );
  if (files.length > listed.length) listed.push(`${files.length - listed.length} more`);
  const effort = attempts > 0 ? ` (${plural(attempts, "attempt")}, ${Math.round(receipt.seconds)}s)` : "";
  const head = [
    `${status}${applied ? ", applied" : ""}: run ${run}${effort}`,
    withinTokens(listed.join(", "), 70),
    withinTokens(warnings.map((warning) => `Warning: ${warning}`).join("\n"), 100),
  ];
  const next = nextStep(receipt, canRepair);
  const tail = next ? `Next: ${next}` : "";
  const message = withinTokens(receipt.message, MAX_TEXT_TOKENS - estimateTokens([...head, tail].join("\n")));
  return [receipt.answer, head[0], head[1], message, head[2], tail].filter(Boolean).join("\n");
}
