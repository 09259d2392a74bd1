import { join } from "node:path";
import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { fenced } from "../../core/text.ts";
import { unifiedPatch } from "../../text/patch.ts";
import { MAX_PACKET_BYTES } from "../../packet/keys.ts";
import { correctedPaths, storedChanges } from "../../run/apply/apply.ts";
import { chargePlanner } from "../../run/cost/ledger.ts";
import { cancellable } from "../../run/follow.ts";
import { asRead, presentRun } from "../../run/receipt/present.ts";
import { MAX_REPAIRS } from "../../run/record/record.ts";
import type { Run } from "../../run/record/run.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import { makeAttempt, type Workbench } from "../../attempt/attempt.ts";
import { reviewFeedback } from "../../attempt/search.ts";
import { fits } from "../../context/budget.ts";
import { Dialogue } from "../../attempt/dialogue.ts";
import { workOn } from "../../run/lifecycle.ts";
import { openWorkbench } from "../../attempt/workbench.ts";
import type { Packet, Target } from "../../packet/packet.ts";
import { parseTarget, targetText } from "../../packet/target.ts";
import { recordPacket } from "../../run/record/enter.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { resolvePackets } from "./resolve_packet.ts";
import { recordRepair } from "../../run/record/repair.ts";

function refuseUnrepairable({ id, record }: Run, feedback: string): void {
  if (feedback.trim() === "") throw invalid("The feedback is empty", "Say what should be different.");
  if (feedback.length > MAX_PACKET_BYTES) {
    throw invalid("The feedback is over 1 MB", "Say only what should be different.");
  }
  if (record.kind === "batch") {
    throw invalid(`Run ${id} is a batch`, `Repair its runs one by one; \`lex show ${id}\` lists them.`);
  }
  if (record.packet.order) {
    throw invalid(
      `Run ${id} is a ${record.kind}`,
      `Run \`lex ${record.kind}\` again, with a goal that says what should be different.`,
    );
  }
  if (record.kind !== "packet") {
    throw invalid(`Run ${id} is the agent's, and has no packet`, "Give `lex agent` the task again.");
  }
  if (record.applied) {
    throw invalid(`Run ${id} is applied`, `Run \`lex undo ${id}\` first, or write a new packet.`);
  }
  if (record.repairs >= MAX_REPAIRS) {
    throw invalid(
      `Run ${id} has had its ${MAX_REPAIRS} repairs`,
      "Make the change yourself, or write a smaller packet.",
    );
  }
}

/** What a repair adds to its packet, spelled as in a packet. */
interface Additions {
  read?: string[];
  files?: string[];
}

async function widened({ root }: Job, packet: Packet, more: Additions): Promise<Packet> {
  const joined = (key: keyof Additions): Target[] => {
    const had = new Set(packet[key].map(targetText));
    const added = (more[key] ?? []).map((written) => parseTarget(written, key));
    return [...packet[key], ...added.filter((target) => !had.has(targetText(target)))];
  };
  const wider = { ...packet, each: undefined, read: joined("read"), files: joined("files") };
  return (await resolvePackets(await PathGuard.open(root), [{ packet: wider, text: "", source: "repair" }]))[
    0
  ]!;
}

/** Picks the talk up where the kept attempt left it. */
async function resume(
  { run, brief, model }: Workbench,
  kept: FileChange[],
  feedback: string,
): Promise<Dialogue> {
  const dialogue = new Dialogue(brief, model, reviewFeedback(feedback));
  const reply = run.record.best && await run.read(join(`attempt-${run.record.best}`, "reply.md"));
  const unmoved = kept.every(({ path, before }) =>
    fingerprint(before) === fingerprint(brief.originals.find((file) => file.path === path)?.bytes ?? null)
  );
  const notes = [reviewFeedback(feedback)];
  if (run.record.corrected || correctedPaths(run, kept).length > 0) {
    const patch = unifiedPatch(kept);
    await run.write(join(`attempt-${run.record.attempts.length + 1}`, "corrected-by-hand.patch"), patch);
    notes.unshift(
      `Your change was corrected by hand, to this:\n${fenced(new TextDecoder().decode(patch), "diff")}`,
    );
  }
  if (reply) dialogue.correct(reply, notes.join("\n\n"), unmoved ? kept : []);
  if (!fits(dialogue.next().request.messages, brief.targets, model.contextTokens)) {
    throw invalid("The feedback does not fit the model's context", "Shorten it, or raise num_ctx.");
  }
  return dialogue;
}

/** One more attempt under the same id. A change that passed is not given up for one that does not. */
export async function repairRun(
  given: Job,
  run: Run,
  feedback: string,
  { apply = false, json = false, ...more }: Additions & { apply?: boolean; json?: boolean } = {},
): Promise<void> {
  refuseUnrepairable(run, feedback);
  using job = cancellable(given, run);
  const kept = await storedChanges(run);
  // Until the model has answered, a fault leaves the run as it was.
  if (more.read?.length || more.files?.length) recordPacket(run, await widened(job, run.record.packet, more));
  await using workbench = await openWorkbench(job, run, {});
  const dialogue = await resume(workbench, kept, feedback);
  const attempt = await makeAttempt(workbench, dialogue, [], run.record.attempts.length + 1);
  await workOn(job, run, { apply }, async () => {
    if (!await recordRepair(run, attempt, workbench.before, workbench.brief.watched)) return;
    for (const message of attempt.warnings) run.warn(message);
  });
  await chargePlanner(job, run, { written: feedback, read: asRead(await presentRun(run), json) });
}
