import type { Run } from "../run/record/run.ts";
import type { FileChange } from "../workspace/change.ts";
import type { TestGate } from "./test_gate.ts";
import type { TurnOutcome } from "./turn.ts";
import { recordEnding, recordVerdict } from "../run/record/enter.ts";
import type { Ending } from "../run/status.ts";

/** Gives a run the status, the proposal and the message that follow from how its loop ended. */
export async function conclude(
  run: Run,
  { ending, text, unfetched }: TurnOutcome,
  changes: FileChange[],
  gate: TestGate | undefined,
): Promise<void> {
  const verdict = gate && !gate.needsReview && changes.length > 0 ? await gate.verdict(changes) : undefined;
  await recordVerdict(run, verdict ?? { ...untested(changes, gate), changes, log: "" });
  if (ending === "finished") return;
  // A small model often makes the fix and then cannot stop. The tests, not its last word, decide.
  if (ending === "stuck" && verdict?.status === "verified" && !unfetched) {
    return run.warn(`${text}, after a change that passes the tests.`);
  }
  const tests = verdict?.status === "verified"
    ? `Its change passes the tests: lex verify ${run.id}`
    : verdict?.message ?? gate?.baseline.failures;
  const server = unfetched && "It started a server and never fetched from it.";
  const message = [`${text.replace(/\.$/, "")}.`, server, tests].filter(Boolean).join("\n");
  recordEnding(run, { status: "failed", message });
}

function untested(changes: readonly FileChange[], gate: TestGate | undefined): Ending {
  if (changes.length === 0) return { status: "answered", message: "" };
  return gate
    ? { status: "needs_review", message: "No sandbox works here, so the tests were not run." }
    : { status: "drafted", message: "No test was given." };
}
