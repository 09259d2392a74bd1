import { clip, plural } from "../../core/text.ts";
import { unifiedPatch } from "../../text/patch.ts";
import { invalid } from "../../core/errors.ts";
import { correctedPaths, storedChanges } from "../apply/apply.ts";
import { survivorText, suspectText } from "./cover_text.ts";
import { presentRun } from "./present.ts";
import type { AttemptRecord, AuditRecord, RunRecord } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { isHeld, membersOf } from "../record/store.ts";
import { orderText } from "../../packet/order.ts";

export type RunView = "summary" | "diff" | "log" | "path";

export interface Shown {
  json: unknown;
  /** A diff is bytes, since it must stay exact in any encoding. */
  text: string | Uint8Array;
}

/** A run's goal on one short line. */
export const headline = ({ packet }: RunRecord, maxChars: number): string => {
  const line = (packet.goal || orderText(packet.order)).trim().split("\n", 1)[0]!.replace(/\s+/g, " ");
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).toWellFormed()}…` : line;
};

const attemptLine = (
  { model, status, tokens, modelSeconds, testSeconds }: AttemptRecord,
  index: number,
): string =>
  `Attempt ${index + 1}: ${status}; ${model} read ${tokens.prompt} and wrote ${
    plural(tokens.output, "token")
  } ` +
  `in ${modelSeconds.toFixed(1)}s; tests took ${testSeconds.toFixed(1)}s`;

function auditLine({ auditor, accepted, unreadable, issues }: AuditRecord): string {
  const verdict = unreadable ? "unreadable" : accepted ? "accepted" : "rejected";
  return `Audit (${auditor}): ${verdict}, ${plural(issues.length, "issue")}`;
}

async function summary(run: Run): Promise<Shown> {
  const { packet, startedAt, tests, attempts, audits, outcome, batch, repairs, sites, cover, mutants } =
    run.record;
  const receipt = await presentRun(run);
  // A run at work may be half way through replacing its files.
  const corrected = await isHeld(run) ? [] : correctedPaths(run, await storedChanges(run));
  const members = (await membersOf(run)).map(({ id, record }) =>
    `  ${id} ${record.status}${record.applied ? ", applied" : ""}: ` +
    clip(record.packet.files.map(({ path }) => path).join(", "), 100)
  );
  const text = [
    receipt.text,
    corrected.length > 0 &&
    `Corrected by hand, not yet verified: ${corrected.join(", ")}. Run: lex verify ${run.id}`,
    packet.goal && `Goal: ${headline(run.record, 160)}`,
    `Started: ${startedAt.replace(/\.\d+/, "")}${batch ? `, in batch ${batch}` : ""}`,
    `Tests: ${tests.before} before, ${tests.after} after`.replaceAll("_", " "),
    ...sites?.left.map(({ path, line, message, why }) =>
      `  ${path}:${line} ${clip(message, 200)} (${why})`
    ) ??
      attempts.map(attemptLine),
    ...cover?.suspects.map((suspect) => `Suspect: ${suspectText(suspect)}`) ?? [],
    ...mutants?.survivors.map((survivor) => `Survivor: ${survivorText(survivor)}`) ?? [],
    ...audits.map(auditLine),
    outcome && `Outcome: ${outcome.outcome}${outcome.reason && ` (${outcome.reason})`}`,
    members.length > 0 && `Runs:\n${members.join("\n")}`,
  ].filter(Boolean).join("\n");
  const details = {
    goal: packet.goal,
    startedAt,
    batch,
    repairs,
    history: attempts,
    audits,
    outcome: outcome?.outcome ?? null,
    reason: outcome?.reason,
    unverifiedCorrections: corrected,
    folder: run.folder,
  };
  return { json: { run: run.id, ...receipt.json as object, ...details }, text };
}

/** What `lex show` prints. The diff includes corrections by hand. */
export async function showRun(run: Run, view: RunView): Promise<Shown> {
  switch (view) {
    case "summary":
      return await summary(run);
    case "diff": {
      const patch = unifiedPatch(await storedChanges(run));
      return { json: { run: run.id, diff: new TextDecoder().decode(patch) }, text: patch };
    }
    case "log": {
      const log = await run.read("test.log");
      return { json: { run: run.id, log }, text: log ?? `Run ${run.id} has no test log.` };
    }
    case "path":
      if (run.record.files.length === 0) {
        throw invalid(`Run ${run.id} proposes no files`, `See \`lex show ${run.id}\`.`);
      }
      return { json: { run: run.id, path: run.proposedFolder }, text: run.proposedFolder };
  }
}
