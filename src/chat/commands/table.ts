import { invalid } from "../../core/errors.ts";
import { nearest } from "../../core/nearest.ts";
import { CHAT_COMMANDS } from "./chats.ts";
import { CHECKPOINT_COMMANDS } from "./checkpoints.ts";
import type { Command } from "./command.ts";
import { COMMIT_COMMAND } from "./commit.ts";
import { EDIT_COMMANDS } from "./edits.ts";
import { INIT_COMMAND } from "./init.ts";
import { MEMORY_COMMAND } from "./memory.ts";
import { REPORT_COMMANDS } from "./reports.ts";
import { SETTINGS_COMMANDS } from "./settings.ts";
import { SKILL_COMMANDS } from "./skills.ts";
import { SWITCH_COMMANDS } from "./switches.ts";
import { TASK_COMMANDS } from "./tasks.ts";
import { TURN_COMMANDS } from "./turns.ts";

const KEYS = [
  ["Enter", "Send; during a turn, send next"],
  ["Alt+Enter", "New line; Ctrl+J too"],
  ["@file", "Attach a file, or one @file#symbol"],
  ["!command", "Run a command of your own"],
  ["Tab", "Complete a command, skill or file"],
  ["Shift+Tab", "Cycle ask, plan and build"],
  ["Esc", "Cancel the turn, or close what is open"],
  ["Ctrl+G", "Write the message in $EDITOR"],
  ["Ctrl+R", "Search your earlier messages"],
  ["Ctrl+O", "Unfold or fold the tool cards"],
  ["Ctrl+T", "Unfold or fold the reasoning"],
  ["Ctrl+P", "Settings"],
  ["Ctrl+Y", "Copy the last answer"],
  ["PgUp PgDn", "Scroll"],
  ["Ctrl+D", "Exit; Ctrl+C twice too"],
];

export const SLASH_COMMANDS: Command[] = [
  {
    name: "help",
    summary: "List the commands and keys",
    anytime: true,
    run({ session: { front } }) {
      const rows = SLASH_COMMANDS.map(({ name, alias, usage, summary }) => [
        `/${name}${alias ? `, /${alias}` : ""}`,
        usage ? `${summary}: ${usage}` : summary,
      ]);
      front.show({ type: "listing", title: "Commands", rows });
      front.show({ type: "listing", title: "Keys", rows: KEYS });
    },
  },
  ...CHAT_COMMANDS,
  ...TURN_COMMANDS,
  ...SWITCH_COMMANDS,
  ...SKILL_COMMANDS,
  ...EDIT_COMMANDS,
  COMMIT_COMMAND,
  ...CHECKPOINT_COMMANDS,
  MEMORY_COMMAND,
  INIT_COMMAND,
  ...TASK_COMMANDS,
  ...REPORT_COMMANDS,
  ...SETTINGS_COMMANDS,
  {
    name: "exit",
    alias: "quit",
    summary: "Leave; the chat stays saved",
    anytime: true,
    run: (call) => call.exit(),
  },
];

/** A line that starts with a path, such as `/etc/hosts is wrong`, is a message. */
export const isCommand = (line: string): boolean => /^\/[a-z]*(\s|$)/i.test(line);

export const findCommand = (name: string): Command | undefined =>
  SLASH_COMMANDS.find((command) => [command.name, command.alias].includes(name.toLowerCase()));

export function unknownCommand(name: string): Error {
  const meant = nearest(name, SLASH_COMMANDS.map((command) => command.name));
  return invalid(`There is no command /${name}`, `Did you mean /${meant}? /help lists them all.`);
}
