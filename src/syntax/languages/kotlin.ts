import type { Node } from "web-tree-sitter";
import { withoutSpace } from "../../text/spans.ts";
import { lastWord, wholeImport } from "../import_bindings.ts";
import { defineLanguage } from "../language.ts";
import { childrenOfType, field, type Shape, values } from "../shape.ts";
import { inShell } from "../shell.ts";

const THROW = 'throw Error("lex_broken_target")';

export default defineLanguage({
  fence: "kotlin",
  endings: "kt kts",
  grammar: "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm",
  // The grammar wants a member to be ended before the brace of a class on one line.
  ease: (text) => text.replace(/(?<=\b(?:class|object|interface)\b[^{\n]{0,200}\{ [^\n]{1,300}) \}$/gm, ";}"),
  nodes: { import: "import", header: "package_header file_annotation shebang" },
  classify,
  strings: ["multiline_string_literal"],
  readings: (lines) => [inShell(lines)],
  signature: "overloads",
  implicitSelf: true,
  entryPoint: "main",
  isMember: ({ code }) => /^(\w+ )?(override|protected|abstract|constructor)\b/.test(code),
  testSign: /^@(Test|ParameterizedTest)\b/,
  cleanExit: /\bexit(?:Process)?\(\s*0\s*\)/,
  failure: `if ("".isEmpty()) ${THROW};`,
  // An expression stays, since the function's type may be inferred from it.
  breakBody: ({ start, isExpression }) =>
    isExpression ? { start, end: start, text: `if ("".isEmpty()) ${THROW} else ` } : undefined,
  bindings: (code) => [wholeImport(code, lastWord(code.replace(/\s*;$/, "")))],
});

const child = (node: Node | undefined, type: string): Node | undefined => childrenOfType(node, type)[0];

/** The `String.` of an extension, which tells it from its namesakes. */
const receiverOf = (name: Node | null | undefined): string =>
  name?.previousSibling?.type === "." ? `on ${withoutSpace(name.previousNamedSibling!.text)}` : "";

function classify(node: Node): Shape | undefined {
  const name = field(node, "name");
  switch (node.type) {
    case "function_declaration":
    case "secondary_constructor":
      return {
        kind: "function",
        names: [name?.text ?? "constructor"],
        variant: receiverOf(name),
        parameters: childrenOfType(child(node, "function_value_parameters"), "parameter")
          .map((parameter) => withoutSpace(parameter.lastNamedChild!.text)),
        holder: node,
        body: child(node, "function_body")?.lastNamedChild ?? child(node, "block"),
      };
    case "class_declaration":
    case "object_declaration": {
      const body = child(node, "class_body") ?? child(node, "enum_class_body");
      // Commas part the entries of an enum, so it cannot be merged member by member.
      const kind = body?.type === "class_body" ? "type" : "value";
      return { kind, names: [name?.text ?? ""], holder: node, body };
    }
    case "companion_object": {
      const body = child(node, "class_body");
      return body &&
        { kind: "type", names: [name?.text ?? "Companion"], variant: "companion", holder: node, body };
    }
    case "type_alias":
      return values([child(node, "identifier") ?? null]);
    case "property_declaration": {
      const variable = child(node, "variable_declaration");
      return values([variable?.firstNamedChild ?? null], `value ${receiverOf(variable)}`.trim());
    }
  }
}
