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

const CHAIN = /attribute|member|selector|qualified|scoped|field_(?:expression|access)/;
const USE = /call|invocation|subscript|generic_type|new_expression/;

/** Whether it holds arguments or parameters, or is one that cannot stand alone. Those of a type do not count. */
export const isList = ({ type }: Node): boolean =>
  !type.startsWith("type_") &&
  /arguments?(?:_list)?$|parameters?(?:_list)?$|^pair$|splat|spread|variadic/.test(type);

/** A name alone does not tell how it is used, so this widens a node to the member or the call that it is part of. */
export function withUse(node: Node): Node {
  const { parent } = node;
  if (!parent || USE.test(node.type)) return node;
  if (CHAIN.test(parent.type) || isList(node)) return withUse(parent);
  return USE.test(parent.type) && parent.startIndex === node.startIndex ? parent : node;
}
