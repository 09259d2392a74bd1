import { Command, CommanderError, type CommandUnknownOpts } from "@commander-js/extra-typings";
import { invalid } from "../core/errors.ts";
import type { CommandEntry } from "./command_table.ts";
import type { Context } from "./context.ts";
import { EXAMPLES } from "./examples.ts";

/** A command with its flags and action, ready to parse a command line or to print its help. */
export async function buildCommand(entry: CommandEntry, context: Context): Promise<CommandUnknownOpts> {
  const command = new Command("lex").exitOverride()
    .configureOutput({ writeErr: () => {}, getOutHasColors: () => false })
    .command(entry.name).description(entry.summary);
  const examples = EXAMPLES[entry.name]!;
  const heading = examples.length > 1 ? "Examples:" : "Example:";
  command.addHelpText("after", `\n${[heading, ...examples].join("\n  ")}`);
  (await entry.load()).default(command, context);
  if (!entry.ownsStdout) {
    for (const each of [command as CommandUnknownOpts, ...command.commands]) {
      each.option("--json", "print one JSON value on stdout");
    }
  }
  return command;
}

export async function runCommand(
  entry: CommandEntry,
  args: readonly string[],
  context: Context,
): Promise<void> {
  const command = await buildCommand(entry, context);
  // Help arrives in pieces, and `--json` prints one value.
  let help = "";
  for (const each of [command, ...command.commands]) {
    each.configureOutput({ writeOut: (text) => help += text });
  }
  try {
    await command.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return context.finish({ json: { help }, text: help });
    const cause = error.code === "commander.help"
      ? `lex ${entry.name} needs one of: ${command.commands.map((each) => each.name()).join(", ")}`
      : error.message.replace(/^error: /, "");
    throw invalid(cause, `See \`lex ${entry.name} --help\`.`);
  }
}
