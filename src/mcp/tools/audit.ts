import { join } from "node:path";
import { z } from "zod";
import { type Auditor, AUDITORS } from "../../core/config/review_settings.ts";
import { auditRuns, takeVerdict } from "../../run/audit/audit.ts";
import { presentAudit } from "../../run/audit/present.ts";
import { grantedReads } from "../../workspace/snapshot.ts";
import { auditPrompt } from "../../run/audit/prompt.ts";
import type { Run } from "../../run/record/run.ts";
import { ownAuditor } from "../client.ts";
import { type McpCall, tool, type ToolAnswer } from "../tool.ts";
import { holding, runKeys } from "./follow.ts";

const PROMPT_FILE = "audit-prompt.md";

export const defaultAuditor = ({ job, client }: McpCall): Auditor | undefined =>
  job.config.settings.auditor ?? ownAuditor(client);

/** By path, so that the planner pays neither to read the prompt nor to write it out again. */
async function promptForSubagent({ job }: McpCall, run: Run): Promise<ToolAnswer> {
  await run.write(PROMPT_FILE, await auditPrompt([run], grantedReads(job)));
  const path = join(run.folder, PROMPT_FILE);
  return {
    text:
      `Have a fresh subagent (lex-auditor) answer ${path}\nNext: audit ${run.id} with its answer as verdict`,
  };
}

export const audit = tool({
  name: "audit",
  description: "Strong model reviews.",
  input: z.strictObject({
    ...runKeys,
    with: z.enum([...AUDITORS, "subagent"]).optional(),
    verdict: z.string().optional(),
  }),
  run: holding(async (call, run, args) => {
    if (args.verdict) return { text: presentAudit([run], await takeVerdict([run], args.verdict)).text };
    const auditor = args.with ?? defaultAuditor(call) ?? "subagent";
    if (auditor === "subagent") return await promptForSubagent(call, run);
    return { text: presentAudit([run], await auditRuns(call.job, [run], auditor)).text };
  }),
});
