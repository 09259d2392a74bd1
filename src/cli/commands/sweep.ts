import { invalid } from "../../core/errors.ts";
import type { DefineCommand } from "../context.ts";
import { repeated } from "../flags.ts";
import { runTask, withTaskFlags } from "../task_command.ts";
import { SYMBOL_CHOICES } from "../../packet/packet.ts";

const define: DefineCommand = (command, context) =>
  withTaskFlags(
    command
      .option("--find <expression>", "a regular expression; each match is a site")
      .option("--pattern <code>", "a syntax pattern, such as 'old($A, $B)'")
      .option("--each-symbol <which>", `each definition that is: ${SYMBOL_CHOICES.join(", ")}`)
      .option("--replace <text>", "the new text for each match; no model is needed")
      .option("--in <glob>", "what may change; may be repeated", repeated),
  ).action((flags) => {
    const { find, pattern, eachSymbol, replace } = flags;
    if ((find ?? pattern ?? eachSymbol) === undefined) {
      throw invalid("lex sweep needs a search", "Give --find, --pattern or --each-symbol.");
    }
    return runTask(
      context,
      "lex sweep",
      { find, pattern, each_symbol: eachSymbol, replace, in: flags.in },
      flags,
    );
  });

export default define;
