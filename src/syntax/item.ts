import type { Span } from "../text/spans.ts";

/**
 * - `type` has members that can be merged one by one; a type that has none (an enum, a Go struct) is a `value`.
 * - `namespace` only groups: a namespace, a Go `const (…)` block, a function that is called at once.
 * - `header` must stay at the top: a `#!` line, a licence, a package clause, a docstring.
 */
export type ItemKind =
  | "function"
  | "type"
  | "value"
  | "namespace"
  | "import"
  | "header"
  | "statement"
  | "comment";

/** A comment or a decorator (annotation, attribute) that belongs to the item below it. */
export interface Lead extends Span {
  kind: "comment" | "decorator";
}

/** One entry of a file or of a body. Its span takes in its leads and a comment at the end of its line. */
export interface Item extends Span {
  kind: ItemKind;
  /** Empty unless it is a definition or a named namespace. */
  name: string;
  /** The further names of `a, b = 1, 2`. */
  aliases: string[];
  /** Its owners and its own name, without namespaces. */
  path: string[];
  /** Tells apart the things that may share a name: a setter, a prototype, a field, the trait of an `impl`. */
  variant: string;
  /** Tells overloads apart. */
  parameters: string[];
  leads: Lead[];
  /** The code alone, without leads or a closing comment. */
  code: Span;
  /** What stands between the braces, after the colon, or before the `end`. */
  body?: Span & { isExpression: boolean };
  docstring?: Span;
  /** Stands under `#if`. */
  conditional: boolean;
  /** The condition that it stands under, as a directive, an attribute or an `if`; empty without one. */
  guard: string;
  parent?: Item;
  children: Item[];
}

export interface Parsed {
  text: string;
  items: Item[];
}

/** What precedes an item's body. Empty without one. */
export const headOf = ({ text }: Parsed, { code, body }: Item): string =>
  text.slice(code.start, body?.start ?? code.start);
