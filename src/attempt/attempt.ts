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
import { clip } from "../core/text.ts";
import type { Asking, Dialogue } from "./dialogue.ts";
import type names from "./names.worker.ts";
import { missingNames, showsSlip } from "./slips.ts";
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
  /** It failed by its form, its syntax, a name or a type, and not by a wrong answer or a token that lex forced. */
  isSlip: boolean;
}

/** A reply that is yet to be tested, and how it was asked for. */
export interface Sampled extends Draft {
  number: number;
  model: string;
  seed: number;
  temperature: number;
  isFork: boolean;
}

const MAX_REASON_CHARS = 160;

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

/** Asks the model once, for the attempt with this number. */
export async function writeSample(
  workbench: Workbench,
  dialogue: Dialogue,
  asking: Asking,
  number: number,
  last: number,
): Promise<Sampled> {
  const { job, run, model, confined, brief } = workbench;
  const { request, previous, diagnoses, fork } = asking;
  job.signal.throwIfAborted();
  await run.write(join(`attempt-${number}`, "prompt.md"), transcriptOf(request.messages));
  using _turn = await takeTurn(job, model.endpoint, workbench.slot);
  const promptTokens = estimatePrompt(request.messages);
  job.emit({ type: "attempt_started", attempt: number, of: last, model: model.name, promptTokens });
  const host = { readGrammar, emit: job.emit };
  const written = await confined.run<typeof draft>(
    "draft",
    { model, request, brief, previous, diagnoses, fork },
    host,
    job.signal,
  );
  dialogue.offer(written.forks);
  const { seed, temperature } = request;
  return { ...written, number, model: model.name, seed, temperature, isFork: !!fork };
}

/** After a name or attribute error, the feedback says which names there are. */
async function withRealNames({ job, confined, brief }: Workbench, judged: Judged): Promise<Judged> {
  const missing = judged.status === "failed" ? missingNames(judged.feedback) : [];
  if (missing.length === 0) return judged;
  const input = { brief, changes: judged.changes, missing };
  const note = await confined.run<typeof names>("names", input, { readGrammar }, job.signal);
  return { ...judged, feedback: [judged.feedback, note].filter(Boolean).join("\n") };
}

/** The line of a failure that says most. The first only names the command. */
function reasonOf({ message }: Judged): string {
  const [first = "", ...rest] = message.split("\n").map((line) => line.trim()).filter(Boolean);
  const telling = [/Error\b|^E /, /error|assert|expected|want/i].flatMap((sign) =>
    rest.filter((line) => sign.test(line))
  );
  return clip(telling[0] ?? first, MAX_REASON_CHARS);
}

/** Tests what the model wrote, and records both. A change that was tested before is not tested again. */
export async function judgeSample(
  workbench: Workbench,
  sample: Sampled,
  earlier: readonly Attempt[],
): Promise<Attempt> {
  const { job, run } = workbench;
  const { number, reply, edit, model, seed, temperature } = sample;
  recordAttempt(run, number, { model, tokens: reply.tokens, modelSeconds: reply.seconds, seed, temperature });
  await run.write(join(`attempt-${number}`, "reply.md"), reply.content);

  const signature = signatureOf(edit);
  const twin = earlier.find((attempt) => attempt.signature === signature);
  const judged = twin
    ? { ...twin, seconds: 0 }
    : await withRealNames(workbench, await judgeEdit(edit, workbench.judge));
  if (edit.kind === "no_code") job.emit({ type: "reply_unusable", problem: edit.problem });
  else if (judged.status === "failed" || judged.status === "unchanged") {
    const why = twin ? `It is the same as attempt ${twin.attempt}.` : reasonOf(judged);
    job.emit({ type: "attempt_failed", attempt: number, why });
  }
  recordAttempt(run, number, { status: judged.status, testSeconds: judged.seconds });
  if (judged.log) await run.write(join(`attempt-${number}`, "test.log"), judged.log);
  await run.save();
  const isSlip = edit.kind === "edited"
    ? showsSlip(judged.feedback, workbench.brief.failures)
    : edit.kind === "no_code" ||
      (edit.kind === "unchanged" && edit.warnings.length > 0);
  return { ...judged, attempt: number, reply, signature, isSlip: isSlip && !sample.isFork };
}

/** One whole attempt, for a caller that does not write the next while this one is tested. */
export async function makeAttempt(
  workbench: Workbench,
  dialogue: Dialogue,
  earlier: readonly Attempt[],
  last: number,
): Promise<Attempt> {
  const number = workbench.run.record.attempts.length + 1;
  return await judgeSample(
    workbench,
    await writeSample(workbench, dialogue, dialogue.next(), number, last),
    earlier,
  );
}
