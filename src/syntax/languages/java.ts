import { insertion, slice } from "../../text/spans.ts";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import { belowEachRoot, placesAt } from "../origin.ts";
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
  origins(statement, from) {
    const [, isStatic, name] = /^import (static )?([\w.*]+)/.exec(statement) ?? [];
    if (!name) return [];
    const parts = name.split(".");
    const [path, last] = [parts.slice(0, -1).join("/"), parts.at(-1)!];
    const at = (file: string): string[] => belowEachRoot(file, from, "main/java");
    if (isStatic) return [{ name: parts.at(-2), places: placesAt(at(`${path}.java`), parts.at(-2)) }];
    return last === "*"
      ? [{ places: placesAt(at(`${path}/`)) }]
      : [{ name: last, places: placesAt(at(`${path}/${last}.java`), last) }];
  },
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
