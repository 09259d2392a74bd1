import { invalid } from "../../core/errors.ts";
import { shellQuote } from "../../core/platform.ts";
import { calledFrom } from "../../tasks/fix/called_from.ts";
import type { DefineCommand } from "../context.ts";
import { repeated } from "../flags.ts";
import { runTask, withTaskFlags } from "../task_command.ts";

const define: DefineCommand = (command, context) =>
  withTaskFlags(
    command
      .usage("[options] -- <command...>")
      .argument("[command...]", "the command to make pass: its words, or one shell line")
      .option("--in <glob>", "what may change; may be repeated", repeated),
  ).action(async (words, flags) => {
    if (words.length === 0) {
      throw invalid("lex fix needs a command", "Name it last, as in: lex fix -- ruff check src");
    }
    const fix = words.length === 1 ? words[0] : words.map((word) => shellQuote(word)).join(" ");
    // The command is meant as it would be typed here.
    const cwd = flags.cwd ?? (flags.root === undefined ? await calledFrom(Deno.cwd()) : undefined);
    await runTask(context, "lex fix", { fix, in: flags.in }, { ...flags, cwd });
  });

export default define;
