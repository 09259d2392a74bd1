import type { Node } from "web-tree-sitter";
import { c } from "./c.ts";
import { js } from "./javascript.ts";
import { splitSymbol } from "../outline.ts";
import {
  callable,
  childrenOfType,
  common,
  declaredBy,
  field,
  FUNCTIONS,
  opening,
  type Shape,
  STATEMENT,
  values,
} from "../shape.ts";
import { withoutSpace } from "../../text/spans.ts";

export function classify(node: Node, family: string): Shape {
  return BY_FAMILY[family]?.(node) ?? common(node);
}

function python(node: Node): Shape | undefined {
  if (node.type === "decorated_definition") {
    const decorators = childrenOfType(node, "decorator").map(opening).join("\n");
    const variant = /\b(setter|deleter|overload)$/m.exec(decorators)?.[1] ?? "";
    return { ...common(field(node, "definition") ?? node), variant };
  }
  if (node.type === "if_statement" || node.type === "try_statement") {
    return { kind: "statement", holder: node, body: field(node, "consequence") ?? field(node, "body") };
  }
  const inner = node.type === "expression_statement" ? node.firstNamedChild : null;
  const left = inner?.type === "assignment" ? field(inner, "left") : null;
  if (left?.type === "pattern_list") return values(childrenOfType(left, "identifier"));
  return left?.type === "identifier" ? values([left]) : undefined;
}

function go(node: Node): Shape | undefined {
  if (node.type === "method_declaration") {
    const receiver = field(field(node, "receiver")?.firstNamedChild, "type")?.text.match(/[\p{L}\p{N}_]+/u);
    return callable(node, [...receiver ?? [], field(node, "name")?.text ?? ""]);
  }
  if (/^(const|var|type)_declaration$/.test(node.type)) {
    const list = childrenOfType(node, "var_spec_list")[0] ?? node;
    if (list.lastChild?.type === ")") return { kind: "namespace", names: [""], holder: list, body: list };
    return node.firstNamedChild ? go(node.firstNamedChild) : STATEMENT;
  }
  if (/^(const_spec|var_spec|type_spec|type_alias)$/.test(node.type)) {
    return values(node.childrenForFieldName("name").filter(({ isNamed }) => isNamed));
  }
}

function rust(node: Node): Shape | undefined {
  if (node.type === "use_declaration") return { kind: "import" };
  if (node.type === "mod_item" && !field(node, "body")) return values([field(node, "name")], "declaration");
  if (node.type !== "impl_item") return undefined;
  const type = field(node, "type");
  const name = (field(type, "type") ?? type)?.text.split("::").at(-1) ?? "";
  const trait = withoutSpace(field(node, "trait")?.text ?? "").replace(/^(\w+::)+/, "");
  return {
    kind: "type",
    names: [name],
    variant: `impl ${trait}`.trim(),
    holder: node,
    body: field(node, "body"),
  };
}

function java(node: Node): Shape | undefined {
  const isField = /^(field|constant|local_variable)_declaration$/.test(node.type);
  return isField ? values(declaredBy(node), "value") : undefined;
}

function csharp(node: Node): Shape | undefined {
  switch (node.type) {
    case "global_statement":
      return node.firstNamedChild ? common(node.firstNamedChild) : STATEMENT;
    case "field_declaration":
    case "event_field_declaration":
      return values(declaredBy(childrenOfType(node, "variable_declaration")[0]), "value");
    case "property_declaration":
      return values([field(node, "name")], "value");
    case "indexer_declaration":
      return { kind: "value", names: ["this"], parameters: field(node, "parameters") };
    case "operator_declaration":
    case "conversion_operator_declaration":
      return callable(node, [`operator${(field(node, "operator") ?? field(node, "type"))?.text}`]);
  }
}

function ruby(node: Node): Shape | undefined {
  const name = field(node, "name")?.text ?? "";
  switch (node.type) {
    case "class":
    case "module":
      return { kind: "type", names: splitSymbol(name), holder: node, body: node };
    case "singleton_class":
      return { kind: "namespace", names: [""], holder: node, body: node };
    case "method":
    case "singleton_method": {
      const body = node.lastChild?.type === "end" ? node : field(node, "body");
      return { ...callable(node, [name]), body, variant: node.type === "method" ? "" : "singleton" };
    }
    case "assignment":
      return field(node, "left")?.type === "constant" ? values([field(node, "left")], "value") : STATEMENT;
    case "call": {
      const argument = field(node, "arguments")?.firstNamedChild;
      if (argument && FUNCTIONS.has(argument.type)) return ruby(argument);
      return /^require(_relative)?[ (]/.test(opening(node)) ? { kind: "import" } : STATEMENT;
    }
  }
}

function php(node: Node): Shape | undefined {
  if (/^(require|include)(_once)?\b/.test(node.firstNamedChild?.type.replace("_expression", "") ?? "")) {
    return { kind: "import" };
  }
  const elements = [...childrenOfType(node, "const_element"), ...childrenOfType(node, "property_element")];
  return elements[0] && values(elements.map((element) => element.firstNamedChild), "value");
}

function bash(node: Node): Shape | undefined {
  if (node.type === "command" && /^(\.|source) /.test(opening(node))) return { kind: "import" };
  if (node.type !== "declaration_command") return undefined;
  return values(childrenOfType(node, "variable_assignment").map((assignment) => field(assignment, "name")));
}

const BY_FAMILY: Record<string, (node: Node) => Shape | undefined> = {
  python,
  js,
  go,
  rust,
  java,
  c,
  csharp,
  ruby,
  php,
  bash,
};
