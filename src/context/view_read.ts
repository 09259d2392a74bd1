import { invalid } from "../core/errors.ts";
import { Excerpt } from "../syntax/excerpt.ts";
import { definitionsOf, findSymbol, splitSymbol } from "../syntax/outline.ts";
import { rangesOf, scopeOf, type SourceFile } from "../syntax/scope.ts";
import type { Syntax } from "../syntax/parsers.ts";
import { relevantLines, takesAtMost } from "./view_lines.ts";

/** What the model sees of a read-only file: its targets, or all of a small one, or what bears on `names`. */
export async function viewContext(
  syntax: Syntax,
  file: SourceFile,
  { names, maxTokens }: { names: string[]; maxTokens: number },
): Promise<string> {
  const text = file.text ?? "";
  const scope = scopeOf(file.targets);
  if (scope.whole && takesAtMost(text, maxTokens)) return text;
  const outline = await syntax.outline(file);
  if (!scope.whole && (outline || scope.symbols.length === 0)) {
    const missing = scope.symbols.find((symbol) => findSymbol(outline!, symbol).length === 0);
    if (missing) throw invalid(`${file.path} has no definition "${missing}"`, "Check the name under `read`.");
    const lines = text.split("\n");
    const parts = rangesOf(scope, outline).map(([first, last]) => lines.slice(first - 1, last).join("\n"));
    if (scope.ranges.length > 0) return parts.join("\n[...]\n");
    const excerpt = new Excerpt(outline!, Infinity);
    for (const symbol of scope.symbols) findSymbol(outline!, symbol).forEach((item) => excerpt.addFull(item));
    return `${excerpt}`;
  }
  const definitions = definitionsOf(outline?.items ?? []);
  if (!outline || definitions.length === 0) {
    return relevantLines(text, [...scope.symbols, ...names].join(" "), maxTokens);
  }
  const excerpt = new Excerpt(outline, maxTokens);
  const wanted = new Set(names.flatMap(splitSymbol));
  for (const item of definitions.filter(({ name }) => wanted.has(name))) excerpt.addFull(item, maxTokens / 2);
  definitions.filter((item) => item.kind !== "type" || item.children.length === 0).every((item) =>
    excerpt.addStub(item)
  );
  return `${excerpt}`;
}
