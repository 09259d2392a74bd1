import { EXIT_CODES } from "../../core/status.ts";
import type { Presented } from "../receipt/present.ts";
import { type AuditRecord, mayRepair } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { auditFeedback } from "./audit.ts";

function nextStep(runs: readonly Run[], accepted: boolean): string | undefined {
  const [{ id, record }] = runs as [Run];
  if (runs.length > 1) return undefined;
  if (accepted) return record.applied || EXIT_CODES[record.status] !== 0 ? undefined : `lex apply ${id}`;
  if (record.applied) return `lex undo ${id}`;
  if (record.kind === "batch") return "lex repair MEMBER --feedback TEXT, or take over";
  return mayRepair(record)
    ? `lex repair ${id} --feedback TEXT, or take over`
    : "narrow the task, or take over";
}

export function presentAudit(runs: readonly Run[], audit: AuditRecord): Presented {
  const { auditor, accepted, issues, missingTests, tokens } = audit;
  const ids = runs.map((run) => run.id);
  const next = nextStep(runs, accepted);
  return {
    json: {
      runs: ids,
      verdict: accepted ? "accept" : "reject",
      accepted,
      auditor,
      issues,
      missingTests,
      tokens,
    },
    text: [
      `${accepted ? "accepted" : "rejected"}: ${ids.length > 1 ? "runs" : "run"} ${ids.join(", ")}`,
      auditFeedback(audit),
      ...missingTests.map((test) => `Missing test: ${test}`),
      next && `Next: ${next}`,
    ].filter(Boolean).join("\n"),
    exitCode: accepted ? 0 : EXIT_CODES.rejected,
  };
}
