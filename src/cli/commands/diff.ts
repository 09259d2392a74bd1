import type { DefineCommand } from "../context.ts";
import { lastRunArgument, rootOption } from "../flags.ts";
import { printRun } from "../print_run.ts";

const define: DefineCommand = (command, context) =>
  command.addArgument(lastRunArgument()).addOption(rootOption())
    .action(async (ref, { root }) => await printRun(context, await context.job(root), ref, "diff"));

export default define;
