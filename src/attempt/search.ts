import type { Auditor } from "../core/config/review_settings.ts";
import { explain, LexError } from "../core/errors.ts";
import { throwOnFault } from "../model/chat.ts";
import { hasCode } from "../model/errors.ts";
import { type Attempt, makeAttempt, type Workbench } from "./attempt.ts";
import { Dialogue } from "./dialogue.ts";
import { lastAttemptModel } from "./last_attempt.ts";
import { scoreText } from "../run/receipt/cover_text.ts";
import { recordAttempt, recordEnding, recordMutants, recordVerdict } from "../run/record/enter.ts";
import { mayApply, STATUS } from "../run/status.ts";

const MAX_FRUITLESS_CORRECTIONS = 2;

const rank = ({ status }: Attempt): number => STATUS[status].rank ?? Infinity;

/** Of two equals, the later has had more feedback. */
function better(a: Attempt, b: Attempt): Attempt {
  return rank(a) > rank(b) || (rank(a) === rank(b) && a.failures < b.failures) ? a : b;
}

const deservesAnother = (attempt: Attempt): boolean =>
  attempt.status !== "cannot" && rank(attempt) < Infinity;

export const reviewFeedback = (issues: string): string => `A reviewer asks for these changes:\n${issues}`;

/** An attempt that passed, with a word on how many faults planted in it the tests catch. */
async function scored({ job, run, judge }: Workbench, attempt: Attempt): Promise<Attempt> {
  recordMutants(run, undefined);
  if (attempt.status !== "verified" || !judge?.rig) return attempt;
  job.emit({ type: "covering", subject: "the change", kept: 0 });
  const { scoreChange } = await import("../verify/mutants/score.ts");
  const score = await scoreChange({ rig: judge.rig, changes: attempt.changes });
  recordMutants(run, score);
  return { ...attempt, message: `${attempt.message} ${scoreText(score)}` };
}

/** An attempt that passed, after the auditor has had its say. */
async function audited({ job, run }: Workbench, attempt: Attempt, auditor: Auditor): Promise<Attempt> {
  if (!mayApply(attempt.status)) return attempt;
  const { auditFeedback, auditRuns } = await import("../run/audit/audit.ts");
  await recordVerdict(run, attempt);
  const audit = await auditRuns(job, [run], auditor);
  if (audit.accepted) return attempt;
  recordEnding(run, { status: "running", message: "" });
  recordAttempt(run, attempt.attempt, { status: "rejected" });
  await run.save();
  return {
    ...attempt,
    status: "rejected",
    message: auditFeedback(audit),
    feedback: reviewFeedback(auditFeedback(audit)),
  };
}

/** A model that is shown its reply keeps that reply's idea, so corrections that gain nothing are given up. */
function isStuck(made: readonly Attempt[], { corrections }: Dialogue): boolean {
  if (corrections < MAX_FRUITLESS_CORRECTIONS) return false;
  const [start, ...corrected] = made.slice(-1 - MAX_FRUITLESS_CORRECTIONS) as [Attempt, ...Attempt[]];
  return corrected.every((attempt) =>
    attempt.status !== "rejected" && rank(attempt) <= rank(start) && attempt.failures >= start.failures
  );
}

export function prepareNext(dialogue: Dialogue, attempt: Attempt, earlier: readonly Attempt[]): void {
  const { reply, status, feedback, changes, signature } = attempt;
  if (status === "rejected") dialogue.standing = feedback;
  if (reply.stopReason !== "stop") return dialogue.restart({ longer: reply.stopReason === "length" });
  if (earlier.some((other) => other.signature === signature) || isStuck([...earlier, attempt], dialogue)) {
    return dialogue.restart();
  }
  dialogue.correct(reply.content, feedback, changes.length > 0 ? changes : undefined);
}

/** Tries until a change passes or the attempts are spent, and makes the best attempt the run's result. */
export async function attemptUntilDone(given: Workbench, limit: number, auditor?: Auditor): Promise<Attempt> {
  const { run, brief } = given;
  let [workbench, dialogue] = [given, new Dialogue(brief, given.model)];
  const made: Attempt[] = [];
  while (made.length < limit) {
    let attempt: Attempt;
    try {
      const isLast = made.length > 0 && made.length === limit - 1;
      const model = isLast && workbench === given && await lastAttemptModel(given);
      if (model) [workbench, dialogue] = [{ ...given, model }, new Dialogue(brief, model, dialogue.standing)];
      attempt = await makeAttempt(workbench, dialogue, made, limit);
    } catch (error) {
      if (hasCode(error, "context_overflow") && !dialogue.isFirstPrompt) {
        dialogue.restart();
        continue;
      }
      const best = made.length > 0 ? made.reduce(better) : undefined;
      if (best) await recordVerdict(run, best);
      const mayGoOn = error instanceof LexError &&
        (error.status === "server_error" || hasCode(error, "context_overflow"));
      if (!best || !mayGoOn) throw error;
      run.warn(`Attempt ${made.length + 1} did not finish: ${explain(error)}`);
      break;
    }
    if (run.record.packet.mutants) attempt = await scored(workbench, attempt);
    if (auditor) attempt = await audited(workbench, attempt, auditor);
    prepareNext(dialogue, attempt, made);
    made.push(attempt);
    if (!deservesAnother(attempt)) break;
  }
  const best = made.reduce(better);
  await recordVerdict(run, best);
  if (made.every(({ reply }) => reply.fault)) throwOnFault(best.reply);
  return best;
}
