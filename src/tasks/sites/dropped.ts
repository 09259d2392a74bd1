import type { Node } from "web-tree-sitter";
import { isComment, isStatement, nodeAt, nodesIn, spanOf } from "../../syntax/nodes.ts";
import { applyEdits, type Edit, encloses, indentOf, slice, wordsOf } from "../../text/spans.ts";
import { flaggedSpan } from "./excerpt.ts";
import type { SiteScene } from "./hunt.ts";
import type { Site } from "./site.ts";
import type { WovenFile } from "./weave.ts";

// A small model that is shown ten lines often writes back eight.

/** The edit, with the comments and blank lines that it left out put back, unless they are the site. */
export function withRemarksKept(edit: Edit, { site, file }: SiteScene, root: Node | undefined): Edit {
  const isRemark = (index: number): boolean => {
    const { text } = file.lines[index]!;
    const start = file.startOf(index) + indentOf(text).length;
    const node = root && nodeAt(root, { start, end: start + 1 });
    return index !== site.line - 1 && (text.trim() === "" || (!!node && isComment(node)));
  };
  const restored = file.lineEdits([edit]).map(({ from, to, lines }) => {
    // A comment in the new lines may be an old one, reworded.
    const hasRemark = lines.some((line) => /^\s*(?:#|\/[/*]|$)/.test(line));
    while (!hasRemark && from < to && isRemark(from)) from++;
    while (!hasRemark && from < to && isRemark(to - 1)) to--;
    return { from, to, lines };
  });
  const whole = applyEdits(
    `${file.text}\n`,
    restored.map(({ from, to, lines }) => (
      { start: file.startOf(from), end: file.startOf(to), text: lines.map((line) => `${line}\n`).join("") }
    )),
  ).slice(0, -1);
  const tail = file.text.slice(edit.end);
  const fits = whole.endsWith(tail) && whole.startsWith(file.text.slice(0, edit.start)) &&
    whole.length - tail.length >= edit.start;
  return fits ? { ...edit, text: whole.slice(edit.start, whole.length - tail.length) } : edit;
}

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
  const isSimple = (node: Node): boolean => !nodesIn(node).slice(1).some(isStatement);
  return nodesIn(nodeAt(root, edit))
    .filter((node) => encloses(edit, spanOf(node)) && gone.has(file.indexAt(node.startIndex)))
    .filter((node) =>
      isStatement(node) && !isComment(node) && node.type !== "pass_statement" && isSimple(node)
    )
    .filter((node) => {
      const own = file.wholeLines(spanOf(node));
      // A site that covers a whole block is about how it is put, and so its statements must live on.
      return !flagged.some(({ start }) => own.start <= start && start <= own.end);
    })
    .map((node) => slice(file.text, spanOf(node))).find(isLost);
}
