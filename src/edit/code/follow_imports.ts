import type { Intent } from "../../packet/intent.ts";
import type { Binding } from "../../syntax/import_bindings.ts";
import { codeOf, type Item, type Outline } from "../../syntax/outline.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { freeUses, type NameUse } from "../../syntax/uses.ts";
import { applyEdits, type Edit, removal } from "../../text/spans.ts";
import { boundName, type ImportFinder } from "./find_import.ts";
import { addImports, bindingsIn, importsIn } from "./imports.ts";

/** Leaves out the members that follow a dot. */
function countWords(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of text.match(/(?<![\p{L}\p{N}_$]|(?<!\.)\.|::)[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? []) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

/** An import statement without some of its entries. */
function withoutEntries(
  outline: Outline,
  item: Item,
  unused: readonly Binding[],
  kept: readonly Binding[],
): Edit {
  let code = codeOf(outline, item);
  for (const binding of unused) {
    const entry = RegExp.escape(binding.list?.entry ?? binding.key).replaceAll("\\x20", "\\s+");
    const alone = new RegExp(`^[ \\t]+${entry},?[ \\t]*(?:(?:#|//).*)?\\n`, "m");
    const listed = new RegExp(
      `(?<=(?:[({,]|import)\\s*)${entry}\\s*,[ \\t]*|,\\s*${entry}(?=\\s*(?:[)};]|$))`,
    );
    const shorter = code.replace(alone.test(code) ? alone : listed, "");
    if (shorter === code) return { ...item.code, text: kept.map(({ statement }) => statement).join("\n") };
    code = shorter;
  }
  // A group that has lost its last entry leaves no gap.
  return {
    ...item.code,
    text: code.replace(/(?<=[({]\n)\n+|(?<=\n)\n+(?=[)}])|(?<=\n\n)\n+|(?<=,) +$/gm, ""),
  };
}

/**
 * A changed file with its imports brought in line. Those that the change left unused go. A name that the new code
 * needs is imported by one of the `offered` statements, or else as `finder` says.
 */
export async function followImports(
  file: { path: string; original: string; text: string },
  offered: readonly string[],
  { syntax, finder, intent }: { syntax: Syntax; finder: ImportFinder; intent: Intent },
): Promise<string> {
  const { path, original, text } = file;
  // Only a word whose count has changed can have lost its last use, or gained its first.
  const [had, has] = [countWords(original), countWords(text)];
  const hasSameWords = had.size === has.size && had.entries().every(([word, n]) => has.get(word) === n);
  if (hasSameWords && offered.length === 0) return text;
  const [parse, parseTree] = [await syntax.parserFor(file), await syntax.treesFor(file)];
  if (!parse || !parseTree) return text;
  const usesIn = (source: string, names: readonly string[]): Map<string, NameUse[]> => {
    using tree = names.length > 0 ? parseTree(source) : undefined;
    if (!tree) return new Map();
    const outline = parse(source);
    const imports = importsIn(outline.items);
    return new Map(names.map((name) => [name, freeUses(name, outline, tree.rootNode, imports)]));
  };
  const after = parse(text);
  const offers = offered.flatMap((statement) => after.language.bindings(statement));
  const imported = new Set(bindingsIn(after).flatMap((each) => boundName(each) ?? []));
  const fewer = [...imported].filter((word) => (has.get(word) ?? 0) < (had.get(word) ?? 0));
  const more = [...has.keys()].filter((word) => !imported.has(word) && has.get(word)! > (had.get(word) ?? 0));
  const uses = usesIn(text, [...fewer, ...more, ...offers.flatMap((offer) => boundName(offer) ?? [])]);
  const isUsed = (name: string): boolean => uses.get(name)?.length !== 0;

  const wanted = offers.filter((offer) => boundName(offer) === undefined || isUsed(boundName(offer)!));
  const found = new Map<string, string>();
  for (const name of more.filter((name) => !wanted.some((offer) => boundName(offer) === name))) {
    const statement = await finder.importAt(name, uses.get(name) ?? [], path, after);
    if (statement) found.set(name, statement);
  }
  const unused = fewer.filter((name) => !isUsed(name));
  const usesBefore = usesIn(original, [...unused, ...found.keys().filter((name) => had.has(name))]);
  const wasUsed = (name: string): boolean => !!usesBefore.get(name)?.length;
  // A name that the file used before with no import needs none.
  for (const [name, statement] of found) {
    if (!wasUsed(name)) wanted.push(...after.language.bindings(statement));
  }
  const orphans = new Set<string | undefined>(unused.filter(wasUsed));

  // New ones go in first, so that they can take their place from those that go.
  const added = wanted.length > 0 ? addImports(after, wanted, intent) : text;
  if (orphans.size === 0) return added;
  const outline = parse(added);
  return applyEdits(
    added,
    importsIn(outline.items).flatMap((item) => {
      const { gone, kept } = Object.groupBy(
        bindingsIn(outline, [item]),
        (binding) => orphans.has(boundName(binding)) ? "gone" : "kept",
      );
      return !gone ? [] : kept ? [withoutEntries(outline, item, gone, kept)] : [removal(added, item)];
    }),
  );
}
