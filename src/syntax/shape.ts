import type { Node } from "web-tree-sitter";
import type { ItemKind } from "./item.ts";

/** What one syntax node is, in terms that hold for every grammar. */
export interface Shape {
  kind: ItemKind;
  /** Its name, after those of the owners that it spells out: a Go receiver, the `A::` of `A::f`. */
  names?: string[];
  aliases?: string[];
  variant?: string;
  /** Their list, or what tells each apart. */
  parameters?: Node | string[] | null;
  /** The node that has the body, and the body itself. */
  holder?: Node;
  body?: Node | null;
  /** The further arms of an `if`, which may define the same names as its body. */
  arms?: Node[];
}

/** The types of node, apart by white space, whose kind, name and body need no more reading. */
export type NodeTypes = Partial<Record<ItemKind, string>>;

export const STATEMENT: Shape = { kind: "statement" };

export const field = (node: Node | null | undefined, name: string): Node | null =>
  node?.childForFieldName(name) ?? null;

export const opening = (node: Node): string => node.text.slice(0, 200);

export function byType(node: Node, types: NodeTypes): Shape {
  const { type } = node;
  const kind = (Object.keys(types) as ItemKind[]).find((kind) => types[kind]!.split(/\s+/).includes(type)) ??
    "statement";
  if (kind === "import" || kind === "header" || kind === "statement") return { kind };
  const [name, body] = [field(node, "name")?.text, field(node, "body")];
  if (kind === "namespace") {
    return body ? { kind, names: [name ?? ""], holder: node, body } : { kind: "header" };
  }
  if (!name) return STATEMENT;
  if (kind === "function") return callable(node, [name]);
  return { kind: body ? kind : "value", names: [name], holder: node, body };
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
