import { languageOf } from "../../syntax/languages/registry.ts";
import { codeOf, definitionsOf, findSymbol, type Item, type Outline } from "../../syntax/outline.ts";
import { scopeOf, type SourceFile } from "../../syntax/scope.ts";
import { applyEdits, type Edit, indentBefore, insertion, skipSpace, slice } from "../../text/spans.ts";
import type { Syntax } from "../../syntax/parsers.ts";

/**
 * What a broken function does first. A dynamic language meets a name that does not exist, which its linters
 * and type checkers reject too. A compiled one must still compile, or tests that never call it would fail.
 */
const FAILURES: Record<string, string> = {
  python: "raise lex_broken_target",
  js: "throw lex_broken_target;",
  ruby: "raise LexBrokenTarget;",
  php: "lex_broken_target();",
  bash: 'echo "lex_broken_target $lex_broken_target" >&2; exit 97;',
  go: 'panic("lex_broken_target");',
  rust: 'if true { panic!("lex_broken_target"); }',
  java: 'if (true) throw new Error("lex_broken_target");',
  csharp: 'if ("".Length == 0) throw new System.Exception("lex_broken_target");',
  c: "__builtin_trap();",
};

const NONSENSE = `)]} lex_broken_target = = {[( "\n`;

const functionsIn = (items: readonly Item[]): Item[] =>
  definitionsOf(items).filter((item) => item.kind === "function" && item.body);

/** The functions that differ from the `original`, or none if other code does too. */
function changedFunctions(outline: Outline, original: string): Item[] {
  const changed = (items: readonly Item[]): Item[] =>
    items.filter((item) =>
      item.kind !== "import" && item.kind !== "comment" && !original.includes(codeOf(outline, item))
    ).flatMap((item) => item.kind === "type" || item.kind === "namespace" ? changed(item.children) : [item]);
  const items = changed(outline.items);
  return items.every((item) => item.kind === "function" && item.body) ? items : [];
}

/**
 * The file with its target broken, so that any test that reaches the target fails. Where no symbol is named, the
 * target is the functions that differ from the `original`: a test that only loads the file does not reach them.
 */
export async function breakTarget(syntax: Syntax, file: SourceFile, original?: string): Promise<string> {
  const text = file.text ?? "";
  const { symbols, ranges } = scopeOf(file.targets);
  const outline = await syntax.outline(file);
  if (outline) {
    const bodies = symbols.length > 0 && ranges.length === 0
      ? symbols.map((symbol) => functionsIn(findSymbol(outline, symbol)))
      : [original ? changedFunctions(outline, original) : []];
    if (bodies.every((found) => found.length > 0)) {
      return applyEdits(text, [...new Set(bodies.flat())].map((item) => breakBody(outline, item)));
    }
  }
  const { family, grammar } = languageOf(file.path, text);
  if (family === "php") return `<?php ${NONSENSE}${text}`;
  return grammar ? NONSENSE + text : NONSENSE;
}

function breakBody({ text, family }: Outline, item: Item): Edit {
  const body = item.body!;
  const failure = FAILURES[family]!;
  if (body.isExpression) {
    const thrown = failure.replace(/^if \(.*?\) (?=throw)/, "");
    if (family === "csharp" || family === "ruby") return { ...body, text: thrown.slice(0, -1) };
    return { ...body, text: family === "c" ? `{ ${failure} }` : `{ ${thrown} }` };
  }
  if (family === "python") {
    const at = item.docstring?.start ??
      skipSpace(text, body.start + /^(\s*#.*)*/.exec(slice(text, body))![0].length);
    const indent = indentBefore(text, at);
    return insertion(at, failure + (indent === undefined ? "; " : `\n${indent}`));
  }
  // A Java constructor must call the other constructor first.
  const first = family === "java" ? /^\s*(super|this)\s*\([^;]*;/.exec(slice(text, body))?.[0] ?? "" : "";
  return insertion(body.start + first.length, family === "ruby" ? `; ${failure}` : ` ${failure}`);
}
