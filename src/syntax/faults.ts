import type { Node } from "web-tree-sitter";
import type { Fault, Outline } from "./outline.ts";
import { countNewlines, indentBefore, lineEnd, lineStart } from "../text/spans.ts";

const MAX_FAULTS = 1000;

/** Valid code that the grammars flag: C macros in the place of syntax, TypeScript newer than they are, `&` in JSX text. */
const BEYOND_GRAMMAR: Record<string, RegExp> = {
  c: /\b[A-Z][A-Z\d]*_[A-Z\d_]+\b(?!\s*[,;)]|$)|\b__\w|for_?each|\b(va_arg|offsetof|typeof)\b/,
  js: /^export type \*|<(in|out) \w|\w & \w/,
};

/** The places where a text breaks its language's rules. */
export function findFaults(root: Node, text: string, family: string): Fault[] {
  const places: number[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node && places.length < MAX_FAULTS; node = pending.pop()) {
    const faulty = node.children.filter((child) => child.hasError || child.isMissing);
    if (node.isError || faulty.length === 0) places.push(node.startIndex);
    else for (const child of faulty.reverse()) pending.push(child);
  }
  for (const node of root.namedChildren) {
    if (node.type === "return_statement" && family !== "php") places.push(node.startIndex);
  }
  const all = family === "python" ? places.concat(misindented(root, text)) : places;
  let [line, counted] = [1, 0];
  return all.sort((a, b) => a - b).slice(0, MAX_FAULTS).map((at) => {
    line += countNewlines(text.slice(counted, at));
    counted = at;
    const start = lineStart(text, at);
    return { line, text: text.slice(start, Math.min(lineEnd(text, at), start + 300)).trim() };
  });
}

/** Python's grammar lets an empty block, a stray indent and a stray dedent pass. */
function misindented(root: Node, text: string): number[] {
  const places: number[] = [];
  const check = (nodes: Node[], wanted?: string): void => {
    for (const node of nodes) {
      const indent = indentBefore(text, node.startIndex);
      wanted ??= indent;
      const continuesLine = text[node.startIndex - (indent?.length ?? 0) - 2] === "\\";
      if (indent !== undefined && indent !== wanted && !continuesLine) places.push(node.startIndex);
    }
  };
  const statementsOf = (block: Node): Node[] => block.namedChildren.filter(({ isExtra }) => !isExtra);
  check(statementsOf(root), "");
  for (const block of root.descendantsOfType("block")) {
    const statements = statementsOf(block);
    if (statements.length === 0) places.push(block.startIndex);
    check(statements);
  }
  for (const node of root.descendantsOfType(["if_statement", "try_statement", "decorated_definition"])) {
    check([node, ...node.namedChildren.filter(({ type }) => /_(clause|definition)$|^decorator$/.test(type))]);
  }
  return places;
}

/** The first fault that `after` has and `before` had not. A grammar's opinion is a hint, so only more faults count. */
export function newFault(before: Outline | undefined, after: Outline): Fault | undefined {
  const known = new Set(before?.faults.map(({ text }) => text));
  const excuse = bracketsBalance(after.text) ? BEYOND_GRAMMAR[after.family] : undefined;
  if (after.faults.length <= (before?.faults.length ?? 0)) return undefined;
  const faults = after.faults.filter(({ text }) => !excuse?.test(text));
  return faults.find(({ text }) => !known.has(text)) ?? (excuse ? undefined : faults.at(-1));
}

/** Whether each kind of bracket closes as often as it opens, outside of one-line strings. */
export function bracketsBalance(code: string): boolean {
  const bare = code.replace(/"(?:[^"\\\n]|\\.){0,300}"|'(?:[^'\\\n]|\\.){0,300}'/g, "");
  return ["()", "[]", "{}"].every(([open, close]) => bare.split(open!).length === bare.split(close!).length);
}
