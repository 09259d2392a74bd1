import type { Job } from "../../core/job.ts";
import { estimateTokens } from "../../core/text.ts";
import { addedLines } from "../../text/patch.ts";
import { type Order, type Packet, packetWith } from "../../packet/packet.ts";
import { chargePlanner } from "../../run/cost/ledger.ts";
import { tooSmallNote } from "../../run/cost/worth.ts";
import { asRead, presentRun } from "../../run/receipt/present.ts";
import type { Run } from "../../run/record/run.ts";
import { PathGuard } from "../../workspace/guard.ts";
import type { BatchOptions } from "../batch/batch.ts";
import { isBatch, refuseSecrets, resolvePackets, type WrittenPacket } from "./resolve_packet.ts";
import { runPacket } from "./run_packet.ts";
import { type RunSpec, startRun } from "../../run/lifecycle.ts";
import { recordEnding } from "../../run/record/enter.ts";
import { mayApply, STATUS } from "../../run/status.ts";
import { taskFor } from "../registry.ts";

export interface ExecOptions
  extends Pick<BatchOptions, "verify" | "audit" | "attempts" | "jobs">, Pick<RunSpec, "apply" | "onStart"> {
  /** The planner reads the receipt as JSON, which costs it more. */
  json?: boolean;
}

/** Alone, a packet's `test_after` is simply more tests. */
const standingAlone = ({ checks, testAfter, ...packet }: Packet): Packet => (
  { ...packet, testAfter: [], checks: { ...checks, test: [...checks.test, ...testAfter] } }
);

async function noteIfTooSmall(job: Job, run: Run, written: string): Promise<void> {
  const { status, message, files } = run.record;
  if (STATUS[status].applies !== "always" || files.length === 0) return;
  const added = addedLines(await run.read("change.patch") ?? "");
  const sizes = { packetTokens: estimateTokens(written), changeTokens: estimateTokens(added.join("\n")) };
  recordEnding(run, {
    status,
    message: [message, tooSmallNote(job.config, sizes)].filter(Boolean).join(" "),
  });
}

async function runOrder(job: Job, run: Run, order: Order, options: ExecOptions): Promise<void> {
  job.emit({ type: "run_started", run: run.id, files: run.record.packet.within ?? [] });
  await refuseSecrets(job, run.record.packet);
  await (await taskFor(order)).run(job, run, options);
  if (options.audit && mayApply(run.record.status)) {
    await (await import("../../run/audit/audit.ts")).auditRuns(job, [run], options.audit);
  }
}

/**
 * Carries out the packets: as one run, or as a batch when there are several or one has `each`.
 * Throws only for a fault in the packets. Whatever goes wrong later is the run's status.
 */
export async function execPackets(
  job: Job,
  written: readonly WrittenPacket[],
  options: ExecOptions = {},
): Promise<Run> {
  const packets = await resolvePackets(await PathGuard.open(job.root), written);
  if (options.audit) await (await import("../../run/audit/ask_auditor.ts")).findAuditor(job, options.audit);
  const each = written.length === 1 ? written[0]!.packet.each : undefined;
  const goal = written.map(({ packet }) => packet.goal).join("\n\n");
  const text = written.map(({ text }) => text).join("\n");
  const { order } = packets[0]!;
  const spec: RunSpec = isBatch(written)
    ? { ...options, text, kind: "batch", packet: packetWith({ goal, each }) }
    : { ...options, text, kind: order?.kind ?? "packet", packet: standingAlone(packets[0]!) };
  const run = await startRun(job, spec, async (job, run) => {
    if (isBatch(written)) await (await import("../batch/batch.ts")).runBatch(job, run, packets, options);
    else if (order) await runOrder(job, run, order, options);
    else await runPacket(job, run, options);
    if (!order && !job.byPerson) await noteIfTooSmall(job, run, text);
    if (options.audit && run.record.status === "needs_review") {
      run.warn(`Not audited yet: after it is verified, run \`lex audit ${run.id}\`.`);
    }
  });
  await chargePlanner(job, run, {
    written: text,
    read: asRead(await presentRun(run), options.json ?? false),
  });
  return run;
}
