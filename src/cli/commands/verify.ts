import { presentRun } from "../../run/receipt/present.ts";
import { withRun } from "../../run/record/store.ts";
import { verifyRun } from "../../run/recheck/reverify.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { rootOption, RUN_ARGUMENT } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run>", RUN_ARGUMENT)
    .option("--reviewed", "you have read the change: test it even where no sandbox works")
    .addOption(rootOption())
    .action(async (ref, { root, reviewed }) => {
      const job = await context.job(root);
      await withRun(job, ref, async (run) => {
        await verifyRun(job, run, { reviewed });
        await finishTurn(context, run, await presentRun(run));
      });
    });
};

export default define;
