import type { Node } from "web-tree-sitter";
import { callable, common, declaredBy, field, opening, type Shape, STATEMENT, typesIn } from "../shape.ts";

const FUNCTION_VALUES = typesIn("arrow_function function_expression generator_function");
const SUITE = /^(describe|suite|context)\(/;

/** A name and its value, which may itself be a function, a class or an object with methods. */
function bound(names: string[], value: Node | null): Shape {
  if (value && FUNCTION_VALUES.has(value.type)) return callable(value, names);
  if (value?.type === "class") return { kind: "type", names, holder: value, body: field(value, "body") };
  return value?.type === "object"
    ? { kind: "value", names, holder: value, body: value }
    : { kind: "value", names };
}

export function js(node: Node): Shape | undefined {
  const inner = node.firstNamedChild;
  switch (node.type) {
    case "export_statement": {
      const [declaration, value] = [field(node, "declaration"), field(node, "value")];
      if (declaration) return js(declaration) ?? common(declaration);
      return value ? bound([field(value, "name")?.text ?? "default"], value) : STATEMENT;
    }
    case "ambient_declaration":
      return inner ? js(inner) ?? common(inner) : STATEMENT;
    case "lexical_declaration":
    case "variable_declaration": {
      const value = field(inner, "value");
      if (value && /^require\(["'][^"']+["']\)(\.\w+)?$/.test(opening(value))) return { kind: "import" };
      const names = declaredBy(node).flatMap((name) => name?.text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? []);
      return names[0] ? { ...bound([names[0]], value), aliases: names.slice(1) } : STATEMENT;
    }
    case "expression_statement":
      return inner ? jsExpression(inner) : STATEMENT;
    case "pair":
    case "field_definition":
    case "public_field_definition": {
      const name = field(node, "key") ?? field(node, "property") ?? field(node, "name");
      return name ? bound([name.text], field(node, "value")) : STATEMENT;
    }
    case "method_definition": {
      const marks = node.children.filter(({ type }) => type === "get" || type === "set");
      return { ...common(node), variant: marks[0]?.type ?? "" };
    }
    case "interface_declaration":
    case "type_alias_declaration":
      return { ...common(node), variant: "type" };
  }
}

function jsExpression(node: Node): Shape {
  if (node.type === "string") return { kind: "header" };
  if (node.type === "internal_module") return common(node);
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
  return called && FUNCTION_VALUES.has(called.type)
    ? { kind: "namespace", names: [""], holder: called, body: field(called, "body") }
    : STATEMENT;
}
