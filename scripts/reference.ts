// Writes docs/commands.md from the commands' own help. A test fails while the page is out of date.
import type { CommandUnknownOpts } from "@commander-js/extra-typings";
import { COMMANDS } from "../src/cli/command_table.ts";
import { describeCommand } from "../src/cli/describe_command.ts";
import { overview } from "../src/cli/overview.ts";

export const REFERENCE_PAGE: URL = new URL("../docs/commands.md", import.meta.url);

const fenced = (text: string): string => `\`\`\`text\n${text.trimEnd()}\n\`\`\``;

function sectionsOf(command: CommandUnknownOpts, title: string, level: string): string[] {
  let help = "";
  command.configureOutput({ writeOut: (text) => help += text, getOutHelpWidth: () => 100 }).outputHelp();
  const inner = command.commands.flatMap((each) => sectionsOf(each, `${title} ${each.name()}`, "###"));
  return [`${level} ${title}`, fenced(help), ...inner];
}

export async function referenceText(): Promise<string> {
  const parts = [
    "# Commands",
    "`deno task reference` writes this page from `lex --help` and `lex COMMAND --help`.",
    fenced(overview().text as string),
  ];
  for (const entry of COMMANDS) {
    parts.push(...sectionsOf(await describeCommand(entry), `lex ${entry.name}`, "##"));
  }
  return `${parts.join("\n\n")}\n`;
}

if (import.meta.main) await Deno.writeTextFile(REFERENCE_PAGE, await referenceText());
