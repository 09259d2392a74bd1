import type { Node } from "web-tree-sitter";
import { isBlock, isComment, isStatement, lineage, nodeAt, spanOf, withUse } from "../../syntax/nodes.ts";
import { countNewlines, indentOf, slice, type Span } from "../../text/spans.ts";
import type { Site } from "./site.ts";
import type { WovenFile } from "./weave.ts";

/** The most lines that the model is asked to write at its first try, and at any. */
const FIRST_LINES = 12;
const MAX_LINES = 40;

/** The flagged text, or else all the code on the site's line. */
export function flaggedSpan({ span, line }: Site, file: WovenFile): Span {
  if (span) return span;
  const index = Math.max(0, Math.min(line, file.lines.length) - 1);
  const { text } = file.lines[index]!;
  const start = file.startOf(index) + indentOf(text).length;
  return { start, end: start + text.trim().length };
}

/** The lines of a compound statement up to where its body opens. */
function headOf(node: Node): Span | undefined {
  const inner = node.childForFieldName("definition") ?? node.childForFieldName("declaration") ?? node;
  const body = inner.children.find(isBlock);
  const opener = body?.firstChild?.type === "{" ? body.firstChild : body?.previousSibling;
  return opener ? { start: node.startIndex, end: opener.endIndex } : undefined;
}

/** A comment that ends the line is no part of the statement before it. */
export function withoutComment({ start, end }: Span, file: WovenFile, root: Node): Span {
  const last = nodeAt(root, { start: Math.max(start, end - 1), end });
  const code = isComment(last) && file.text.slice(start, Math.max(start, last.startIndex)).trimEnd();
  return { start, end: code ? start + code.length : end };
}

/**
 * What the model may be asked to write again, smallest first, in whole lines: the statement that holds the site, then
 * those around it. Where that statement is long, it starts from the part that holds the site. With `isLocal`, it
 * starts from the call or the like that the site is part of.
 */
export function excerptsFor(site: Site, file: WovenFile, root: Node | undefined, isLocal = false): Span[] {
  const flagged = flaggedSpan(site, file);
  const linesIn = (span: Span): number => countNewlines(slice(file.text, span)) + 1;
  const first = file.indexAt(flagged.start);
  const around = (lines: number): Span =>
    file.wholeLines({ start: file.startOf(first - lines), end: file.startOf(first + lines + 1) - 1 });
  const own = linesIn(flagged) <= FIRST_LINES ? file.wholeLines(flagged) : around(0);
  const sought = linesIn(flagged) <= MAX_LINES ? flagged : flaggedSpan({ ...site, span: undefined }, file);
  const nodes = root && !site.blocks ? lineage(nodeAt(root, withoutComment(sought, file, root))) : [];
  const statements = nodes.filter(isStatement);
  const whole = statements.map((node) => file.wholeLines(spanOf(node))).filter((span) =>
    linesIn(span) <= MAX_LINES
  );
  if (statements.length === 0) return [own, around(2), around(6)];
  const use = isLocal && file.wholeLines(spanOf(withUse(nodes[0]!)));
  if (use && linesIn(use) <= FIRST_LINES) return distinct([use, ...whole]);
  if (whole[0] && linesIn(whole[0]) <= FIRST_LINES) return distinct(whole);
  const head = headOf(statements[0]!);
  const inner = nodes.slice(0, nodes.indexOf(statements[0]!)).map((node) => file.wholeLines(spanOf(node)));
  const part = head && flagged.start < head.end && linesIn(head) <= MAX_LINES
    ? file.wholeLines(head)
    : inner.findLast((span) => linesIn(span) <= FIRST_LINES) ?? own;
  return distinct([part, ...whole]);
}

const distinct = (spans: Span[]): Span[] =>
  spans.filter(({ start, end }, index) => start !== spans[index - 1]?.start || end !== spans[index - 1]?.end);

/** The first lines of the compound statements round a span, outermost first. */
export function headsAround(file: WovenFile, root: Node, span: Span): string[] {
  const start = span.start + indentOf(slice(file.text, span)).length;
  const owners = lineage(nodeAt(root, { start, end: span.end }))
    .filter((node) =>
      node.parent && !isBlock(node) && node.startIndex < span.start && node.children.some(isBlock)
    );
  const indexes = new Set(owners.map((node) => file.indexAt(node.startIndex)).reverse());
  return [...indexes].map((index) => file.lines[index]!.text);
}
