import { languageOf } from "./language.ts";
import { definitionsOf, findSymbol, type Item, type Outline } from "./outline.ts";
import { scopeOf, type SourceFile } from "./source_file.ts";
import { applyEdits, type Edit, indentBefore, insertion, skipSpace, slice } from "./spans.ts";
import type { Syntax } from "./syntax.ts";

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

/** The file with its target broken, so that any test that reaches the target fails. */
export async function breakTarget(syntax: Syntax, file: SourceFile): Promise<string> {
  const text = file.text ?? "";
  const { symbols, ranges } = scopeOf(file.targets);
  const outline = symbols.length > 0 && ranges.length === 0 ? await syntax.outline(file) : undefined;
  const bodies = symbols.map((symbol) =>
    definitionsOf(outline ? findSymbol(outline, symbol) : []).filter((item) =>
      item.kind === "function" && item.body
    )
  );
  if (outline && bodies.every((found) => found.length > 0)) {
    return applyEdits(text, [...new Set(bodies.flat())].map((item) => breakBody(outline, item)));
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
