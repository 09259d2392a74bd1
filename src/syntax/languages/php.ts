import type { Node } from "web-tree-sitter";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import { childrenOfType, type Shape, values } from "../shape.ts";
import { inShell } from "../shell.ts";

export default defineLanguage({
  fence: "php",
  endings: "php",
  interpreters: "php",
  grammar: vscodeGrammar("php"),
  nodes: {
    function: "function_definition method_declaration",
    type: "class_declaration interface_declaration trait_declaration",
    value: "enum_declaration",
    namespace: "namespace_definition",
    import: "namespace_use_declaration",
    header: "php_tag declare_statement",
  },
  classify,
  strings: ["string", "encapsed_string", "heredoc", "nowdoc"],
  readings: (lines) => [inShell(lines)],
  patternHosts: ["<?php …;", "<?php class A {\n…\n}"],
  docComment: "/**",
  openingTag: "<?php",
  statements: "anywhere",
  isMember: ({ code }) => /^(public|private|protected) |^function [^]*\$this->/.test(code),
  failure: "lex_broken_target();",
  importsBeside: "below",
});

function classify(node: Node): Shape | undefined {
  if (/^(require|include)(_once)?\b/.test(node.firstNamedChild?.type.replace("_expression", "") ?? "")) {
    return { kind: "import" };
  }
  const elements = [...childrenOfType(node, "const_element"), ...childrenOfType(node, "property_element")];
  return elements[0] && values(elements.map((element) => element.firstNamedChild), "value");
}
