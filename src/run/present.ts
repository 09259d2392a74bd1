import { EXIT_CODES } from "../core/status.ts";
import { plural } from "../core/text.ts";
import { nextStep, type Receipt, receiptOf, receiptText, withinTokens } from "./receipt.ts";
import { MAX_REPAIRS } from "./record.ts";
import type { Run } from "./run.ts";
import { membersOf } from "./store.ts";

const MAX_LISTED_FAILURES = 6;
const FAILURE_TOKENS = 200;
const MESSAGE_TOKENS = 100;

export interface Presented {
  json: unknown;
  text: string;
  exitCode: number;
}

const hasFailed = ({ status }: Receipt): boolean => EXIT_CODES[status] !== 0;

/** Counts what passed and lists only the failures, so that its size does not follow the batch's. */
function batchText(batch: Receipt, runs: readonly Receipt[]): string {
  const counts = [...Map.groupBy(runs, ({ status }) => status)].map(([status, same]) =>
    `${same.length} ${status}`
  );
  const failures = runs.filter((run) =>
    hasFailed(run) && run.status !== batch.status || batch.files.length === 0 && hasFailed(run)
  );
  const listed = failures.slice(0, MAX_LISTED_FAILURES).map(({ run, status, message, files }) =>
    `${status}: run ${run} ${
      withinTokens(
        [...files.map(({ path }) => path), message].join(" ").replace(/\s+/g, " "),
        FAILURE_TOKENS / Math.min(failures.length, MAX_LISTED_FAILURES),
      )
    }`
  );
  if (failures.length > listed.length) {
    listed.push(`${failures.length - listed.length} more: lex show ${batch.run}`);
  }
  const sum = (key: "added" | "removed"): number => batch.files.reduce((total, file) => total + file[key], 0);
  const whole = batch.files.length > 0
    ? `${batch.status}${batch.applied ? ", applied" : ""}: ${plural(batch.files.length, "file")} +${
      sum("added")
    } -${sum("removed")}`
    : "No file changes.";
  const repairable = ["failed", "rejected"].includes(batch.status) || batch.files.length === 0;
  const next = [
    repairable ? undefined : nextStep(batch),
    (failures.length > 0 || hasFailed(batch) && repairable) &&
    "lex repair RUN --feedback TEXT, or run it again: what is done is skipped",
  ].filter(Boolean).join("; ");
  return [
    `batch ${batch.run}: ${counts.join(", ") || batch.status} (${Math.round(batch.seconds)}s)`,
    batch.status === "running" ? `Next: ${nextStep(batch)}` : whole,
    withinTokens(batch.message, MESSAGE_TOKENS),
    ...listed,
    next && batch.status !== "running" && `Next: ${next}`,
  ].filter(Boolean).join("\n");
}

/** A run's receipt in both forms, with its exit code: for a batch, the first that is not 0. */
export async function presentRun(run: Run): Promise<Presented> {
  const receipt = receiptOf(run.record);
  if (run.record.kind !== "batch") {
    const text = receiptText(receipt, run.record.kind === "packet" && run.record.repairs < MAX_REPAIRS);
    return { json: receipt, text, exitCode: EXIT_CODES[receipt.status] };
  }
  const runs = (await membersOf(run)).map(({ record }) => receiptOf(record));
  const { status } = ["running", "cancelled"].includes(receipt.status)
    ? receipt
    : runs.find(hasFailed) ?? receipt;
  const { run: batch, applied, files, tests, seconds, warnings, message } = receipt;
  return {
    json: {
      batch,
      status,
      runs,
      applied,
      combined: { status: receipt.status, files, tests, message },
      seconds,
      warnings,
    },
    text: batchText(receipt, runs),
    exitCode: EXIT_CODES[status],
  };
}
