import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../syntax/parsers.ts";

/** What a comparison does with a node: leaves it out, or sees only its children. `role` is its part in its parent. */
export type Lens = (node: Node, role: string | null) => "skip" | "unwrap" | undefined;

function skeleton(node: Node, role: string | null, lens: Lens): string {
  const seen = lens(node, role);
  if (seen === "skip") return "";
  // A string has text that none of its children holds.
  if (node.childCount === 0 || node.type.includes("string")) {
    return `${node.type} ${JSON.stringify(node.text)}`;
  }
  const inner = node.children.map((child, index) => skeleton(child, node.fieldNameForChild(index), lens))
    .join("");
  return seen === "unwrap" ? inner : `(${node.type} ${inner})`;
}

/** Whether two texts of a file have the same syntax tree, but for what `lens` hides. */
export async function isSameCode(
  syntax: Syntax,
  path: string,
  texts: [string, string],
  lens: Lens,
): Promise<boolean> {
  const parseTree = await syntax.treesFor({ path, text: texts[0] });
  const [before, after] = texts.map((text) => {
    using tree = parseTree?.(text);
    return tree && skeleton(tree.rootNode, null, lens);
  });
  return before !== undefined && before === after;
}
