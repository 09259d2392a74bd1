import { presentRun } from "../../run/receipt/present.ts";
import { acceptRun } from "../../run/accept.ts";
import { withRun } from "../../run/record/store.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { lastRunArgument, rootOption } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.addArgument(lastRunArgument()).addOption(rootOption()).action(async (ref, { root }) => {
    const job = await context.job(root);
    await withRun(job, ref, async (run) => {
      await acceptRun(job, run);
      const receipt = await presentRun(run);
      // An unproven run stays unproven, but applying it has succeeded.
      await finishTurn(context, run, run.record.applied ? { ...receipt, exitCode: 0 } : receipt);
    });
  });
};

export default define;
