import type { Span } from "../text/spans.ts";

/** The lines under one arm of an `#if`. */
export interface Arm extends Span {
  /** The directive that opens it. An `#else` has that of its `#if` after it. */
  condition: string;
}

/** The arms in a text. An include guard is none. */
export function armsIn(text: string): Arm[] {
  const arms: Arm[] = [];
  const open: { start: number; condition: string }[] = [];
  for (const { index, 1: word, 2: rest } of text.matchAll(/^[ \t]*#[ \t]*(if\w*|el\w+|endif)\b(.*)/gm)) {
    const previous = word!.startsWith("if") ? undefined : open.pop();
    const isGuard = previous &&
      /^\s*#ifndef\s+(\w+)\s+#define\s+\1\b/.test(text.slice(previous.start, previous.start + 300));
    if (previous && !(isGuard && word === "endif")) arms.push({ ...previous, end: index });
    const condition = word === "else"
      ? `else ${previous?.condition ?? ""}`
      : word + rest!.replace(/\/[/*].*/, "");
    if (word !== "endif") open.push({ start: index, condition: condition.trim() });
  }
  return arms;
}
