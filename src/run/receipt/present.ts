import { EXIT_CODES } from "../../core/status.ts";
import { plural, withinTokens } from "../../core/text.ts";
import { pathsOf } from "../../packet/packet.ts";
import { nextStep, receiptOf, receiptText } from "./receipt.ts";
import { mayRepair, type RunRecord } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { membersOf } from "../record/store.ts";
import { coverText } from "./cover_text.ts";
import { sitesText } from "./sites_text.ts";

const MAX_LISTED_FAILURES = 6;
/** In tokens, for the parts of a batch's text. */
const BUDGET = { failures: 150, message: 70, warnings: 40 };

export interface Presented {
  json: unknown;
  text: string;
  exitCode: number;
}

export const asRead = ({ json, text }: Presented, asJson: boolean): string =>
  asJson ? JSON.stringify(json) : text;

const hasFailed = ({ status }: RunRecord): boolean => EXIT_CODES[status] !== 0;

function failureLines(batch: string, failures: readonly RunRecord[]): string[] {
  const listed = failures.slice(0, MAX_LISTED_FAILURES);
  const lines = listed.map(({ id, status, packet, message }) => {
    const about = `${pathsOf(packet.files).join(", ")}: ${message}`.replace(/\s+/g, " ");
    return `${status}: run ${id}, ${withinTokens(about, BUDGET.failures / listed.length)}`;
  });
  return failures.length > listed.length
    ? [...lines, `${failures.length - listed.length} more: lex show ${batch}`]
    : lines;
}

function sumLine({ status, applied, files }: RunRecord): string {
  if (files.length === 0) return status === "running" ? "" : "No file changes.";
  const sum = (key: "added" | "removed"): number => files.reduce((total, file) => total + file[key], 0);
  return `${status}${applied ? ", applied" : ""}: ${plural(files.length, "file")} +${sum("added")} -${
    sum("removed")
  }`;
}

/** Counts what passed and lists only the failures, so that its size does not follow the batch's. */
function batchText(batch: RunRecord, members: readonly RunRecord[]): string {
  const counts = [...Map.groupBy(members, ({ status }) => status)].map(([status, same]) =>
    `${same.length} ${status}`
  );
  // A status that the whole change has, such as needs_review, is said once.
  const failures = members.filter((member) =>
    hasFailed(member) && (batch.files.length === 0 || member.status !== batch.status)
  );
  const apart = members.filter((member) =>
    member.batch !== batch.id && !member.applied && !hasFailed(member)
  );
  const warnings = new Set(
    [batch, ...members].flatMap((record) => record.warnings).map((text) => `Warning: ${text}`),
  );
  const wholeFailed = hasFailed(batch) &&
    (batch.files.length === 0 || ["failed", "rejected"].includes(batch.status));
  const mend = batch.status !== "running" && (wholeFailed || failures.length > 0);
  const next = [
    !wholeFailed && nextStep(receiptOf(batch)),
    mend && "lex repair RUN --feedback TEXT, or run it again: what is done is skipped",
  ].filter(Boolean).join("; ");
  return [
    `batch ${batch.id}: ${counts.join(", ") || batch.status} (${Math.round(batch.seconds)}s)`,
    sumLine(batch),
    withinTokens(batch.message, BUDGET.message),
    ...failureLines(batch.id, failures),
    apart.length > 0 &&
    `Repaired, so applied one by one: ${
      withinTokens(apart.map(({ id }) => `lex apply ${id}`).join("; "), BUDGET.warnings)
    }`,
    withinTokens([...warnings].join("\n"), BUDGET.warnings),
    next && `Next: ${next}`,
  ].filter(Boolean).join("\n");
}

/** A run's receipt in both forms, with its exit code: for a batch, the first that is not 0. */
export async function presentRun(run: Run): Promise<Presented> {
  const { record } = run;
  const receipt = receiptOf(record);
  const undone = record.undone ? "This run was applied, and then undone.\n" : "";
  if (record.kind !== "batch") {
    const text = record.sites
      ? sitesText(record, record.sites)
      : record.cover
      ? coverText(record, record.cover, nextStep(receipt, false))
      : receiptText(receipt, mayRepair(record));
    return { json: receipt, text: undone + text, exitCode: EXIT_CODES[record.status] };
  }
  const members = (await membersOf(run)).map((member) => member.record);
  const { status } = ["running", "cancelled"].includes(record.status)
    ? record
    : members.find(hasFailed) ?? record;
  const { applied, files, tests, seconds, warnings, message } = receipt;
  const combined = { status: record.status, files, tests, message };
  return {
    json: { batch: run.id, status, runs: members.map(receiptOf), applied, combined, seconds, warnings },
    text: undone + batchText(record, members),
    exitCode: EXIT_CODES[status],
  };
}
