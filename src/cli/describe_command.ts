import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import type { CommandEntry } from "./command_table.ts";
import { buildCommand } from "./run_command.ts";

/** A command's arguments, flags and help, to be read and never run. */
export function describeCommand(entry: CommandEntry): Promise<CommandUnknownOpts> {
  const refuse = (): never => {
    throw new Error(`lex ${entry.name} acted while it was being defined`);
  };
  const signal = new AbortController().signal;
  return buildCommand(entry, {
    env: {},
    json: false,
    interactive: false,
    signal,
    emit: refuse,
    job: refuse,
    finish: refuse,
  });
}
