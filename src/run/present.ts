import { EXIT_CODES } from "../core/status.ts";
import { receiptOf, receiptText } from "./receipt.ts";
import type { Run } from "./run.ts";

export interface Presented {
  json: unknown;
  text: string;
  exitCode: number;
}

/** A run's receipt in both forms, with the exit code of its status. */
export function presentRun(run: Run): Promise<Presented> {
  const receipt = receiptOf(run.record);
  return Promise.resolve({ json: receipt, text: receiptText(receipt), exitCode: EXIT_CODES[receipt.status] });
}
