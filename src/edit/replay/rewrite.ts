import type { Node } from "web-tree-sitter";
import { nodeAt } from "../../syntax/nodes.ts";
import type { Span } from "../../text/spans.ts";

/** A text with its syntax tree, where its language has a grammar. */
export interface TextTree {
  text: string;
  root?: Node;
}

/** Code that is written as it stands, and holes that take what they matched. */
export type Template = (string | { hole: string })[];

/** The shape that a node must have. With neither `text` nor `children`, any node will do. */
export interface Pattern {
  type?: string;
  text?: string;
  children?: Pattern[];
  /** The name under which the node is kept. All nodes of one name must be the same. */
  hole?: string;
  /** What the node becomes. */
  becomes?: Template;
}

/** An edit with holes for names and values, which can be made again at sites of the same shape. */
export type Rewrite = {
  kind: "words";
  before: string;
  after: string;
  /** How far into `before` the words of the site start. */
  offset: number;
} | {
  kind: "tree";
  pattern: Pattern;
  /** The indentation of the line that it was learnt on. */
  indent: string;
  /** Set when the new code binds more loosely than the old: the only kind of parent that it is known to fit. */
  parent?: string;
  /** Local names that the new code uses, each with the kind of node that must declare it further up. */
  locals: { name: string; within: string }[];
};

/** Expressions that an operator beside them could take apart. */
export const LOOSE =
  /operator|binary|ternary|conditional|lambda|arrow|await|unary|assignment|named_expression|yield|(?:as|cast|range|sequence)_expression/;

/** A comma before a closing bracket is only layout. */
export const partsOf = (node: Node): Node[] =>
  node.children.filter((child, index, all) =>
    !(child.type === "," && /^[)\]}]$/.test(all[index + 1]?.type ?? ""))
  );

/** Whether a span lies in a comment, a string, or a file with no grammar. */
export const isInProse = ({ root }: TextTree, span: Span): boolean =>
  !root || /comment|string_(?:content|fragment)|string_literal/.test(nodeAt(root, span).type);

/** A span, widened to the whole of the dotted names that it cuts. */
export function wordsAt(text: string, { start, end }: Span): Span {
  const isPart = (at: number): boolean =>
    /\w/.test(text[at] ?? "") || (at > 0 && /^\w\.\w$/.test(text.slice(at - 1, at + 2)));
  while (isPart(start) && isPart(start - 1)) start--;
  while (isPart(end - 1) && isPart(end)) end++;
  return { start, end };
}

/** Whether `scope` gives `name` a value before `at`, rather than only calling it or reaching into it. */
export const declares = (text: string, scope: Node, name: string, at: number): boolean =>
  new RegExp(`(?<![\\w.$])${RegExp.escape(name)}(?![\\w$.(\\[])`).test(text.slice(scope.startIndex, at));
