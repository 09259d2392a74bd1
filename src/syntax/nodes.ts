import type { Node } from "web-tree-sitter";
import type { Span } from "../text/spans.ts";

// What holds for the nodes of every grammar, whose authors keep to common names.

export const spanOf = (node: Node): Span => ({ start: node.startIndex, end: node.endIndex });

/** The smallest node that holds a span. */
export const nodeAt = (root: Node, { start, end }: Span): Node => root.descendantForIndex(start, end) ?? root;

/** A node, then its parent, and so on to the root. */
export const lineage = (node: Node): Node[] => node.parent ? [node, ...lineage(node.parent)] : [node];

/** A node and all below it, in the order of the text. */
export const nodesIn = (node: Node): Node[] => [node, ...node.children.flatMap(nodesIn)];

/** The name of a node's part in its parent, such as `function` or `body`. */
export function fieldOf(node: Node): string {
  const index = node.parent?.children.findIndex(({ id }) => id === node.id) ?? -1;
  return node.parent?.fieldNameForChild(index) ?? "";
}

export const isComment = (node: Node): boolean => node.type.includes("comment");

export const isName = (node: Node): boolean => node.childCount === 0 && /identifier$|^name$/.test(node.type);

/** Whether its children are statements, members or definitions. */
export const isBlock = (node: Node): boolean =>
  !node.parent ||
  /^(?:(?:statement_)?block|compound_statement|statements?(?:_list)?|body_statement|then|(?:field_)?declaration_list|import_spec_list|switch_case|\w+_body)$/
    .test(node.type);

export const isStatement = (node: Node): boolean =>
  node.isNamed && !!node.parent && isBlock(node.parent) && !isBlock(node);
