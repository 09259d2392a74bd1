import type { Node } from "web-tree-sitter";
import { withoutSpace } from "../../text/spans.ts";
import { defineLanguage, type Language, vscodeGrammar } from "../language.ts";
import { belowEachRoot, placesAt } from "../origin.ts";
import { byType, callable, childrenOfType, field, opening, type Shape, STATEMENT, values } from "../shape.ts";
import { splitSymbol } from "../outline.ts";
import { readSymbol } from "../symbol.ts";
import { inShell } from "../shell.ts";

const nodes = {
  value: "preproc_def preproc_function_def alias_declaration concept_definition",
  namespace: "namespace_definition",
  import: "preproc_include import_declaration using_declaration",
};

const SPECIFIERS = /^(class|struct|union|enum)_specifier$/;

const shared: Partial<Language> = {
  family: "c",
  sourceEndings: "c cc cpp cxx",
  // `class LIB_API Name {` passes for a function.
  ease: (text) =>
    text.replace(
      /(?<=\b(?:class|struct) )[A-Z\d]+_[A-Z\d_]+(?= [A-Z]\w*(?: final)?\s*[:{])/g,
      (macro) => " ".repeat(macro.length),
    ),
  nodes,
  classify,
  patternHosts: ["void f() {\n…;\n}", "…"],
  docComment: "/**",
  // Outside its class, `Till() = default;` passes for an assignment.
  missedFaults: (root) =>
    childrenOfType(root, "expression_statement").filter(({ text }) =>
      /\)\s*=\s*default;$/.test(text) && !text.includes("::")
    )
      .map(({ startIndex }) => startIndex),
  // Macros in the place of syntax.
  beyondGrammar: /\b[A-Z][A-Z\d]*_[A-Z\d_]+\b(?!\s*[,;)]|$)|\b__\w|for_?each|\b(va_arg|offsetof|typeof)\b/,
  readings: (lines) => [inShell(lines, "};")],
  classLines: (name) => [`struct ${name} {`, "};"],
  implicitSelf: true,
  definesBeforeUse: true,
  entryPoint: "main",
  testSign: /^TEST(_F|_P|_CASE)?\(/,
  failure: "__builtin_trap();",
  origins(statement, from) {
    const header = /^#\s*include\s*["<](.+?)[">]/.exec(statement)?.[1];
    return header ? [{ places: placesAt(belowEachRoot(header, from, "include", "src")) }] : [];
  },
};

export default [
  { fence: "c", endings: "c", grammar: "tree-sitter-c/tree-sitter-c.wasm" },
  {
    fence: "cpp",
    endings: "cpp cc cxx h hpp hh hxx ipp",
    otherFences: "c++",
    grammar: vscodeGrammar("cpp"),
    signature: "overloads" as const,
  },
].map((own) => defineLanguage({ ...shared, ...own }));

function classify(node: Node): Shape | undefined {
  const { type } = node;
  if (type === "template_declaration") {
    const shape = classify(node.lastNamedChild!) ?? byType(node.lastNamedChild!, nodes);
    if (shape.kind !== "function" || field(node, "parameters")?.namedChildCount) return shape;
    const { name } = declared(node.lastNamedChild!.childForFieldName("declarator") ?? node);
    return {
      ...shape,
      variant: `${shape.variant} ${readSymbol(name.text).typeArguments.join("") || "<>"}`.trim(),
    };
  }
  if (type === "preproc_call" && opening(node).includes("once")) return { kind: "header" };
  if (type === "linkage_specification") {
    const body = field(node, "body")!;
    return body.type === "declaration_list"
      ? { kind: "namespace", names: [""], holder: node, body }
      : classify(body);
  }
  if (SPECIFIERS.test(type)) {
    const [name, body] = [field(node, "name")?.text, field(node, "body")];
    if (!name) return values(childrenOfType(body, "enumerator").map((entry) => field(entry, "name")));
    const hasMethods = type === "class_specifier" || !!body?.descendantsOfType("function_declarator").length;
    const kind = body && hasMethods ? "type" : "value";
    return {
      kind,
      names: splitSymbol(name),
      variant: [body ? "tag" : "declaration", ...readSymbol(name).typeArguments].join(" "),
      ...hasMethods && { holder: node, body },
    };
  }
  if (!/^(function_definition|declaration|field_declaration|type_definition)$/.test(type)) return undefined;
  const declarators = node.childrenForFieldName("declarator").map(declared);
  const [first] = declarators;
  if (!first) return field(node, "type") ? classify(field(node, "type")!) : STATEMENT;
  if (!first.parameters || type === "type_definition") {
    return values(declarators.map(({ name }) => name), "value");
  }
  const spelled = first.name.text.replace(/\s+/g, " ").replace(/(?<=operator \w[^(]*)\(.*/, "");
  const shape = callable(node, splitSymbol(spelled).map(withoutSpace), first.parameters);
  return first.isConst ? { ...shape, variant: `${shape.variant} const`.trim() } : shape;
}

/** Follows a C declarator such as `*(*name)(int)` to its name. */
function declared(declarator: Node): { name: Node; parameters?: Node | null; isConst?: boolean } {
  const [cast] = declarator.descendantsOfType("operator_cast");
  if (cast) {
    const [call] = cast.descendantsOfType("abstract_function_declarator");
    const isConst = childrenOfType(call, "type_qualifier").length > 0;
    return { name: declarator, parameters: field(call, "parameters"), isConst };
  }
  if (!declarator.type.endsWith("_declarator")) return { name: declarator };
  const inner = field(declarator, "declarator") ?? declarator.lastNamedChild;
  const found = inner ? declared(inner) : { name: declarator };
  if (declarator.type !== "function_declarator" || inner?.type === "parenthesized_declarator") return found;
  const isConst = childrenOfType(declarator, "type_qualifier").length > 0;
  return { name: found.name, parameters: field(declarator, "parameters"), isConst };
}
