import { PathGuard } from "../workspace/guard.ts";
import { listFiles } from "../workspace/list.ts";
import { findCommand, SLASH_COMMANDS } from "./commands/table.ts";
import type { MenuChoice } from "./session/front.ts";
import type { ChatSession } from "./session/session.ts";

const MAX_FILES = 50;
const MAX_SCANNED = 20_000;

export interface Completions {
  /** The end of the text that a choice replaces. */
  replaces: string;
  choices: MenuChoice[];
}

/** What comes next under `part` as a path, else the files whose path holds it anywhere. */
async function fileChoices(root: string, part: string, signal: AbortSignal): Promise<MenuChoice[]> {
  const next = new Set<string>();
  const elsewhere: string[] = [];
  let scanned = 0;
  for await (const path of listFiles(await PathGuard.open(root))) {
    if (signal.aborted || ++scanned > MAX_SCANNED) break;
    if (path.startsWith(part)) next.add(path.slice(0, path.indexOf("/", part.length) + 1 || undefined));
    else if (path.toLowerCase().includes(part.toLowerCase())) elsewhere.push(path);
  }
  return (next.size > 0 ? [...next] : elsewhere).slice(0, MAX_FILES).map((path) => ({
    value: path,
    label: path,
  }));
}

/** Completes the text before the cursor. Commands and `@file` come unasked; the rest only when `asked`, by Tab. */
export async function complete(
  session: ChatSession,
  before: string,
  { asked, signal }: { asked: boolean; signal: AbortSignal },
): Promise<Completions> {
  const word = /\S*$/.exec(before)![0];
  const offer = (choices: MenuChoice[]): Completions => ({ replaces: word, choices });
  if (/^\/[a-z]*$/.test(before)) {
    return offer(SLASH_COMMANDS.flatMap(({ name, alias, summary }) => {
      const match = [name, alias].find((each) => each?.startsWith(word.slice(1)));
      return match ? [{ value: `/${match}`, label: `/${match}`, detail: summary }] : [];
    }));
  }
  if (word.startsWith("@")) return offer(await fileChoices(session.job.root, word.slice(1), signal));
  if (!asked) return offer([]);
  const command = findCommand(/^\/([a-z]+) +\S*$/.exec(before)?.[1] ?? "");
  if (!command?.arguments) return offer(await fileChoices(session.job.root, word, signal));
  return offer((await command.arguments(session)).filter(({ value }) => value.startsWith(word)));
}
