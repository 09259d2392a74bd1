import { definitionsOf, isDefinition, type Item, throughNamespaces } from "../../syntax/outline.ts";
import { isPart, linesOf } from "../lines/edit_text.ts";
import { Merge } from "./merge.ts";
import { type CodeEdit, readCode } from "./read_code.ts";

/**
 * A file of data with some of its keys, tables or rules replaced. Undefined unless the block leaves others out, and
 * the file has all that stands at the block's top level. Any other block is taken as lines.
 */
export function editEntries(edit: CodeEdit, block: string): string | undefined {
  const { file, intent } = edit;
  const code = intent.shortens ? undefined : readCode(edit, block);
  if (!code || "line" in code) return undefined;
  const merge = new Merge(file, code, intent);
  const given = throughNamespaces(code.items).filter(({ kind }) => kind !== "comment");
  const fresh = definitionsOf(code.items).filter((item) => !merge.pairs.oldOf(item));
  // An inner key is overlooked, unless the goal speaks of it or the block has it under another name or owner.
  const isOverlooked = (old: Item): boolean => {
    const owner = old.parent && merge.pairs.newOf(old.parent);
    return !!owner && !merge.pairs.newOf(old) && !intent.words.has(old.name) && !intent.takesOut(old.name) &&
      !fresh.some((item) =>
        item.name === old.name || (item.parent === owner && item.children.length === old.children.length)
      );
  };
  const omits = definitionsOf(file.items).some(isOverlooked) ||
    throughNamespaces(file.items).some((old) => isDefinition(old) && !merge.pairs.newOf(old)) ||
    isPart(linesOf(file.text), linesOf(block), intent);
  if (!omits || !given.every((item) => merge.pairs.oldOf(item))) return undefined;
  merge.mergeList(code.items);
  return merge.text === file.text ? undefined : merge.text;
}
