import type { Node } from "web-tree-sitter";
import {
  callable,
  childrenOfType,
  common,
  field,
  opening,
  type Shape,
  STATEMENT,
  typesIn,
  values,
} from "../shape.ts";
import { withoutSpace } from "../../text/spans.ts";

const SPECIFIERS = typesIn("class_specifier struct_specifier union_specifier enum_specifier");

export function c(node: Node): Shape | undefined {
  const { type } = node;
  if (type === "template_declaration") return c(node.lastNamedChild!) ?? common(node.lastNamedChild!);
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
