import { chargePlanner } from "../../run/cost/ledger.ts";
import { presentRun } from "../../run/present.ts";
import { withRun } from "../../run/store.ts";
import { verifyRun } from "../../run/verify/reverify.ts";
import type { DefineCommand } from "../context.ts";
import { rootOption, RUN_ARGUMENT } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run>", RUN_ARGUMENT)
    .option("--reviewed", "you have read the change: test it even where no sandbox works")
    .addOption(rootOption())
    .action(async (ref, { root, reviewed }) => {
      const job = await context.job(root);
      await withRun(job, ref, async (run) => {
        await verifyRun(job, run, { reviewed });
        const presented = await presentRun(run);
        await chargePlanner(run, { read: presented.text });
        context.finish(presented);
      });
    });
};

export default define;
