import { type CommandEntry, COMMANDS } from "./command_table.ts";
import type { Context, Result } from "./context.ts";
import { table } from "./output.ts";

const WHAT = "lex hands coding tasks to a local model, and tests the result in a sandbox.";
/** With the jobs, these are what `lex` alone lists, so that it fits 24 lines. */
const EVERYDAY = ["status", "diff", "apply", "undo", "setup", "chat"];

function listing(commands: readonly CommandEntry[], groupOf: (entry: CommandEntry) => string): string {
  const rows = table(commands.map(({ name, summary }) => [`  ${name}`, summary])).split("\n");
  const groups = commands.map(groupOf);
  return groups.map((group, index) =>
    group === groups[index - 1] ? rows[index] : `\n${group}\n${rows[index]}`
  )
    .join("\n");
}

const jsonOf = (next?: string): unknown => (
  { next, commands: COMMANDS.map(({ name, summary }) => ({ name, summary })) }
);

/** What `lex --help` prints. */
export const overview = (): Result => ({
  json: jsonOf(),
  text: [
    WHAT,
    listing(COMMANDS, ({ group }) => group),
    "\n`lex COMMAND --help` shows a command's flags, with an example.",
  ].join("\n"),
});

/** What `lex` alone prints: the jobs, the everyday commands, and the next step for this machine. */
export async function welcome(context: Context): Promise<Result> {
  const next = await (await import("./next_step.ts")).suggestSetup(context);
  const chosen = COMMANDS.filter(({ name, group }) => group === "Jobs" || EVERYDAY.includes(name));
  const text = [
    WHAT,
    listing(chosen, ({ group }) => group === "Jobs" ? group : "Every day"),
    "\n`lex --help` lists every command, and `lex COMMAND --help` shows an example.",
    `\n${next}`,
  ].join("\n");
  return { json: jsonOf(next), text };
}
