import type { Node } from "web-tree-sitter";
import { isComment, isStatement, nodeAt, nodesIn, spanOf } from "../../syntax/nodes.ts";
import { type Edit, encloses, wordsOf } from "../../text/spans.ts";
import { flaggedSpan } from "./excerpt.ts";
import type { Site } from "./site.ts";
import type { WovenFile } from "./weave.ts";

/**
 * The first statement that an edit takes out although no site is about it. A statement may be worked into another, as
 * when a loop becomes a comprehension, so it counts as kept while the new lines have most of its words.
 */
export function droppedCode(
  edit: Edit,
  file: WovenFile,
  sites: readonly Site[],
  root: Node | undefined,
): string | undefined {
  const changed = file.lineEdits([edit]);
  const written = wordsOf(changed.flatMap(({ lines }) => lines).join("\n"));
  const gone = new Set(
    changed.flatMap(({ from, to }) => Array.from({ length: to - from }, (_, offset) => from + offset)),
  );
  const flagged = sites.map((site) => flaggedSpan(site, file));
  const isLost = (code: string): boolean => {
    const words = wordsOf(code);
    const calls = code.match(/\w+(?=\()/g) ?? [];
    return words.size > 0 &&
      (words.intersection(written).size < words.size / 2 || calls.some((name) => !written.has(name)));
  };
  if (!root) {
    const lines = [...gone].filter((index) => !sites.some(({ line }) => line === index + 1));
    return lines.map((index) => file.lines[index]!.text.trim()).find(isLost);
  }
  // Of a compound statement only the first line counts, since those inside it count by themselves.
  const isCompound = (node: Node): boolean => nodesIn(node).slice(1).some(isStatement);
  const ownCode = (node: Node): string => isCompound(node) ? node.text.split("\n", 1)[0]! : node.text;
  // The names in a loop's head are those of its body too, so only its keyword tells that it has gone.
  const lostKeyword = (node: Node): boolean =>
    isCompound(node) && !node.firstChild!.isNamed && !wordsOf(node.firstChild!.text).isSubsetOf(written);
  return nodesIn(nodeAt(root, edit))
    .filter((node) => encloses(edit, spanOf(node)) && gone.has(file.indexAt(node.startIndex)))
    .filter((node) => isStatement(node) && !isComment(node) && node.type !== "pass_statement")
    .map((node) => ({ code: ownCode(node), start: node.startIndex, node }))
    .find(({ code, start, node }) => {
      const own = file.wholeLines({ start, end: start + code.length });
      return (isLost(code) || lostKeyword(node)) &&
        !flagged.some((span) => own.start <= span.start && span.start <= own.end);
    })?.code;
}
