import type { Node } from "web-tree-sitter";
import { isComment, lineage, nodeAt, spanOf } from "../../syntax/nodes.ts";
import { type Edit, indentOf, lineStart, slice, type Span } from "../../text/spans.ts";
import {
  declares,
  isInProse,
  LOOSE,
  partsOf,
  type Pattern,
  type Rewrite,
  type Template,
  type TextTree,
  wordsAt,
} from "./rewrite.ts";

/** Whether `span` of this code would be read as one expression. */
export type StaysWhole = (code: string, span: Span) => boolean;

interface Match {
  holes: Map<string, Node>;
  changes: [Node, Template][];
}

function matches(pattern: Pattern, node: Node, found: Match): boolean {
  const { type, text, children, hole, becomes } = pattern;
  if (becomes) found.changes.push([node, becomes]);
  if (type === undefined) {
    // A spread or a keyword argument is no single value, and may not move as one.
    if (!node.isNamed || isComment(node) || /splat|spread|variadic|keyword_argument/.test(node.type)) {
      return false;
    }
    if (hole === undefined) return true;
    if (!found.holes.has(hole)) found.holes.set(hole, node);
    return found.holes.get(hole)!.text === node.text;
  }
  if (type !== node.type || !children) return type === node.type && text === node.text;
  const parts = partsOf(node);
  return parts.length === children.length &&
    children.every((child, index) => matches(child, parts[index]!, found));
}

/** Fills the holes, with brackets round a value that its new neighbours would take apart. */
function filled(template: Template, holes: Match["holes"], staysWhole: StaysWhole): string {
  const pieces = template.map((piece) => typeof piece === "string" ? piece : holes.get(piece.hole)!.text);
  for (const [index, piece] of template.entries()) {
    const node = typeof piece === "string" ? undefined : holes.get(piece.hole)!;
    if (!node || !(LOOSE.test(node.type) || node.type === "concatenated_string")) continue;
    const start = pieces.slice(0, index).join("").length;
    if (!staysWhole(pieces.join(""), { start, end: start + node.text.length })) {
      pieces[index] = `(${node.text})`;
    }
  }
  return pieces.join("");
}

/** The edits that a rewrite makes at a site, and the text in each hole. Undefined when the site has another shape. */
export function replayAt(
  rewrite: Rewrite,
  file: TextTree,
  site: Span,
  staysWhole: StaysWhole,
): { edits: Edit[]; holes: Map<string, string> } | undefined {
  const { text, root } = file;
  if (rewrite.kind === "words") {
    const own = wordsAt(text, site);
    const words = {
      start: own.start - rewrite.offset,
      end: own.start - rewrite.offset + rewrite.before.length,
    };
    if (own.end > words.end || slice(text, words) !== rewrite.before || !isInProse(file, site)) {
      return undefined;
    }
    return { edits: [{ ...words, text: rewrite.after }], holes: new Map() };
  }
  if (!root) return undefined;
  const { pattern, parent, locals } = rewrite;
  const around = lineage(nodeAt(root, site));
  for (const [depth, node] of around.entries()) {
    const found: Match = { holes: new Map(), changes: [] };
    if (node.type !== pattern.type || !matches(pattern, node, found)) continue;
    const outer = node.parent?.type ?? "";
    if (parent && parent !== outer && (LOOSE.test(outer) || node.parent?.startIndex === node.startIndex)) {
      continue;
    }
    const hasLocals = locals.every(({ name, within }) => {
      const scope = around.slice(depth + 1).find(({ type }) => type === within);
      return scope && declares(text, scope, name, node.startIndex);
    });
    if (!hasLocals) continue;
    const indent = indentOf(text.slice(lineStart(text, node.startIndex), node.startIndex));
    const moved = (piece: Template[number]): Template[number] =>
      typeof piece === "string" ? piece.split(`\n${rewrite.indent}`).join(`\n${indent}`) : piece;
    return {
      edits: found.changes.map(([old, template]) => (
        { ...spanOf(old), text: filled(template.map(moved), found.holes, staysWhole) }
      )),
      holes: new Map([...found.holes].map(([name, value]) => [name, value.text])),
    };
  }
}
