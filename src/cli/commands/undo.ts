import { clip } from "../../core/text.ts";
import { receiptOf } from "../../run/receipt/receipt.ts";
import { withRun } from "../../run/record/store.ts";
import { undoRun } from "../../run/apply/undo.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { lastRunArgument, rootOption } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.addArgument(lastRunArgument()).addOption(rootOption()).action(async (ref, { root }) => {
    const job = await context.job(root);
    await withRun(job, ref, async (run) => {
      await undoRun(job, run);
      const files = run.record.files.map(({ path, before }) => `${path} ${before ? "restored" : "removed"}`);
      const text = `undone: run ${run.id}\n${clip(files.join(", "), 400)}`;
      await finishTurn(context, run, { json: { ...receiptOf(run.record), undone: true }, text, exitCode: 0 });
    });
  });
};

export default define;
