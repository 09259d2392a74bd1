import type { Node } from "web-tree-sitter";
import { insertion } from "../../text/spans.ts";
import { type Binding, inList, lastWord, listEntries, rebased, wholeImport } from "../import_bindings.ts";
import { defineLanguage, type Language, type TypeSlot, vscodeGrammar } from "../language.ts";
import {
  byType,
  callable,
  childrenOfType,
  declaredBy,
  field,
  opening,
  type Shape,
  STATEMENT,
} from "../shape.ts";
import { inShell, SHELL } from "../shell.ts";
import library from "./libraries/javascript.ts";
import { javascriptOrigins } from "./origins/javascript.ts";
import { javascriptProbing } from "./probes/javascript.ts";
import { javascriptTracer } from "./tracers/javascript.ts";
import { javascriptTests } from "./testing/javascript.ts";

const nodes = {
  function: `function_declaration generator_function_declaration method_definition function_signature
    method_signature abstract_method_signature`,
  type: "class_declaration class abstract_class_declaration interface_declaration module",
  value: "enum_declaration type_alias_declaration property_signature",
  namespace: "internal_module",
  import: "import_statement",
  header: "hash_bang_line",
};

const FUNCTION_VALUES = /^(arrow_function|function_expression|generator_function)$/;
const SUITE = /^(describe|suite|context)\(/;
const METHOD_HEAD =
  /^((public|private|protected|static|override|async|get|set) )*(?!(if|for|while|switch|function)\b)[*#]?[\w$]+(<[^(]*>)?\((?!.*(=>|\bfunction\b.*) ?\{$).{0,300}\)[^)]{0,200}\{$/;

export const dialect = (fence: string, endings: string, own?: Partial<Language>): Language =>
  defineLanguage({
    fence,
    endings,
    family: "javascript",
    grammar: vscodeGrammar(fence),
    nodes,
    classify,
    strings: ["string", "template_string"],
    // TypeScript that is newer than the grammar, and `&` in JSX text.
    beyondGrammar: /^export type \*|<(in|out) \w|\w & \w/,
    readings: (lines) => [inShell(lines), methodsInShells(lines), inShell(lines, "}", `const ${SHELL} = {`)],
    patternHosts: ["…", "class A {\n…\n}", "({ … })", "let a: …"],
    docComment: "/**",
    indent: "  ",
    nestsFunctions: true,
    testSign: /^Deno\.test(\.\w+)*[ (]+["'`A-Z{[]|^if \(import\.meta\.vitest\)|^@Test\b/,
    cleanExit: /\b(?:exit|reallyExit)\(\s*0?\s*\)/,
    tests: javascriptTests,
    mutation: { not: "!", idle: ";", nothing: "undefined" },
    failure: "throw lex_broken_target;",
    tracer: javascriptTracer,
    probing: javascriptProbing,
    bindings,
    library,
    origins: javascriptOrigins,
    movedImport: (statement, from, to) =>
      statement.replace(/(?<=["'])\.\.?(?:\/[^"']*)?(?=["'])/, (path) => {
        const moved = rebased(path, from, to);
        return /^\.\.(?:\/|$)/.test(moved) ? moved : `./${moved}`;
      }),
    listedNames: /^((?:import|import type|const) \{ ?)([\w$\s,:]+)(\}[^]*)$/,
    ...own,
  });

export default [
  dialect("javascript", "js mjs cjs jsx", { otherFences: "node", interpreters: "node" }),
  dialect("typescript", "ts mts cts", { typeSlots }),
  dialect("tsx", "tsx", { conventions: "typescript", typeSlots }),
];

/** A name and its value, which may itself be a function, a class or an object with methods. */
function bound(names: string[], value: Node | null): Shape {
  if (value && FUNCTION_VALUES.test(value.type)) return callable(value, names);
  if (value?.type === "class") return { kind: "type", names, holder: value, body: field(value, "body") };
  return value?.type === "object"
    ? { kind: "value", names, holder: value, body: value }
    : { kind: "value", names };
}

function classify(node: Node): Shape | undefined {
  const inner = node.firstNamedChild;
  switch (node.type) {
    case "export_statement": {
      const [declaration, value] = [field(node, "declaration"), field(node, "value")];
      if (declaration) return classify(declaration) ?? byType(declaration, nodes);
      // `export default defineComponent({ … })` has the methods of its object.
      const options = childrenOfType(field(value, "arguments"), "object")[0];
      return value ? bound([field(value, "name")?.text ?? "default"], options ?? value) : STATEMENT;
    }
    case "ambient_declaration":
      return inner ? classify(inner) ?? byType(inner, nodes) : STATEMENT;
    case "lexical_declaration":
    case "variable_declaration": {
      const value = field(inner, "value");
      if (value && /^require\(["'][^"']+["']\)(\.\w+)?$/.test(opening(value))) return { kind: "import" };
      const names = declaredBy(node).flatMap((name) => name?.text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? []);
      return names[0] ? { ...bound([names[0]], value), aliases: names.slice(1) } : STATEMENT;
    }
    case "expression_statement":
      return inner ? expression(inner) : STATEMENT;
    case "pair":
    case "field_definition":
    case "public_field_definition": {
      const name = field(node, "key") ?? field(node, "property") ?? field(node, "name");
      return name ? bound([name.text], field(node, "value")) : STATEMENT;
    }
    case "method_definition": {
      const marks = node.children.filter(({ type }) => type === "get" || type === "set");
      return { ...byType(node, nodes), variant: marks[0]?.type ?? "" };
    }
    case "interface_declaration":
    case "type_alias_declaration":
      return { ...byType(node, nodes), variant: "type" };
  }
}

function expression(node: Node): Shape {
  if (node.type === "string") return { kind: "header" };
  if (node.type === "internal_module") return byType(node, nodes);
  const left = node.type === "assignment_expression" ? field(node, "left")?.text : undefined;
  const exported = left?.match(/^(?:(?:module\.)?exports\.|module\.(?=exports$))([\w$]+)$/)?.[1];
  const method = left?.match(/^([\w$]+)\.prototype\.([\w$]+)$/)?.slice(1);
  if (exported || method) {
    const shape = bound(method ?? [exported!], field(node, "right"));
    if (shape.kind !== "value") return shape;
    return field(node, "right")?.type === "identifier" ? STATEMENT : shape;
  }
  if (SUITE.test(opening(node))) {
    const callback = field(node, "arguments")?.lastNamedChild;
    return { kind: "statement", holder: node, body: field(callback, "body") };
  }
  const called = field(node, "function")?.firstNamedChild;
  return called && FUNCTION_VALUES.test(called.type)
    ? { kind: "namespace", names: [""], holder: called, body: field(called, "body") }
    : STATEMENT;
}

function typeSlots(definition: Node): TypeSlot[] {
  // The type of the variable, as in `const f: Handler = …`, says it all.
  if (field(definition.parent, "type")) return [];
  const slot = (name: string, annotation: Node | null, at: number): TypeSlot => ({
    name,
    type: annotation?.text.replace(/^:\s*/, ""),
    fill: (type) => type ? [insertion(at, `: ${type}`)] : [],
  });
  const bare = field(definition, "parameter");
  const list = bare ?? field(definition, "parameters")!;
  const { startIndex, endIndex } = list;
  const inBrackets = (inner: TypeSlot): TypeSlot => ({
    ...inner,
    fill: (type) => [insertion(startIndex, "("), ...inner.fill(type), insertion(endIndex, ")")],
  });
  // A default value gives its parameter a type.
  const parameters = bare
    ? [inBrackets(slot(bare.text, null, bare.endIndex))]
    : list.namedChildren.filter((node) => field(node, "pattern") && !field(node, "value")).map((node) =>
      slot(field(node, "pattern")!.text.replace(/\s+/g, " "), field(node, "type"), node.endIndex)
    );
  const hasNoResult = field(definition, "name")?.text === "constructor" ||
    definition.children.some(({ type }) => type === "set");
  return hasNoResult ? parameters : [...parameters, slot("", field(definition, "return_type"), endIndex)];
}

/** Each method at the left margin inside a class of its own, for a reply that has functions beside them. */
function methodsInShells(lines: string[]): string {
  const result: string[] = [];
  let isOpen = false;
  for (const line of lines) {
    if (!isOpen && METHOD_HEAD.test(line)) {
      const start = result.findLastIndex((earlier) => !/^(\/[/*]| \*|@)/.test(earlier)) + 1;
      result.splice(start, 0, `class ${SHELL} {`);
      isOpen = true;
    }
    result.push(line);
    if (isOpen && /^\}\s*$/.test(line)) {
      result.push("}");
      isOpen = false;
    }
  }
  return result.join("\n");
}

function bindings(statement: string): Binding[] {
  const bare = statement.replace(/\/\/ .*|\/\*.*?\*\//g, "");
  const parts = /^(import (?:type )?)(.*?)( from ["'](.*?)["'].*)$/s.exec(bare) ??
    /^((?:const|let|var) )(.*?)( = require\(["'](.*?)["']\).*)$/s.exec(bare);
  if (!parts) return [wholeImport(statement)];
  const [, keyword, clause = "", source, module] = parts;
  const [, before = "", list = ""] = /^([^{]*)(?:\{(.*)\})?/s.exec(clause)!;
  const owner = `${keyword}${module!.replace(/^node:/, "")}`;
  return [
    ...listEntries(before).map((entry) => ({
      key: `${owner} default ${entry}`,
      name: lastWord(entry),
      statement: keyword + entry + source,
    })),
    ...listEntries(list).map((entry) => inList(owner, entry, `${keyword}{ ${entry} }${source}`)),
  ];
}
