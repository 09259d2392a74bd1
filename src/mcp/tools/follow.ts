import { join } from "node:path";
import { z } from "zod";
import { clip } from "../../core/text.ts";
import { repairRun } from "../../tasks/exec/repair.ts";
import { waitForRun } from "../../run/follow.ts";
import { acceptRun } from "../../run/accept.ts";
import { showRun } from "../../run/receipt/show.ts";
import type { Run } from "../../run/record/run.ts";
import { findRun, withRun } from "../../run/record/store.ts";
import { undoRun } from "../../run/apply/undo.ts";
import { type McpCall, receipt, root, texts, tool, type ToolAnswer } from "../tool.ts";

/** Under every host's cap on a result. */
const MAX_SHOWN_CHARS = 24_000;
const WHOLE_FILES = { diff: "change.patch", log: "test.log", summary: "run.json" };

export const runKeys = { run: z.string(), root };

/** Names the run before any waiting, so that a call that runs out of time has an id to give. */
async function named(call: McpCall, ref: string): Promise<Run> {
  const run = await findRun(call.job.root, ref);
  call.concerns(run);
  return run;
}

/** A tool's body that works on the run which its arguments name, under that run's lock. */
export function holding<Args extends { run: string }>(
  work: (call: McpCall, run: Run, args: Args) => Promise<ToolAnswer>,
): (call: McpCall, args: Args) => Promise<ToolAnswer> {
  return async (call, args) =>
    withRun(call.job, (await named(call, args.run)).id, (run) => work(call, run, args));
}

export const wait = tool({
  name: "wait",
  description: "Wait for a run.",
  input: z.strictObject(runKeys),
  readOnly: true,
  run: async (call, { run }) => receipt(await waitForRun(call.job, (await named(call, run)).id)),
});

export const show = tool({
  name: "show",
  description: "Read a run.",
  input: z.strictObject({ ...runKeys, view: z.enum(["diff", "log", "summary"]).optional() }),
  readOnly: true,
  async run(call, { run: ref, view = "diff" }) {
    const run = await named(call, ref);
    const shown = (await showRun(run, view)).text;
    const text = typeof shown === "string" ? shown : new TextDecoder().decode(shown);
    if (text.length <= MAX_SHOWN_CHARS) return { text: text || `Run ${run.id} has no ${view}.` };
    return {
      text: `${clip(text, MAX_SHOWN_CHARS)}\nCut short. All of it: ${join(run.folder, WHOLE_FILES[view])}`,
    };
  },
});

export const repair = tool({
  name: "repair",
  description: "Retry with a hint.",
  input: z.strictObject({
    ...runKeys,
    feedback: z.string().trim().min(1),
    read: texts.optional(),
    files: texts.optional(),
    apply: z.boolean().optional(),
  }),
  selfCharging: true,
  run: holding(async (call, run, { feedback, ...options }) => {
    await repairRun(call.job, run, feedback, options);
    return await receipt(run);
  }),
});

export const apply = tool({
  name: "apply",
  description: "Write to disk.",
  input: z.strictObject(runKeys),
  run: holding(async (call, run) => {
    await acceptRun(call.job, run);
    return await receipt(run);
  }),
});

export const undo = tool({
  name: "undo",
  description: "Revert a run.",
  input: z.strictObject(runKeys),
  run: holding(async (call, run) => {
    await undoRun(call.job, run);
    return { text: `undone: run ${run.id}` };
  }),
});
