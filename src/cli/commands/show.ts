import { chargePlanner } from "../../run/cost/ledger.ts";
import { showRun } from "../../run/receipt/show.ts";
import { findRun } from "../../run/record/store.ts";
import { diffForTerminal } from "../colour_diff.ts";
import type { DefineCommand } from "../context.ts";
import { atMostOne, rootOption, RUN_ARGUMENT } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run>", RUN_ARGUMENT)
    .option("--diff", "the change: coloured on a terminal, fit for `git apply` in a pipe")
    .option("--log", "the latest test output")
    .option("--path", "the folder in which the proposed files can be corrected by hand")
    .addOption(rootOption())
    .action(async (ref, { root, diff, log, path }) => {
      const run = await findRun((await context.job(root)).root, ref);
      const { json, text } = await showRun(run, diff ? "diff" : log ? "log" : path ? "path" : "summary");
      const printed = typeof text === "string" ? text : new TextDecoder().decode(text);
      await chargePlanner(run, { read: context.json ? JSON.stringify(json) : printed });
      if (typeof text === "string" || !Deno.stdout.isTerminal()) return context.finish({ json, text });
      const colour = !context.env.NO_COLOR && context.env.TERM !== "dumb";
      context.finish({ json, text: new TextEncoder().encode(diffForTerminal(text, colour)) });
    });
  atMostOne(command, ["diff", "log", "path"]);
};

export default define;
