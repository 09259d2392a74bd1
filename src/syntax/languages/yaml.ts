import type { Node } from "web-tree-sitter";
import { blanked } from "../../text/spans.ts";
import { defineLanguage } from "../language.ts";
import { childrenOfType, field, type Shape } from "../shape.ts";

export default defineLanguage({
  fence: "yaml",
  endings: "yaml yml",
  grammar: "@tree-sitter-grammars/tree-sitter-yaml/tree-sitter-yaml.wasm",
  isCode: false,
  // The tags of a template, as Helm and Ansible have them.
  ease: (text) =>
    text.replace(/^[ \t]*\{[{%].*[%}]\}[ \t]*$/gm, blanked)
      .replace(/\{\{.*?\}\}/g, (tag) => "x".repeat(tag.length)),
  lists: "document block_node block_mapping",
  classify,
  inside: (holder, body) => ({ start: holder.child(1)!.endIndex, end: body.endIndex }),
  missedFaults: repeatedKeys,
  resembles: "elision",
  keys: (text) => text.match(/^\w[\w.-]*(?=:)/gm) ?? [],
  block: "indent",
  indent: "  ",
  comment: "#",
});

function classify(node: Node): Shape | undefined {
  if (node.type !== "block_mapping_pair") return undefined;
  const [name, value] = [field(node, "key")?.text.replace(/^["']|["']$/g, "") ?? "", field(node, "value")];
  return childrenOfType(value, "block_mapping")[0]
    ? { kind: "type", names: [name], holder: node, body: value }
    : { kind: "value", names: [name] };
}

function repeatedKeys(root: Node): number[] {
  return root.descendantsOfType("block_mapping").flatMap((mapping) => {
    const pairs = Map.groupBy(
      childrenOfType(mapping, "block_mapping_pair"),
      (pair) => field(pair, "key")?.text,
    );
    return [...pairs].flatMap(([key, all]) => /^(<<|x+)$/.test(key ?? "") ? [] : all.slice(1))
      .map(({ startIndex }) => startIndex);
  });
}
