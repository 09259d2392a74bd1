import { estimateTokens } from "../core/text.ts";
import { readBlocks } from "../edit/reply/blocks.ts";
import { definedNames } from "../edit/reply/paths.ts";
import { withoutReasoning } from "../edit/reply/reasoning.ts";
import { languageOf } from "../syntax/languages/registry.ts";
import { splitSymbol } from "../syntax/outline.ts";
import type { SourceFile } from "../syntax/scope.ts";

/** Prose of this length after code is an argument that the model is having with itself. */
const MAX_TALK_TOKENS = 120;
/** So is a run of this many new comment lines inside a function. */
const MAX_COMMENT_LINES = 8;

/** Whether the model has closed a block, and has only talked since. */
export function hasTalkedOn(reply: string): boolean {
  const lines = withoutReasoning(reply).split("\n");
  const last = readBlocks(lines).at(-1);
  return !!last?.closed && estimateTokens(lines.slice(last.nextLine).join("\n")) > MAX_TALK_TOKENS;
}

/** Whether the reply's first block is closed. */
export const hasClosedBlock = (reply: string): boolean => readBlocks(reply.split("\n"))[0]?.closed ?? false;

const definedAtMargin = (line: string): string[] => /^\S/.test(line) ? definedNames(line) : [];

/**
 * After the definition that it was asked for, a small model may go on to invent those that it calls, though the file
 * has them. This gives the reply closed before the first of them, and otherwise undefined.
 */
export function beforeReinvention(reply: string, symbol: string, original: string): string | undefined {
  const all = reply.split("\n").slice(0, -1);
  const lines = all.slice(0, readBlocks(all)[0]?.nextLine);
  const name = splitSymbol(symbol).at(-1)!;
  const start = lines.findIndex((line) => definedNames(line).includes(name));
  if (start < 0) return undefined;
  const exists = (other: string): boolean =>
    other !== name &&
    original.split("\n").some((line) => line.includes(other) && definedAtMargin(line).includes(other));
  const at = lines.findIndex((line, index) => index > start && definedAtMargin(line).some(exists));
  // Its comments and decorators go with it.
  const end = lines.findLastIndex((line, index) => index < at && line.trim() === "");
  return end > start ? `${lines.slice(0, end).join("\n").trimEnd()}\n\`\`\`` : undefined;
}

/** Whether the reply ends in a long run of indented comments that the file does not have. */
export function arguesInComments(reply: string, { path, text }: SourceFile): boolean {
  const { comment, isCode } = languageOf(path, text);
  const last = reply.trimEnd().split("\n").filter((line) => line.trim()).slice(-MAX_COMMENT_LINES);
  return isCode && last.length === MAX_COMMENT_LINES &&
    last.every((line) =>
      /^\s/.test(line) && line.trim().startsWith(`${comment} `) && !text?.includes(line.trim())
    );
}
