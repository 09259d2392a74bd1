import type { Node } from "web-tree-sitter";
import { type ItemKind, splitSymbol } from "./outline.ts";
import { withoutSpace } from "./spans.ts";

/** What one syntax node is, in terms that hold for every grammar. */
export interface Shape {
  kind: ItemKind;
  /** Its name, after those of the owners that it spells out: a Go receiver, the `A::` of `A::f`. */
  names?: string[];
  aliases?: string[];
  variant?: string;
  parameters?: Node | null;
  /** The node that has the body, and the body itself. */
  holder?: Node;
  body?: Node | null;
}

const typesIn = (list: string): Set<string> => new Set(list.split(/\s+/));

const FUNCTIONS = typesIn(`function_definition function_declaration generator_function_declaration
  method_definition method_declaration function_item constructor_declaration compact_constructor_declaration
  destructor_declaration local_function_statement method singleton_method function_signature method_signature
  abstract_method_signature function_signature_item`);
const TYPES = typesIn(`class_definition class_declaration abstract_class_declaration interface_declaration
  record_declaration struct_declaration trait_declaration trait_item mod_item class module`);
const VALUES = typesIn(
  `enum_declaration annotation_type_declaration type_alias_declaration struct_item enum_item
  union_item const_item static_item type_item associated_type macro_definition preproc_def preproc_function_def
  alias_declaration concept_definition delegate_declaration event_declaration public_field_definition
  property_signature variable_assignment`,
);
const IMPORTS = typesIn(`import_statement import_from_statement future_import_statement import_declaration
  extern_crate_declaration preproc_include using_directive namespace_use_declaration`);
const HEADERS = typesIn(`package_clause package_declaration php_tag hash_bang_line declare_statement
  inner_attribute_item file_scoped_namespace_declaration`);
const FUNCTION_VALUES = typesIn("arrow_function function_expression generator_function");
const SPECIFIERS = typesIn("class_specifier struct_specifier union_specifier enum_specifier");

const SUITE = /^(describe|suite|context)\(/;

const STATEMENT: Shape = { kind: "statement" };

const field = (node: Node | null | undefined, name: string): Node | null =>
  node?.childForFieldName(name) ?? null;

const opening = (node: Node): string => node.text.slice(0, 200);

export function classify(node: Node, family: string): Shape {
  return BY_FAMILY[family]?.(node) ?? common(node);
}

function common(node: Node): Shape {
  const { type } = node;
  if (IMPORTS.has(type)) return { kind: "import" };
  if (HEADERS.has(type)) return { kind: "header" };
  const [name, body] = [field(node, "name")?.text, field(node, "body")];
  if (type === "namespace_definition" || type === "namespace_declaration" || type === "internal_module") {
    return body ? { kind: "namespace", names: [name ?? ""], holder: node, body } : { kind: "header" };
  }
  if (!name) return STATEMENT;
  if (FUNCTIONS.has(type)) return callable(node, [name]);
  if (TYPES.has(type)) return { kind: body ? "type" : "value", names: [name], holder: node, body };
  return VALUES.has(type) ? { kind: "value", names: [name], holder: node, body } : STATEMENT;
}

function callable(node: Node, names: string[], parameters = field(node, "parameters")): Shape {
  const body = field(node, "body");
  return { kind: "function", names, parameters, holder: node, body, variant: body ? "" : "declaration" };
}

function values(names: (Node | null)[], variant = ""): Shape {
  const [name, ...aliases] = names.flatMap((node) => node ? [node.text.replace(/^\$/, "")] : []);
  return name ? { kind: "value", names: [name], aliases, variant } : STATEMENT;
}

const childrenOfType = (node: Node | null | undefined, type: string): Node[] =>
  node?.namedChildren.filter((child) => child.type === type) ?? [];

const declaredBy = (node: Node | null | undefined): (Node | null)[] =>
  childrenOfType(node, "variable_declarator").map((declarator) => field(declarator, "name"));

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

/** A name and its value, which may itself be a function, a class or an object with methods. */
function bound(names: string[], value: Node | null): Shape {
  if (value && FUNCTION_VALUES.has(value.type)) return callable(value, names);
  if (value?.type === "class") return { kind: "type", names, holder: value, body: field(value, "body") };
  return value?.type === "object"
    ? { kind: "value", names, holder: value, body: value }
    : { kind: "value", names };
}

function js(node: Node): Shape | undefined {
  const inner = node.firstNamedChild;
  switch (node.type) {
    case "export_statement": {
      const [declaration, value] = [field(node, "declaration"), field(node, "value")];
      if (declaration) return classify(declaration, "js");
      return value ? bound([field(value, "name")?.text ?? "default"], value) : STATEMENT;
    }
    case "ambient_declaration":
      return inner ? classify(inner, "js") : STATEMENT;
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

function c(node: Node): Shape | undefined {
  const { type } = node;
  if (type === "template_declaration") return classify(node.lastNamedChild!, "c");
  if (type === "preproc_call" && opening(node).includes("once")) return { kind: "header" };
  if (type === "using_declaration") return { kind: "import" };
  if (type === "linkage_specification") {
    const body = field(node, "body")!;
    return body.type === "declaration_list"
      ? { kind: "namespace", names: [""], holder: node, body }
      : c(body);
  }
  if (SPECIFIERS.has(type)) {
    const [name, body] = [field(node, "name")?.text, field(node, "body")];
    if (!name) return values(childrenOfType(body, "enumerator").map((entry) => field(entry, "name")));
    const hasMethods = type === "class_specifier" || !!body?.descendantsOfType("function_declarator").length;
    const kind = body && hasMethods ? "type" : "value";
    return {
      kind,
      names: [name],
      variant: body ? "tag" : "declaration",
      ...hasMethods && { holder: node, body },
    };
  }
  if (!/^(function_definition|declaration|field_declaration|type_definition)$/.test(type)) return undefined;
  const declarators = node.childrenForFieldName("declarator").map(declared);
  const [first] = declarators;
  if (!first) return field(node, "type") ? c(field(node, "type")!) : STATEMENT;
  if (!first.parameters || type === "type_definition") {
    return values(declarators.map(({ name }) => name), "value");
  }
  const spelled = withoutSpace(first.name.text.replace(/(?<!operator\s?<?)<[^<>]*>/g, "")).split("::");
  const shape = callable(node, spelled.filter(Boolean), first.parameters);
  return first.isConst ? { ...shape, variant: `${shape.variant} const`.trim() } : shape;
}

/** Follows a C declarator such as `*(*name)(int)` to its name. */
function declared(declarator: Node): { name: Node; parameters?: Node | null; isConst?: boolean } {
  if (!declarator.type.endsWith("_declarator")) return { name: declarator };
  const inner = field(declarator, "declarator") ?? declarator.lastNamedChild;
  const found = inner ? declared(inner) : { name: declarator };
  if (declarator.type !== "function_declarator" || inner?.type === "parenthesized_declarator") return found;
  const isConst = childrenOfType(declarator, "type_qualifier").length > 0;
  return { name: found.name, parameters: field(declarator, "parameters"), isConst };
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
