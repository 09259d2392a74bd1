import type { Node } from "web-tree-sitter";
import type { Edit } from "../text/spans.ts";

/** A statement, or the expression that is a function's whole body, with the number that it reports. */
export interface Probe {
  node: Node;
  id: number;
}

/**
 * How code is made to report what each test runs, with nothing but its standard library. It appends lines to a log:
 * `KEY @TEST` when a test begins, and `KEY ID` for each probe that this test passes, once. A key stands for one file
 * in one thread. A test's name may start with `PATH:FIRST-LAST `, the lines that hold it.
 */
export interface Probing {
  /** The types of node that are functions, and of those whose children are statements. */
  functions: RegExp;
  blocks: RegExp;
  /** Of a block's children, those that a probe may stand before. */
  statements: RegExp;
  /** Code in which no probe may stand. */
  skips?(node: Node): boolean;
  /** A function's body may be an expression, which then takes a probe. */
  probesExpressions?: boolean;
  /** `tag` is unique to the file, and `log` is an absolute path as a string literal. */
  plant(root: Node, probes: Probe[], file: { text: string; tag: number; log: string }): Edit[];
  /** Makes each test say that it begins, where the runner does not. */
  markTests?(root: Node, path: string): Edit[];
}

const BRANCHES = /^(?:if|for|while|do|loop|try|with|switch|select|match)\b/;

const isDirective = (node: Node): boolean =>
  node.namedChildCount === 1 && node.type === "expression_statement" && node.firstChild!.type === "string";

/** The places in functions where a run of statements begins, which is entered or not as a whole. */
export function probePoints(node: Node, probing: Probing, inFunction = false): Node[] {
  if (probing.skips?.(node)) return [];
  const isFunction = probing.functions.test(node.type);
  const children = node.namedChildren;
  const statements = inFunction && probing.blocks.test(node.type)
    ? children.filter((child) => probing.statements.test(child.type) && !isDirective(child))
    : [];
  const body = isFunction && probing.probesExpressions ? node.childForFieldName("body") : null;
  return [
    ...body && !probing.blocks.test(body.type) ? [body] : [],
    ...statements.filter((_, index) => index === 0 || BRANCHES.test(statements[index - 1]!.text)),
    ...children.flatMap((child) => probePoints(child, probing, inFunction || isFunction)),
  ];
}

/** The lines of a test, as the start of its name. */
export const testPlace = (path: string, { startPosition, endPosition }: Node): string =>
  JSON.stringify(`${path}:${startPosition.row + 1}-${endPosition.row + 1} `);
