import { join } from "node:path";
import { z } from "zod";
import type { Job } from "../../core/job.ts";
import { estimateTokens } from "../../core/text.ts";
import type { Run } from "../record/run.ts";
import { appendLines, readLines } from "../../core/json_lines.ts";

const TURN = z.object({ version: z.literal(1), written: z.int().nonnegative(), read: z.int().nonnegative() });

/** Estimated tokens that the planner wrote (packets, feedback) and read (receipts, diffs), and its turns. */
export interface Ledger {
  written: number;
  read: number;
  turns: number;
}

const ledgerPath = (run: Run): string => join(run.folder, "planner.jsonl");

/**
 * Records one turn of the planner's on this run. It is one appended line, so it needs no lock; and a command
 * that has done its work must not fail for want of it, as on a full or read-only disk.
 */
export async function chargePlanner(
  { byPerson }: Pick<Job, "byPerson">,
  run: Run,
  texts: { written?: string; read?: string },
): Promise<void> {
  if (byPerson) return;
  const [written, read] = [texts.written, texts.read].map((text) => estimateTokens(text ?? ""));
  await appendLines(ledgerPath(run), [{ version: 1, written, read }]).catch(() => {});
}

export function readLedger(run: Run): Ledger {
  const turns = readLines(ledgerPath(run), TURN);
  const sum = (key: "written" | "read"): number => turns.reduce((total, turn) => total + turn[key], 0);
  return { written: sum("written"), read: sum("read"), turns: turns.length };
}
