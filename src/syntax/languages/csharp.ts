import type { Node } from "web-tree-sitter";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import {
  byType,
  callable,
  childrenOfType,
  declaredBy,
  field,
  type Shape,
  STATEMENT,
  values,
} from "../shape.ts";
import { inShell } from "../shell.ts";

const nodes = {
  function: "method_declaration constructor_declaration local_function_statement",
  type: "class_declaration interface_declaration record_declaration struct_declaration",
  value: "enum_declaration delegate_declaration event_declaration",
  namespace: "namespace_declaration",
  import: "using_directive",
  header: "file_scoped_namespace_declaration",
};

const THROW = 'throw new System.Exception("lex_broken_target")';

export default defineLanguage({
  fence: "csharp",
  endings: "cs",
  otherFences: "c#",
  grammar: vscodeGrammar("c-sharp"),
  nodes,
  classify,
  strings: [
    "string_literal",
    "raw_string_literal",
    "verbatim_string_literal",
    "interpolated_string_expression",
  ],
  readings: (lines) => [inShell(lines)],
  patternHosts: ["class A { void f() {\n…\n} }", "class A { object a = …; }", "class A {\n…\n}", "…"],
  docComment: "///",
  signature: "overloads",
  isMember: ({ code, hasClass }) => hasClass() && !/\b(enum|delegate)\b/.test(code.slice(0, 40)),
  testSign: /^\[(Test|Fact|Theory|TestMethod|TestCase)\b/,
  failure: `if ("".Length == 0) ${THROW};`,
  breakBody: (body) => body.isExpression ? { ...body, text: THROW } : undefined,
  importsBeside: "above",
});

function classify(node: Node): Shape | undefined {
  switch (node.type) {
    case "global_statement":
      return node.firstNamedChild ? byType(node.firstNamedChild, nodes) : STATEMENT;
    case "field_declaration":
    case "event_field_declaration":
      return values(declaredBy(childrenOfType(node, "variable_declaration")[0]), "value");
    case "property_declaration":
      return values([field(node, "name")], "value");
    case "destructor_declaration":
      return callable(node, [`~${field(node, "name")?.text}`]);
    case "method_declaration": {
      // `IEnumerable.GetEnumerator` may stand beside the class's own.
      const shape = byType(node, nodes);
      const marks = childrenOfType(node, "explicit_interface_specifier").map(({ text }) => `for ${text}`);
      return { ...shape, variant: [shape.variant, ...marks].join(" ").trim() };
    }
    case "indexer_declaration":
      return { kind: "value", names: ["this"], parameters: field(node, "parameters") };
    case "operator_declaration":
    case "conversion_operator_declaration":
      return callable(node, [`operator${(field(node, "operator") ?? field(node, "type"))?.text}`]);
  }
}
