import { invalid } from "../core/errors.ts";
import { takenMembers } from "./record/batch_members.ts";
import type { Outcome } from "./record/record.ts";
import type { Run } from "./record/run.ts";

export interface Finish {
  outcome: Outcome;
  reason: string;
  plannerTokens?: number;
}

/** Records how a run ended. A batch's outcome goes to the members whose change it holds. */
export async function finishRun(run: Run, { outcome, reason, plannerTokens }: Finish): Promise<void> {
  if (outcome.startsWith("accepted") && run.record.files.length === 0 && run.record.status !== "answered") {
    throw invalid(
      `Run ${run.id} has no change to accept`,
      "If you wrote it yourself, the outcome is `escalated`.",
    );
  }
  run.record.plannerTokens = plannerTokens ?? run.record.plannerTokens;
  for (const each of [...await takenMembers(run), run]) {
    each.record.outcome = { outcome, reason, at: new Date().toISOString() };
    await each.save();
  }
}
