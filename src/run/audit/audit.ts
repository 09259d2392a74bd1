import { join } from "node:path";
import type { Auditor } from "../../core/config/review_settings.ts";
import { invalid, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { estimateTokens } from "../../core/text.ts";
import type { Usage } from "../../model/model.ts";
import { statusBeforeAudit, takenMembers } from "../record/batch_members.ts";
import { type AuditRecord, changeDigest, type RunRecord, SEVERITIES } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { askAuditor } from "./ask_auditor.ts";
import { parseAnswer } from "./parse_answer.ts";
import { grantedReads } from "../../workspace/snapshot.ts";
import { auditPrompt } from "./prompt.ts";
import { mayApply } from "../status.ts";

interface Exchange {
  auditor: string;
  prompt: string;
  answer: string;
  tokens?: Usage;
}

/** The issues, gravest first, as the executor or the planner should read them. */
export function auditFeedback({ issues, accepted }: AuditRecord): string {
  const lines = SEVERITIES.flatMap((level) => issues.filter(({ severity }) => severity === level))
    .map(({ severity, text }, index) => `${index + 1}. [${severity}] ${text}`);
  return lines.length > 0 || accepted
    ? lines.join("\n")
    : "The auditor rejected the change, and named no issue.";
}

/** A rejection holds back a change that could have gone on; a later acceptance gives it its status back. */
function enter(record: RunRecord, audit: AuditRecord): void {
  const status = statusBeforeAudit(record);
  record.audits.push({ ...audit, judged: { change: changeDigest(record), status } });
  if (audit.unreadable) return;
  if (audit.accepted) {
    if (record.status === "rejected") Object.assign(record, { status, message: "" });
  } else if (mayApply(status) || status === "needs_review") {
    Object.assign(record, { status: "rejected", message: auditFeedback(audit) });
  }
}

async function recordAudit(runs: readonly Run[], exchange: Exchange): Promise<AuditRecord> {
  const { auditor, prompt, answer } = exchange;
  const tokens = exchange.tokens ?? { prompt: estimateTokens(prompt), output: estimateTokens(answer) };
  const findings = parseAnswer(answer) ?? { accepted: false, unreadable: true, issues: [], missingTests: [] };
  const audit: AuditRecord = { auditor, ...findings, tokens };
  const share = (total: number, index: number): number => Math.floor((total + index) / runs.length);
  for (const [index, run] of runs.entries()) {
    const name = `audit-${run.record.audits.length + 1}`;
    await run.write(join(name, "prompt.md"), prompt);
    await run.write(join(name, "answer.md"), answer);
    enter(run.record, {
      ...audit,
      tokens: { prompt: share(tokens.prompt, index), output: share(tokens.output, index) },
    });
    await run.save();
    // The verdict on a batch holds for its members, which could otherwise be applied one by one.
    for (const member of audit.unreadable ? [] : await takenMembers(run)) {
      if (runs.some(({ id }) => id === member.id)) continue;
      enter(member.record, { ...audit, tokens: { prompt: 0, output: 0 } });
      await member.save();
    }
  }
  return audit;
}

/** Has a program audit the runs. An answer with no clear verdict is recorded, for its cost, and then thrown. */
export async function auditRuns(job: Job, runs: readonly Run[], auditor: Auditor): Promise<AuditRecord> {
  const prompt = await auditPrompt(runs, grantedReads(job));
  const audit = await recordAudit(runs, { auditor, prompt, ...await askAuditor(job, auditor, prompt) });
  if (!audit.unreadable) return audit;
  const { folder, record } = runs[0]!;
  throw new LexError(
    "server_error",
    `The answer from ${auditor} has no clear verdict, so nothing was accepted`,
    `Read ${join(folder, `audit-${record.audits.length}`, "answer.md")}, then audit again.`,
  );
}

/** Takes back the answer to a prompt that `auditPrompt` gave out. */
export async function takeVerdict(runs: readonly Run[], answer: string): Promise<AuditRecord> {
  if (!parseAnswer(answer)) {
    throw invalid(
      "The answer has no clear verdict, so nothing was accepted",
      "It needs a line `VERDICT: ACCEPT` or `VERDICT: REJECT`, then `ISSUES:` and `MISSING TESTS:`.",
    );
  }
  // This copy of the prompt is only recorded, so no file is closed to it.
  return await recordAudit(runs, { auditor: "verdict", prompt: await auditPrompt(runs, ["."]), answer });
}
