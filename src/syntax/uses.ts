import type { Node } from "web-tree-sitter";
import { encloses, type Span } from "../text/spans.ts";
import type { Language } from "./language.ts";
import { fieldOf, isBlock, lineage, nodeAt, spanOf } from "./nodes.ts";
import { field } from "./shape.ts";

/** A place where code refers to a name. `member` is what follows its dot. */
export interface NameUse extends Span {
  member?: string;
}

const NAME = /^(?!(?:property|field|statement)_)\w*identifier(?:_pattern)?$|^name$/;
const ACCESS = /^(?:\.|\?\.|::|\\)$/;
/** The nodes through which one declaration binds several names. */
const UNPACKING = /pattern|^expression_list$/;
const DECLARES =
  /declar|definition|parameter|signature|_(?:spec|item)$|^(?:named|function)_expression$|^(?:class|enhanced_for_statement)$/;
const ASSIGNS = /^(?:assignment|short_var_declaration|range_clause|for_\w+)$/;
const LISTS_NAMES = /^(?:\w+_)?parameters$|^(?:as_pattern_target|typed_parameter)$/;
const FUNCTION = /function|lambda|method|closure|func_literal|comprehension|generator_expression/;
/** The statements whose opening lines declare names for their own use. */
const HAS_HEAD =
  /^(?:(?:enhanced_)?for|if|while|\w*switch)_\w*(?:statement|expression)$|^(?:catch_clause|match_arm)$/;

/** The node that declares `name`, if that is what it stands there for. */
function declarationOf(name: Node): Node | undefined {
  let node = name;
  while (node.parent && UNPACKING.test(node.parent.type) && !/^(?:right|type)$/.test(fieldOf(node))) {
    node = node.parent;
  }
  const [role, type] = [fieldOf(node), node.parent?.type ?? ""];
  const declares = /^(?:pattern|parameter|alias)$/.test(role) || LISTS_NAMES.test(type) ||
    (role === "name" && DECLARES.test(type)) || (role === "left" && ASSIGNS.test(type));
  return declares ? node.parent! : undefined;
}

/** Whether what `declaration` makes of `name` holds at `use`. */
function reaches(declaration: Node, name: Node, use: Node, language: Language): boolean {
  const isFunction = ({ type }: Node): boolean => FUNCTION.test(type);
  const isDefinition = fieldOf(name) === "name" && !!field(declaration, "body");
  const scope = lineage(declaration).slice(isDefinition ? 1 : 0).find((node) =>
    !node.parent || isFunction(node) ||
    (language.block === "indent" ? /^class/.test(node.type) : isBlock(node) || HAS_HEAD.test(node.type))
  )!;
  if (!scope.parent) return true;
  const within = isFunction(scope) ? field(scope, "body") ?? scope : scope;
  if (!encloses(spanOf(within), spanOf(use))) return false;
  if (language.block !== "indent") {
    return isDefinition || scope.equals(declaration) || /class|declaration_list/.test(scope.type) ||
      use.startIndex >= declaration.endIndex;
  }
  // A class's own names are not seen from inside its methods.
  return isFunction(scope) ||
    (use.startIndex >= declaration.endIndex &&
      !lineage(use).some((node) => isFunction(node) && node.startIndex > scope.startIndex));
}

/**
 * The places where a file's code needs `name` from outside: not a member of something, a word in a comment, or a name
 * that the file declares for that place. The statements at `imports` are passed over.
 */
export function freeUses(
  name: string,
  { text, language }: { text: string; language: Language },
  root: Node,
  imports: readonly Span[],
): NameUse[] {
  const importTypes = language.nodes.import?.split(/\s+/) ?? [];
  const declared: [declaration: Node, name: Node][] = [];
  const uses: [Node, NameUse][] = [];
  const word = new RegExp(`(?<![\\p{L}\\p{N}_$])${RegExp.escape(name)}(?![\\p{L}\\p{N}_$])`, "gu");
  for (const { index } of text.matchAll(word)) {
    const span = { start: index, end: index + name.length };
    if (imports.some((item) => encloses(item, span))) continue;
    const node = nodeAt(root, span);
    if (!NAME.test(node.type)) {
      if (language.quotesCode?.(node)) uses.push([node, span]);
      continue;
    }
    const isLabel = node.parent!.type === "keyword_argument" && fieldOf(node) === "name";
    if (isLabel || ACCESS.test(node.previousSibling?.type ?? "")) continue;
    const localImport = lineage(node).find(({ type }) => importTypes.includes(type));
    const declaration = localImport ?? declarationOf(node);
    const member = /^\s*(?:\.|::)\s*([\p{L}_$][\p{L}\p{N}_$]*)/u.exec(text.slice(span.end, span.end + 200))
      ?.[1];
    if (!declaration) uses.push([node, { ...span, member }]);
    else if (!localImport || fieldOf(node.parent!) !== "module_name") declared.push([declaration, node]);
  }
  return uses.filter(([use]) =>
    !declared.some(([declaration, node]) => reaches(declaration, node, use, language))
  )
    .map(([, use]) => use);
}
