import { invalid } from "../../core/errors.ts";
import type { MenuChoice } from "../session/front.ts";
import type { ChatSession } from "../session/session.ts";

export interface SlashCall {
  session: ChatSession;
  /** All that follows the command's name, trimmed. */
  argument: string;
  signal: AbortSignal;
  /** Whether other work is going on, as it can be beside an `anytime` command. */
  midWork: boolean;
  /** Enters a line as if it were typed, once the work in hand is done. */
  enter(line: string): void;
  exit(): void;
}

export interface Command {
  name: string;
  alias?: string;
  /** Unset, it takes no argument. */
  usage?: string;
  summary: string;
  /** It runs at once, even in the middle of a turn. */
  anytime?: boolean;
  /** What Tab offers for its argument, when that is not a file. */
  arguments?(session: ChatSession): MenuChoice[] | Promise<MenuChoice[]>;
  run(call: SlashCall): void | Promise<void>;
}

/** The first word of an argument, and the rest. */
export function firstWord(text: string): [string, string] {
  const [, word = "", rest = ""] = /^(\S*)\s*([^]*)$/.exec(text)!;
  return [word, rest];
}

export function list({ session }: SlashCall, title: string, rows: string[][], whenNone: string): void {
  if (rows.length === 0) session.notice(whenNone);
  else session.front.show({ type: "listing", title, rows });
}

export const rowsOf = (choices: readonly MenuChoice[]): string[][] =>
  choices.map(({ label, detail = "" }) => [label, detail]);

/** Opens a picker. With nobody to choose, the choices are listed instead. */
export async function pick(
  call: SlashCall,
  title: string,
  choices: MenuChoice[],
  { current, whenNone = "There is nothing to choose." }: { current?: string; whenNone?: string } = {},
): Promise<string | undefined> {
  const { ask } = call.session.front;
  if (ask && choices.length > 0) return await ask.choose(title, choices, current, call.signal);
  list(call, title, rowsOf(choices), whenNone);
}

/** Shows what a command is about to do, and asks. `--yolo` only shows it. */
export async function confirm(
  { session, signal }: SlashCall,
  question: string,
  diff: string,
): Promise<boolean> {
  const { front, yolo } = session;
  if (front.ask && !yolo) return await front.ask.confirm(question, diff, signal) ?? false;
  front.show({ type: "diff", title: question, diff });
  if (!yolo) throw invalid("Nobody is here to answer", "Add --yolo to go ahead.");
  return true;
}
