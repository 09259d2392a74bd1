import { cancelRun } from "../../run/follow.ts";
import { presentRun } from "../../run/receipt/present.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { rootOption, RUN_ARGUMENT } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run>", RUN_ARGUMENT).addOption(rootOption()).action(async (ref, { root }) => {
    const run = await cancelRun(await context.job(root), ref);
    // The run has stopped, as asked, whatever status it ended with.
    await finishTurn(context, run, { ...await presentRun(run), exitCode: 0 });
  });
};

export default define;
