import type { DefineCommand } from "../context.ts";
import { atMostOne, lastRunArgument, rootOption } from "../flags.ts";
import { printRun } from "../print_run.ts";

const define: DefineCommand = (command, context) => {
  command.addArgument(lastRunArgument())
    .option("--diff", "the change: coloured on a terminal, fit for `git apply` in a pipe")
    .option("--log", "the latest test output")
    .option("--path", "the folder in which the proposed files can be corrected by hand")
    .addOption(rootOption())
    .action(async (ref, { root, diff, log, path }) => {
      const view = diff ? "diff" : log ? "log" : path ? "path" : "summary";
      await printRun(context, await context.job(root), ref, view);
    });
  atMostOne(command, ["diff", "log", "path"]);
};

export default define;
