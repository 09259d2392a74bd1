import { Option } from "@commander-js/extra-typings";
import { chargePlanner } from "../../run/cost/ledger.ts";
import { showRun } from "../../run/receipt/show.ts";
import { findRun } from "../../run/record/store.ts";
import { diffForTerminal } from "../colour_diff.ts";
import type { DefineCommand } from "../context.ts";
import { rootOption, RUN_ARGUMENT } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run>", RUN_ARGUMENT)
    .addOption(
      new Option("--diff", "the change: coloured on a terminal, fit for `git apply` in a pipe").conflicts([
        "log",
        "path",
      ]),
    )
    .addOption(new Option("--log", "the latest test output").conflicts("path"))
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
};

export default define;
