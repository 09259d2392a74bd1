import type { Node } from "web-tree-sitter";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import type { Shape } from "../shape.ts";

export default defineLanguage({
  fence: "css",
  endings: "css",
  grammar: vscodeGrammar("css"),
  isCode: false,
  classify,
  // At-rules, custom properties, functions, nesting and escapes that are newer than the grammar.
  beyondGrammar: /[@&\\(]|--/,
  indent: "  ",
});

/** A rule is named by its selector, less an opening `.` or `#`: `site.css#menu` is `.menu`. */
function classify(node: Node): Shape | undefined {
  const body = node.lastChild;
  if (!body || !/^(block|keyframe_block_list)$/.test(body.type)) return undefined;
  const head = node.text.slice(0, body.startIndex - node.startIndex).trim().replace(/\s+/g, " ");
  const [, variant, name] = /^([.#]?)(.*)/.exec(head)!;
  if (node.type !== "rule_set" && body.namedChildren.some(({ type }) => type === "rule_set")) {
    return { kind: "namespace", names: [head], holder: node, body };
  }
  return { kind: "value", names: [name!], variant };
}
