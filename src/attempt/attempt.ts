import { join } from "node:path";
import type { Confined } from "../core/confined.ts";
import type { Job } from "../core/job.ts";
import { readGrammar } from "../core/runtime.ts";
import type { Status } from "../core/status.ts";
import { estimatePrompt } from "../model/chat.ts";
import type { Model, Reply } from "../model/model.ts";
import { takeTurn } from "../model/turn.ts";
import type { TestResult } from "../verify/verdict.ts";
import type { Run } from "../run/record/run.ts";
import type { Judge } from "../verify/judge.ts";
import { type FileChange, fingerprint } from "../workspace/change.ts";
import type { Dialogue } from "./dialogue.ts";
import type draft from "./draft.worker.ts";
import type { Draft, Proposal } from "./draft.worker.ts";
import type { Brief } from "../context/gather.worker.ts";
import { transcriptOf } from "../context/prompt.ts";
import { recordAttempt } from "../run/record/enter.ts";
import { STATUS } from "../run/status.ts";

/** What one run's attempts share. */
export interface Workbench {
  job: Job;
  run: Run;
  model: Model;
  confined: Confined;
  brief: Brief;
  /** Absent when there is nothing to run. */
  judge?: Pick<Judge, "verify" | "needsReview"> & Partial<Pick<Judge, "rig">>;
  /** How the tests stood before any change. */
  before: TestResult;
  /** Which of the server's turns to take. */
  slot: number;
}

export interface Judged {
  status: Status;
  changes: FileChange[];
  /** For the model, and for the receipt. */
  feedback: string;
  message: string;
  warnings: string[];
  tests: TestResult;
  /** Ranks failed attempts: fewer is better. */
  failures: number;
  log: string;
  tree?: string;
  seconds: number;
}

export interface Attempt extends Judged {
  /** Its number, counted from 1. */
  attempt: number;
  reply: Reply;
  /** Tells whether two attempts came to the same thing. */
  signature: string;
}

const untested = (status: Status, message = "", feedback = message): Judged => (
  { status, message, feedback, changes: [], warnings: [], tests: "not_run", failures: 0, log: "", seconds: 0 }
);

async function judgeEdit(edit: Proposal, judge: Workbench["judge"]): Promise<Judged> {
  switch (edit.kind) {
    case "cannot":
      return untested("cannot", `The executor declined: ${edit.reason}`);
    case "no_code":
      return untested("no_code", `No usable edit. ${edit.problem}`, edit.problem);
    case "unchanged":
      return untested("unchanged", ["The reply changes nothing.", ...edit.warnings].join(" "));
  }
  const { changes, warnings } = edit;
  if (!judge) return { ...untested("drafted"), changes, warnings };
  if (judge.needsReview) {
    return {
      ...untested("needs_review", "No OS sandbox works here, so the tests were not run."),
      changes,
      warnings,
    };
  }
  const verdict = await judge.verify(changes);
  const { tests } = STATUS[verdict.status];
  // A model that is not told that part of its reply was dropped sends that part again.
  return { ...verdict, feedback: [...warnings, verdict.feedback].join("\n"), warnings, tests };
}

function signatureOf(edit: Proposal): string {
  if (edit.kind === "no_code") return edit.problem;
  return edit.kind === "edited"
    ? edit.changes.map(({ path, after }) => path + fingerprint(after)).join()
    : edit.kind;
}

async function ask(workbench: Workbench, dialogue: Dialogue, number: number, last: number): Promise<Draft> {
  const { job, run, model, confined, brief } = workbench;
  const { request, previous } = dialogue;
  await run.write(join(`attempt-${number}`, "prompt.md"), transcriptOf(request.messages));
  using _turn = await takeTurn(job, model.endpoint, workbench.slot);
  const promptTokens = estimatePrompt(request.messages);
  job.emit({ type: "attempt_started", attempt: number, of: last, model: model.name, promptTokens });
  const host = { readGrammar, emit: job.emit };
  return await confined.run<typeof draft>("draft", { model, request, brief, previous }, host, job.signal);
}

/** Asks the model, tests what it wrote, and records both. A change that was tested before is not tested again. */
export async function makeAttempt(
  workbench: Workbench,
  dialogue: Dialogue,
  earlier: readonly Attempt[],
  last: number,
): Promise<Attempt> {
  const { job, run, model } = workbench;
  const number = run.record.attempts.length + 1;
  const { reply, edit } = await ask(workbench, dialogue, number, last);
  recordAttempt(run, number, { model: model.name, tokens: reply.tokens, modelSeconds: reply.seconds });
  await run.write(join(`attempt-${number}`, "reply.md"), reply.content);
  if (edit.kind === "no_code") job.emit({ type: "reply_unusable", problem: edit.problem });

  const signature = signatureOf(edit);
  const twin = earlier.find((attempt) => attempt.signature === signature);
  const judged = twin ? { ...twin, seconds: 0 } : await judgeEdit(edit, workbench.judge);
  recordAttempt(run, number, { status: judged.status, testSeconds: judged.seconds });
  if (judged.log) await run.write(join(`attempt-${number}`, "test.log"), judged.log);
  await run.save();
  return { ...judged, attempt: number, reply, signature };
}
