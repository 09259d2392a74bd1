import { chargePlanner } from "../run/cost/ledger.ts";
import { asRead, type Presented } from "../run/receipt/present.ts";
import type { Run } from "../run/record/run.ts";
import type { Context } from "./context.ts";

/** Prints a command's answer about a run, and enters the call in the planner's account. */
export async function finishTurn(
  context: Context,
  run: Run,
  result: Presented,
  written?: string,
): Promise<void> {
  await chargePlanner(context, run, { written, read: asRead(result, context.json) });
  context.finish(result);
}
