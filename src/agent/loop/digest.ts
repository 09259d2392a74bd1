import { estimateTokens, withinTokens } from "../../core/text.ts";
import type { Message } from "../../model/model.ts";

// What stands in for a chat's earlier turns after a compaction. A small model's summary loses things, so the
// user's own words are kept beside it.

const HEADING = "[The chat so far, shortened to save room. Read a file again before you edit it.]";
/** Shares of the room that a prompt has for messages. */
const SHARES = { said: 0.2, answer: 0.08, summary: 0.08 };
const MAX_SUMMARY_TOKENS = 400;
const MAX_SAYING_TOKENS = 250;

export interface Saying {
  text: string;
  /** When not all fit, the lower ranks stay. */
  rank: number;
}

export const isDigest = (message: Message | undefined): boolean =>
  message?.role === "user" && message.content.startsWith(HEADING);

export const summaryTokens = (room: number): number =>
  Math.max(1, Math.min(MAX_SUMMARY_TOKENS, Math.floor(room * SHARES.summary)));

export const summaryRequest = (focus: string): Message => ({
  role: "user",
  content: "Summarize this chat for yourself, in a short list: the rules that I laid down, " +
    `what was done in which files, and what is left to do.${focus && ` Above all, keep this: ${focus}`}`,
});

/**
 * The user's messages, ranked by how likely they are to still hold: the first and the last; statements that the
 * model only answered, as it does a rule; orders that it carried out; and then questions and unanswered notes.
 */
export function sayingsOf(messages: readonly Message[]): Saying[] {
  const sayings = messages.flatMap(({ role, content }, index) => {
    if (role !== "user") return [];
    const next = messages[index + 1];
    const isSettled = next?.role !== "assistant" || /^[^.!\n]*\?$/.test(content);
    return [{ text: content, rank: isSettled ? 3 : next.toolCalls?.length ? 2 : 1 }];
  });
  return sayings.map((saying, at) => at === 0 || at === sayings.length - 1 ? { ...saying, rank: 0 } : saying);
}

/** Within a rank the short ones stay, since a rule is short and a pasted log is long. */
function linesWithin(sayings: readonly Saying[], maxTokens: number): string[] {
  const most = Math.min(MAX_SAYING_TOKENS, Math.floor(maxTokens / 2) - 1);
  const lines = sayings.map(({ text, rank }) => ({ rank, line: withinTokens(`- ${text}`, most) }));
  const kept = new Set<string>();
  let left = maxTokens;
  for (const { line } of lines.toSorted((a, b) => a.rank - b.rank || a.line.length - b.line.length)) {
    const tokens = estimateTokens(line) + 1;
    if (kept.has(line) || tokens > left) continue;
    kept.add(line);
    left -= tokens;
  }
  // What was said twice stands where it was said last.
  return lines.map(({ line }) => line).reverse().filter((line) => kept.delete(line)).reverse();
}

/** The messages that replace `earlier`: the digest, and the latest answer, which may be a plan to carry out. */
export function digestMessages(
  earlier: readonly Message[],
  sayings: readonly Saying[],
  summary: string,
  room: number,
): Message[] {
  const content = [
    HEADING,
    summary && `Your summary:\n${withinTokens(summary, 2 * summaryTokens(room))}`,
    "What I said, oldest first. The tasks are dealt with, and my rules still hold:\n" +
    linesWithin(sayings, room * SHARES.said).join("\n"),
  ].filter(Boolean).join("\n\n");
  const answer = earlier.findLast(({ role, content }) => role === "assistant" && content)?.content;
  return [
    { role: "user", content },
    { role: "assistant", content: withinTokens(answer ?? "Noted.", Math.floor(room * SHARES.answer)) },
  ];
}
