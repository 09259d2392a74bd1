import type { Job } from "../core/job.ts";
import { chargePlanner } from "../run/cost/ledger.ts";
import { showRun } from "../run/receipt/show.ts";
import { findRun } from "../run/record/store.ts";
import { diffForTerminal } from "./colour_diff.ts";
import type { Context } from "./context.ts";

/** Prints one view of a run. A diff is coloured on a terminal, and fit for `git apply` in a pipe. */
export async function printRun(
  context: Context,
  job: Job,
  ref: string,
  view: Parameters<typeof showRun>[1],
): Promise<void> {
  const run = await findRun(job.root, ref);
  const { json, text } = await showRun(run, view);
  const printed = typeof text === "string" ? text : new TextDecoder().decode(text);
  await chargePlanner(job, run, { read: context.json ? JSON.stringify(json) : printed });
  if (typeof text === "string" || !Deno.stdout.isTerminal()) return context.finish({ json, text });
  const colour = !context.env.NO_COLOR && context.env.TERM !== "dumb";
  context.finish({ json, text: new TextEncoder().encode(diffForTerminal(text, colour)) });
}
