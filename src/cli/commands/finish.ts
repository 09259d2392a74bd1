import { Option } from "@commander-js/extra-typings";
import { OUTCOMES } from "../../run/record/record.ts";
import { finishRun } from "../../run/finish.ts";
import { withRun } from "../../run/record/store.ts";
import type { DefineCommand } from "../context.ts";
import { finishTurn } from "../finish_turn.ts";
import { rootOption, RUN_ARGUMENT, wholeNumber } from "../flags.ts";

const define: DefineCommand = (command, context) => {
  command.argument("<run>", RUN_ARGUMENT)
    .addOption(new Option("--outcome <outcome>", "how it ended").choices(OUTCOMES).makeOptionMandatory())
    .option("--reason <text>", "why")
    .option(
      "--planner-tokens <n>",
      "the tokens that the planner wrote for it, in place of lex's estimate",
      wholeNumber(0, 1e9),
    )
    .addOption(rootOption())
    .action(async (ref, { root, outcome, reason = "", plannerTokens }) => {
      await withRun(await context.job(root), ref, async (run) => {
        await finishRun(run, { outcome, reason, plannerTokens });
        const { id, status, applied } = run.record;
        const next = applied && outcome === "rejected"
          ? `\nIts change is still applied. Next: lex undo ${id}`
          : "";
        const json = { run: id, status, applied, outcome, reason };
        await finishTurn(context, run, { json, text: `${outcome}: run ${id}${next}`, exitCode: 0 }, reason);
      });
    });
};

export default define;
