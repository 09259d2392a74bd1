import type { Node } from "web-tree-sitter";
import type { Language } from "./language.ts";
import type { Fault, Outline } from "./outline.ts";
import { countNewlines, lineEnd, lineStart } from "../text/spans.ts";

const MAX_FAULTS = 1000;

/** The places where a text breaks its language's rules. */
export function findFaults(root: Node, text: string, language: Language): Fault[] {
  const places: number[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node && places.length < MAX_FAULTS; node = pending.pop()) {
    const faulty = node.children.filter((child) => child.hasError || child.isMissing);
    if (node.isError || faulty.length === 0) places.push(node.startIndex);
    else for (const child of faulty.reverse()) pending.push(child);
  }
  for (const node of root.namedChildren) {
    if (node.type === "return_statement" && language.statements !== "anywhere") places.push(node.startIndex);
  }
  const all = places.concat(language.missedFaults?.(root, text) ?? []);
  let [line, counted] = [1, 0];
  return all.sort((a, b) => a - b).slice(0, MAX_FAULTS).map((at) => {
    line += countNewlines(text.slice(counted, at));
    counted = at;
    const start = lineStart(text, at);
    return { line, text: text.slice(start, Math.min(lineEnd(text, at), start + 300)).trim() };
  });
}

/** The first fault that `after` has and `before` had not. A grammar's opinion is a hint, so only more faults count. */
export function newFault(before: Outline | undefined, after: Outline): Fault | undefined {
  const known = new Set(before?.faults.map(({ text }) => text));
  const excuse = bracketsBalance(after.text) ? after.language.beyondGrammar : undefined;
  if (after.faults.length <= (before?.faults.length ?? 0)) return undefined;
  const faults = after.faults.filter(({ text }) => !excuse?.test(text));
  return faults.find(({ text }) => !known.has(text)) ?? (excuse ? undefined : faults.at(-1));
}

/** Whether each kind of bracket closes as often as it opens, outside of one-line strings. */
export function bracketsBalance(code: string): boolean {
  const bare = code.replace(/"(?:[^"\\\n]|\\.){0,300}"|'(?:[^'\\\n]|\\.){0,300}'/g, "");
  return ["()", "[]", "{}"].every(([open, close]) => bare.split(open!).length === bare.split(close!).length);
}
