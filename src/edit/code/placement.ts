import { indentUnit } from "../../syntax/indent.ts";
import {
  codeOf,
  indentOfItem,
  isDefinition,
  type Item,
  type Outline,
  throughNamespaces,
} from "../../syntax/outline.ts";
import { isInlineTest } from "../../syntax/inline_tests.ts";
import { type Edit, indentBefore, insertion, skipSpaceBack, slice } from "../../text/spans.ts";

/** A place for a new item. */
export interface Place {
  /** What will hold it. */
  parent?: Item;
  indent: string;
  /** It is beside a constant, a field or a statement on one line, so another such needs no blank line. */
  isSnug?: boolean;
  /** `gap` is the number of blank lines beside it. */
  insert(text: string, gap: number): Edit;
}

export const EXPORT_LIST = /^(module\.exports\b|__all__\b|export \{|export default \w+;?$)/;

const isOneLiner = (file: Outline, item: Item): boolean =>
  (item.kind === "value" || item.kind === "statement") && !codeOf(file, item).includes("\n");

function beside(file: Outline, anchor: Item, insert: (text: string, space: string) => Edit): Place {
  const indent = indentOfItem(file, anchor);
  const isSnug = isOneLiner(file, anchor);
  const space = (gap: number): string => "\n".repeat(gap + 1) + indent;
  return { parent: anchor.parent, indent, isSnug, insert: (text, gap) => insert(text, space(gap)) };
}

export const after = (file: Outline, anchor: Item): Place =>
  beside(file, anchor, (text, space) => insertion(anchor.end, space + text));

export const before = (file: Outline, anchor: Item): Place =>
  beside(file, anchor, (text, space) => insertion(anchor.start, text + space));

/** After the last public definition of `owner`, or of the file: ahead of its tests, exports and entry point. */
export function atEnd(file: Outline, owner?: Item): Place {
  const isBlock = (item: Item): boolean => item.kind === "namespace" && file.language.namespaces === "scope";
  const open = (items: Item[]): Item[] =>
    items.flatMap((item) => isBlock(item) ? open(item.children) : [item]);
  const members = open(owner?.children ?? file.items).filter((item) => !item.conditional);
  const isAnchor = (item: Item): boolean =>
    (isDefinition(item) || item.kind === "namespace") && !isInlineTest(file, item) &&
    !EXPORT_LIST.test(codeOf(file, item).slice(0, 100)) &&
    item.name !== file.language.entryPoint;
  let hidden = false;
  const visible = members.filter((item) => {
    const label = item.kind === "statement"
      ? /^(public|private|protected)$/.exec(codeOf(file, item))?.[1]
      : undefined;
    if (label) hidden = label !== "public";
    return !hidden;
  });
  const anchors = visible.filter(isAnchor);
  const anchor = anchors.findLast(({ kind }) => kind !== "value") ?? anchors.at(-1) ??
    (owner ? members.at(-1) : members.findLast(({ kind }) => kind === "import" || kind === "header"));
  if (anchor && (!owner || indentBefore(file.text, anchor.start) !== undefined)) return after(file, anchor);
  if (!owner?.body) {
    return members[0]
      ? before(file, members[0])
      : { indent: "", insert: (text) => insertion(file.text.length, `${text}\n`) };
  }
  const outer = indentOfItem(file, owner);
  const indent = outer + (indentUnit(file) ?? file.language.indent);
  const end = skipSpaceBack(file.text, owner.body.end);
  const closer = slice(file.text, owner.body).includes("\n") || file.language.block === "indent"
    ? ""
    : `\n${outer}`;
  return { parent: owner, indent, insert: (text) => insertion(end, `\n${indent}${text}${closer}`) };
}

/** The class that a member belongs in when the reply does not say: the only one, or the one that the goal names. */
export function likelyOwner(file: Outline, isNamed: (name: string) => boolean): Item | undefined {
  const types = throughNamespaces(file.items).filter((item) =>
    item.kind === "type" && !isInlineTest(file, item) && !/^impl ./.test(item.variant)
  );
  return [types, types.filter(({ name }) => isNamed(name))].find((found) =>
    new Set(found.map(({ name }) => name)).size === 1
  )?.at(-1);
}
