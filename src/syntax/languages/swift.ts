import type { Node } from "web-tree-sitter";
import { blanked, withoutSpace } from "../../text/spans.ts";
import { wholeImport } from "../import_bindings.ts";
import { defineLanguage } from "../language.ts";
import { childrenOfType, field, type Shape, values } from "../shape.ts";
import { inShell } from "../shell.ts";

export default defineLanguage({
  fence: "swift",
  endings: "swift",
  grammar: "@repomix/tree-sitter-wasms/out/tree-sitter-swift.wasm",
  ease: (text) => text.replace(/^[ \t]*#(if|elseif|else|endif)\b.*/gm, blanked),
  nodes: { import: "import_declaration", header: "shebang_line", value: "typealias_declaration" },
  classify,
  // The closing quotes of a string set its margin, so its lines may move with the code.
  strings: [],
  readings: (lines) => [inShell(lines)],
  classLines: (name) => [`extension ${name} {`, "}"],
  signature: "overloads",
  implicitSelf: true,
  implicitReturn: true,
  isMember: ({ code }) => /^(\w+ )?(override|mutating|static|convenience|required|(de)?init)\b/.test(code),
  testSign: /^@Test\b/,
  failure: 'fatalError("lex_broken_target");',
  // A body of one expression needs no `return`, and would lose that right beside a second statement.
  breakBody: (body, failure) => ({ ...body, text: ` ${failure} ` }),
  bindings: (code) => [wholeImport(code)],
});

function classify(node: Node): Shape | undefined {
  const [name, body] = [field(node, "name"), field(node, "body")];
  const callable = (called: string, block = body): Shape => ({
    kind: "function",
    names: [called],
    // Callers spell a parameter's label, so that tells overloads apart as much as its type.
    parameters: childrenOfType(node, "parameter").map((parameter) =>
      withoutSpace(parameter.text.replace(/^(\S+) +\S+(?= ?:)/, "$1"))
    ),
    holder: node,
    body: block,
  });
  switch (node.type) {
    case "function_declaration":
    case "protocol_function_declaration":
      return callable(name?.text ?? "");
    case "init_declaration":
    case "deinit_declaration":
      return callable(node.type.replace("_declaration", ""));
    case "subscript_declaration":
      // Its braces may hold `get` and `set`, and no statement.
      return callable("subscript", null);
    case "class_declaration":
    case "protocol_declaration": {
      const isExtension = field(node, "declaration_kind")?.text === "extension";
      const adopted = childrenOfType(node, "inheritance_specifier").map(({ text }) => text);
      const variant = isExtension ? ["impl", ...adopted].join(" ") : "";
      return { kind: "type", names: name?.text.replace(/<.*/s, "").split("."), variant, holder: node, body };
    }
    case "enum_entry":
    case "property_declaration":
    case "protocol_property_declaration":
      return values(
        node.childrenForFieldName("name").map((bound) => field(bound, "bound_identifier") ?? bound),
        "value",
      );
  }
}
