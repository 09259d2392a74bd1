import { COMMANDS } from "./command_table.ts";
import type { Context, Result } from "./context.ts";
import { table } from "./output.ts";

/** The list of commands. With a context, it is led by the next step for this machine. */
export async function overview(context?: Context): Promise<Result> {
  const next = context && await (await import("./next_step.ts")).suggestSetup(context);
  const rows = table(COMMANDS.map(({ name, summary }) => [`  ${name}`, summary])).split("\n");
  const listing = COMMANDS.map(({ group }, index) =>
    group === COMMANDS[index - 1]?.group ? rows[index] : `\n${group}\n${rows[index]}`
  );
  const text = [
    ...next ? [next, ""] : [],
    "lex hands coding tasks to a local model, and tests the result in a sandbox.",
    ...listing,
    "\n`lex COMMAND --help` shows a command's flags.",
  ].join("\n");
  return { json: { next, commands: COMMANDS.map(({ name, summary }) => ({ name, summary })) }, text };
}
