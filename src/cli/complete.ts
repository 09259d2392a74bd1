import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import { commandNamed, COMMANDS } from "./command_table.ts";
import { write } from "./output.ts";

export type Completion = [word: string, description: string];

const bare = (words: readonly string[] = []): Completion[] => words.map((word) => [word, ""]);

function offersWithin(command: CommandUnknownOpts, earlier: readonly string[], word: string): Completion[] {
  const subcommand = command.commands.find((each) => each.name() === earlier[0]);
  if (subcommand) return offersWithin(subcommand, earlier.slice(1), word);
  const options = command.createHelp().visibleOptions(command);
  const pending = options.find(({ long, short }) =>
    earlier.length > 0 && [long, short].includes(earlier.at(-1))
  );
  if (pending?.required) return bare(pending.argChoices);
  if (word.startsWith("-")) {
    return options.map(({ long, short, description }) => [long ?? short!, description]);
  }
  if (earlier.length === 0 && command.commands.length > 0) {
    return command.commands.map((each) => [each.name(), each.description()]);
  }
  const [argument] = command.registeredArguments;
  return bare(argument && /^runs?$/.test(argument.name()) ? ["last"] : argument?.argChoices);
}

async function offers(earlier: readonly string[], word: string): Promise<Completion[]> {
  const [name, ...rest] = earlier;
  if (name === undefined && word.startsWith("-")) return bare(["--help", "--version"]);
  if (name === undefined || name === "help") return COMMANDS.map((entry) => [entry.name, entry.summary]);
  const entry = commandNamed(name);
  if (!entry) return [];
  const { describeCommand } = await import("./describe_command.ts");
  return offersWithin(await describeCommand(entry), rest, word);
}

/** What `word` may become, after the `earlier` arguments. With none, the shell offers file names. */
export async function completions(earlier: readonly string[], word: string): Promise<Completion[]> {
  return (await offers(earlier, word)).filter(([offer]) => offer.startsWith(word));
}

/** Answers `lex __complete :WORD EARLIER...`. The colon is there because PowerShell drops an empty argument. */
export async function printCompletions([marked = ":", ...earlier]: readonly string[]): Promise<number> {
  const found = await completions(earlier, marked.slice(1));
  write(Deno.stdout, found.map((completion) => `${completion.join("\t")}\n`).join(""));
  return 0;
}
