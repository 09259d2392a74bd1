import type { Node } from "web-tree-sitter";
import { defineLanguage } from "../language.ts";
import type { Shape } from "../shape.ts";

export default defineLanguage({
  fence: "toml",
  endings: "toml",
  grammar: "@tree-sitter-grammars/tree-sitter-toml/tree-sitter-toml.wasm",
  isCode: false,
  classify,
  inside: (table) => ({ start: table.child(2)!.endIndex, end: table.endIndex }),
  strings: ["string"],
  keys: (text) => text.match(/(?<=^\[{0,2})[\w-]+(?=[\w.-]*\]| ?=)/gm) ?? [],
  block: "indent",
  comment: "#",
});

function classify(node: Node): Shape | undefined {
  const names = node.firstNamedChild?.text.match(/[^\s."']+/g) ?? [];
  // The tables of an array have the same keys, so each is replaced as a whole.
  if (node.type === "table_array_element") return { kind: "value", names, holder: node, body: node };
  if (node.type === "pair") return { kind: "value", names };
  return node.type === "table" ? { kind: "type", names, holder: node, body: node } : undefined;
}
