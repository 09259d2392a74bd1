import { clip } from "../core/text.ts";
import type { Run } from "../run/record/run.ts";
import type { FileChange } from "../workspace/change.ts";
import type { TestGate } from "./test_gate.ts";
import type { TurnOutcome } from "./turn.ts";

const MAX_ANSWER_CHARS = 8000;

/** Gives a run the status, the proposal and the message that follow from how its loop ended. */
export async function conclude(
  run: Run,
  { ending, text, unfetched }: TurnOutcome,
  changes: FileChange[],
  gate: TestGate | undefined,
): Promise<void> {
  const { record } = run;
  const verdict = gate && !gate.needsReview && changes.length > 0 ? await gate.verdict(changes) : undefined;
  await run.propose(verdict?.changes ?? changes);
  if (verdict) {
    record.tests.after = verdict.status === "failed" ? "failed" : "passed";
    await run.write("test.log", verdict.log);
  }
  // A small model often makes the fix and then cannot stop. The tests, not its last word, decide.
  const rescued = ending === "stuck" && verdict?.status === "verified" && !unfetched;
  if (ending === "finished") record.answer = clip(text, MAX_ANSWER_CHARS);
  else if (rescued) run.warn(`${text}, after a change that passes the tests.`);
  else {
    const tests = verdict?.status === "verified"
      ? `Its change passes the tests: lex verify ${run.id}`
      : verdict?.message ?? gate?.baseline.failures;
    const server = unfetched && "It started a server and never fetched from it.";
    record.status = "failed";
    record.message = [`${text.replace(/\.$/, "")}.`, server, tests].filter(Boolean).join("\n");
    return;
  }
  if (verdict) Object.assign(record, { status: verdict.status, message: verdict.message });
  else if (changes.length === 0) record.status = "answered";
  else if (!gate) Object.assign(record, { status: "drafted", message: "No test was given." });
  else {Object.assign(record, {
      status: "needs_review",
      message: "No sandbox works here, so the tests were not run.",
    });}
}
