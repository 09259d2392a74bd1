import type { Node } from "web-tree-sitter";
import type { ItemKind } from "./outline.ts";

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

export const typesIn = (list: string): Set<string> => new Set(list.split(/\s+/));

export const FUNCTIONS = typesIn(`function_definition function_declaration generator_function_declaration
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
export const STATEMENT: Shape = { kind: "statement" };

export const field = (node: Node | null | undefined, name: string): Node | null =>
  node?.childForFieldName(name) ?? null;

export const opening = (node: Node): string => node.text.slice(0, 200);

export function common(node: Node): Shape {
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

export function callable(node: Node, names: string[], parameters = field(node, "parameters")): Shape {
  const body = field(node, "body");
  return { kind: "function", names, parameters, holder: node, body, variant: body ? "" : "declaration" };
}

export function values(names: (Node | null)[], variant = ""): Shape {
  const [name, ...aliases] = names.flatMap((node) => node ? [node.text.replace(/^\$/, "")] : []);
  return name ? { kind: "value", names: [name], aliases, variant } : STATEMENT;
}

export const childrenOfType = (node: Node | null | undefined, type: string): Node[] =>
  node?.namedChildren.filter((child) => child.type === type) ?? [];

export const declaredBy = (node: Node | null | undefined): (Node | null)[] =>
  childrenOfType(node, "variable_declarator").map((declarator) => field(declarator, "name"));
