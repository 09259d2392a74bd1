import { fuzzyFilter } from "@earendil-works/pi-tui";
import { symbolsIn } from "../agent/chat/attachments.ts";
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

/** What comes next under `part` as a path, else the files whose path holds its letters in order. */
async function fileChoices(root: string, part: string, signal: AbortSignal): Promise<MenuChoice[]> {
  const next = new Set<string>();
  const elsewhere: string[] = [];
  let scanned = 0;
  for await (const path of listFiles(await PathGuard.open(root))) {
    if (signal.aborted || ++scanned > MAX_SCANNED) break;
    if (path.startsWith(part)) next.add(path.slice(0, path.indexOf("/", part.length) + 1 || undefined));
    else elsewhere.push(path);
  }
  const paths = next.size > 0 ? [...next] : fuzzyFilter(elsewhere, part, (path) => path);
  return paths.slice(0, MAX_FILES).map((path) => ({ value: path, label: path }));
}

/** What may follow an `@`: a file, or after its `#` a definition in it. */
async function mentionChoices(
  { job }: ChatSession,
  typed: string,
  signal: AbortSignal,
): Promise<MenuChoice[]> {
  const [, path, part = ""] = /^(.+)#([^/#]*)$/.exec(typed) ?? [];
  const choices = path === undefined
    ? await fileChoices(job.root, typed, signal)
    : fuzzyFilter(await symbolsIn(job, path), part, (symbol) => symbol)
      .map((symbol) => ({ value: `${path}#${symbol}`, label: symbol }));
  return choices.map(({ value, label }) => ({
    value: /\s/.test(value) ? `@"${value}"` : `@${value}`,
    label,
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
  if (word.startsWith("@")) return offer(await mentionChoices(session, word.slice(1), signal));
  if (!asked) return offer([]);
  const command = findCommand(/^\/([a-z]+) +\S*$/.exec(before)?.[1] ?? "");
  const named = (await command?.arguments?.(session) ?? []).filter(({ value }) => value.startsWith(word));
  const takesFile = !command?.arguments || command.usage?.includes("FILE");
  return offer([...named, ...takesFile ? await fileChoices(session.job.root, word, signal) : []]);
}
