import type { Node } from "web-tree-sitter";
import { isComment, nodeAt } from "../../syntax/nodes.ts";
import { applyEdits, type Edit, indentOf, withoutSpace } from "../../text/spans.ts";
import { flaggedSpan } from "./excerpt.ts";
import type { SiteScene } from "./hunt.ts";
import type { LineEdit } from "./weave.ts";

const HAS_COMMENT = /(?:^|\s)(?:#|\/[/*])/;

const withoutStyle = (line: string): string => indentOf(line) + withoutSpace(line).replaceAll("'", '"');

/**
 * A small model leaves out comments and blank lines, and changes the quotes of lines that it only copies. This gives the
 * edit without those changes, except where the site is about them.
 */
export function withRemarksKept(edit: Edit, { site, file }: SiteScene, root: Node | undefined): Edit {
  const flagged = flaggedSpan(site, file);
  const isFlagged = (index: number): boolean =>
    file.indexAt(flagged.start) <= index && index <= file.indexAt(flagged.end);

  /** The comment that ends a line, with the space before it. */
  function commentOn(index: number): string | undefined {
    const start = file.startOf(index);
    const end = start + file.lines[index]!.text.trimEnd().length;
    const node = root && end > start ? nodeAt(root, { start: end - 1, end }) : undefined;
    if (!node || !isComment(node)) return undefined;
    const code = file.text.slice(start, Math.max(start, node.startIndex)).trimEnd();
    return file.text.slice(start + code.length, end);
  }

  function isRemark(index: number): boolean {
    const text = file.lines[index]!.text.trim();
    return index !== site.line - 1 && (text === "" || commentOn(index)?.trim() === text);
  }

  function restored({ from, to, lines }: LineEdit): LineEdit {
    // A comment in the new lines may be an old one, reworded.
    const hasRemark = lines.some((line) => line.trim() === "" || HAS_COMMENT.test(line));
    while (!hasRemark && from < to && isRemark(from)) from++;
    while (!hasRemark && from < to && isRemark(to - 1)) to--;
    if (lines.length !== to - from) return { from, to, lines };
    const kept = lines.map((line, offset) => {
      const [index, old] = [from + offset, file.lines[from + offset]!.text];
      if (!isFlagged(index) && withoutStyle(line) === withoutStyle(old)) return old;
      const comment = hasRemark || isRemark(index) ? "" : commentOn(index) ?? "";
      // When nothing else on the line changed, the comment was the point.
      return line.trimEnd() + comment === old.trimEnd() && isFlagged(index) ? line : line + comment;
    });
    return { from, to, lines: kept };
  }

  const edits = file.lineEdits([edit]).map(restored).map(({ from, to, lines }) => (
    { start: file.startOf(from), end: file.startOf(to), text: lines.map((line) => `${line}\n`).join("") }
  ));
  const whole = applyEdits(`${file.text}\n`, edits).slice(0, -1);
  const [head, tail] = [file.text.slice(0, edit.start), file.text.slice(edit.end)];
  const fits = whole.startsWith(head) && whole.endsWith(tail) && whole.length >= head.length + tail.length;
  return fits ? { ...edit, text: whole.slice(head.length, whole.length - tail.length) } : edit;
}
