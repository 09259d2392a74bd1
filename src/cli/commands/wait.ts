import { waitForRun } from "../../run/follow.ts";
import { presentRun } from "../../run/receipt/present.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { rootOption, RUN_ARGUMENT, wholeNumber } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run>", RUN_ARGUMENT)
    .option("--timeout <seconds>", "stop waiting after this long; the run goes on", wholeNumber(0, 86400))
    .addOption(rootOption())
    .action(async (ref, { root, timeout = Infinity }) => {
      const run = await waitForRun(await context.job(root), ref, timeout * 1000);
      await finishTurn(context, run, await presentRun(run));
    });
};

export default define;
