import type { Auditor } from "../core/config/review_settings.ts";
import { explain, LexError } from "../core/errors.ts";
import { throwOnFault } from "../model/chat.ts";
import { hasCode } from "../model/errors.ts";
import { type Attempt, judgeSample, type Workbench } from "./attempt.ts";
import { isSmall } from "../model/choice/size.ts";
import { Dialogue } from "./dialogue.ts";
import { lastAttemptModel } from "./last_attempt.ts";
import { Sampler } from "./sampler.ts";
import { scoreText } from "../run/receipt/cover_text.ts";
import { recordAttempt, recordEnding, recordMutants, recordVerdict } from "../run/record/enter.ts";
import { mayApply, STATUS } from "../run/status.ts";

const MAX_FRUITLESS_CORRECTIONS = 2;
/** Tests that end within this time are waited for, since a sample that is started beside them may be for nothing. */
const QUICK_TEST_MS = 1000;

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

/**
 * Decides what the model is told next: what was wrong, or nothing, so that it starts afresh. A small model that is
 * shown its wrong answer mostly writes it again: of 18 passes by a 1.7B model, none came from the first feedback.
 */
export function prepareNext(dialogue: Dialogue, attempt: Attempt, earlier: readonly Attempt[]): void {
  const { reply, status, feedback, changes, signature, isSlip } = attempt;
  if (status === "rejected") dialogue.standing = feedback;
  if (reply.stopReason !== "stop") return dialogue.restart({ longer: reply.stopReason === "length" });
  if (earlier.some((other) => other.signature === signature)) return dialogue.restart({ repeated: true });
  const heedsIt = !isSmall(dialogue.model) || status === "rejected" || (isSlip && dialogue.corrections === 0);
  if (!heedsIt) return dialogue.restart({ repeated: status === "unchanged" });
  if (isStuck([...earlier, attempt], dialogue)) return dialogue.restart();
  dialogue.correct(reply.content, feedback, changes.length > 0 ? changes : undefined);
}

export interface SearchLimits {
  attempts: number;
  /** Aborts when `max_seconds` have passed. */
  timeUp: AbortSignal;
  /** How many requests the server may be sent at once. */
  slots: number;
  auditor?: Auditor;
}

/** Fills `made`. A small model starts afresh whatever the tests say, so it need not wait for them. */
async function search(given: Workbench, limits: SearchLimits, made: Attempt[]): Promise<void> {
  const { attempts, timeUp, slots, auditor } = limits;
  let [workbench, dialogue] = [given, new Dialogue(given.brief, given.model)];
  await using sampler = new Sampler(given.run, attempts, slots, timeUp);
  const runAhead = (): void => {
    if (isSmall(workbench.model)) {
      sampler.fill(workbench, dialogue, given.job.config.settings.last_attempt_model ? 1 : 0);
    }
  };
  sampler.start(workbench, dialogue, dialogue.next());
  for (let sample; (sample = await sampler.take());) {
    const timer = setTimeout(runAhead, QUICK_TEST_MS);
    let attempt = await judgeSample(workbench, sample, made).finally(() => clearTimeout(timer));
    if (given.run.record.packet.mutants) attempt = await scored(workbench, attempt);
    if (auditor) attempt = await audited(workbench, attempt, auditor);
    prepareNext(dialogue, attempt, made);
    made.push(attempt);
    if (!deservesAnother(attempt)) return;
    const model = sampler.left === 1 && sampler.waiting === 0 && await lastAttemptModel(given);
    if (model) {
      [workbench, dialogue] = [{ ...given, model }, new Dialogue(given.brief, model, dialogue.standing)];
    }
    if (sampler.left > 0 && (sampler.waiting === 0 || !dialogue.isFirstPrompt)) {
      sampler.start(workbench, dialogue, dialogue.next());
    }
    runAhead();
  }
}

/**
 * Tries until a change passes, or the attempts or the time are spent, and makes the best attempt the run's result.
 * Undefined when the time ran out before the first reply.
 */
export async function attemptUntilDone(
  workbench: Workbench,
  limits: SearchLimits,
): Promise<Attempt | undefined> {
  const { run, job } = workbench;
  const made: Attempt[] = [];
  const best = (): Attempt => made.reduce(better);
  try {
    await search(workbench, limits, made);
    if (made.length === 0 || deservesAnother(best())) job.signal.throwIfAborted();
  } catch (error) {
    if (made.length === 0) throw error;
    await recordVerdict(run, best());
    const mayGoOn = error instanceof LexError &&
      (error.status === "server_error" || hasCode(error, "context_overflow"));
    if (!mayGoOn) throw error;
    run.warn(`Attempt ${made.length + 1} did not finish: ${explain(error)}`);
  }
  if (made.length === 0) return undefined;
  await recordVerdict(run, best());
  if (made.every(({ reply }) => reply.fault)) throwOnFault(best().reply);
  return best();
}
