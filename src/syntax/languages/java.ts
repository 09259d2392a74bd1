import { insertion, slice } from "../../text/spans.ts";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import { declaredBy, values } from "../shape.ts";
import { inShell } from "../shell.ts";
import library from "./libraries/java.ts";

export default defineLanguage({
  fence: "java",
  endings: "java",
  grammar: vscodeGrammar("java"),
  nodes: {
    function: "method_declaration constructor_declaration compact_constructor_declaration",
    type: "class_declaration interface_declaration record_declaration",
    value: "enum_declaration annotation_type_declaration",
    import: "import_declaration",
    header: "package_declaration",
  },
  lists: "enum_body_declarations",
  classify: (node) =>
    /^(field|constant|local_variable)_declaration$/.test(node.type)
      ? values(declaredBy(node), "value")
      : undefined,
  readings: (lines) => [inShell(lines)],
  patternHosts: ["class A { void f() {\n…\n} }", "class A { Object a = …; }", "class A {\n…\n}", "…"],
  docComment: "/**",
  library,
  sharesFolder: true,
  signature: "overloads",
  statements: "in_classes",
  isMember: ({ code, hasClass }) => hasClass() && !/\benum\b/.test(code.slice(0, 40)),
  testSign: /^@(Test|ParameterizedTest)\b/,
  failure: 'if (true) throw new Error("lex_broken_target");',
  // A constructor must call the other constructor first.
  breakBody: (body, failure, text) =>
    insertion(
      body.start + /^(\s*(super|this)\s*\([^;]*;)?/.exec(slice(text, body))![0].length,
      ` ${failure}`,
    ),
});
