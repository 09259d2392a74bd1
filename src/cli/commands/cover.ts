import type { DefineCommand } from "../context.ts";
import { repeated } from "../flags.ts";
import { runTask, withTaskFlags } from "../task_command.ts";

const define: DefineCommand = (command, context) =>
  withTaskFlags(
    command
      .argument(
        "<targets...>",
        "files or definitions, such as src/a.py#name; `diff` for those changed since HEAD",
      )
      .option("--into <file>", "the test file (default: where this project would put it)")
      .option("--case <text>", "a behaviour that must be tested; may be repeated", repeated),
  ).action((targets, flags) =>
    runTask(context, "lex cover", { cover: targets, into: flags.into, cases: flags.case }, flags)
  );

export default define;
