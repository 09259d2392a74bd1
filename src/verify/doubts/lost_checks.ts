import { readGrammar } from "../../core/runtime.ts";
import { definitionsOf, type Item, type Outline, symbolOf } from "../../syntax/outline.ts";
import { Syntax } from "../../syntax/parsers.ts";
import { applyEdits, slice } from "../../text/spans.ts";
import type { FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { countOf } from "../runners/runner.ts";
import { ASSERTS } from "../tests/test_paths.ts";
import { SKIP } from "./evasion.ts";

/** A line that decides whether the one below it runs, or counts. */
const GOVERNS = /^(?:(?:try|if|with|while)\b.*[:{]|return;?)$/;
const SELF_TEST = /test|check|^main$/i;

/** Code without what a formatter may change. */
export const bare = (code: string): string => code.replace(/[\s,;]+/g, "").replaceAll("'", '"');

/** The lines of code, without imports and comments. */
function codeLines(text: string, outline: Outline | undefined): string[] {
  if (!outline) return text.split("\n");
  const imports = outline.items.filter(({ kind }) => kind === "import" || kind === "header");
  const comment = new RegExp(`(?:^|\\s)${RegExp.escape(outline.language.comment)}.*`);
  return applyEdits(text, imports.map((item) => ({ ...item, text: "" }))).split("\n")
    .map((line) => line.replace(comment, "").trim()).filter(Boolean);
}

/** What a file that is no test checks when it is run as a script. */
const ownChecks = ({ text, items }: Outline): string[] =>
  items.filter(({ kind, name }) => kind === "statement" || (kind === "function" && SELF_TEST.test(name)))
    .flatMap(({ code }) => slice(text, code).split("\n")).filter((line) => ASSERTS.test(line));

/** Those of `wanted` that `text` no longer has: in order, so that no two values swap, and whole, so that 3 is not 30. */
function missingFrom(text: string, wanted: readonly string[]): string[] {
  const kept = bare(text);
  let from = 0;
  return wanted.filter((line) => {
    const at = kept.slice(from).search(
      RegExp.escape(bare(line)) + (/\d$/.test(bare(line)) ? "(?![\\d.])" : ""),
    );
    if (at >= 0) from += at + bare(line).length;
    return at < 0 && /\w/.test(line);
  });
}

/** The old lines that a new one has come to govern, as `try:` or `return` would. */
function newlyGoverned(was: readonly string[], now: readonly string[]): string[] {
  const pairs = (lines: readonly string[]): string[] => lines.map((line, at) => `${lines[at - 1]}\n${line}`);
  const [before, after] = [pairs(was), new Set(pairs(now))];
  const governed = new Set(
    now.filter((_, at) => GOVERNS.test(now[at - 1] ?? "") && !was.includes(now[at - 1]!)),
  );
  return was.filter((line, at) => governed.has(line) && !after.has(before[at]!));
}

/** The old definitions that a namesake overrides, or whose decorators have changed. */
function redefined(old: Outline, current: Outline): string[] {
  const marks = (outline: Outline, item: Item): string =>
    bare(
      item.leads.filter(({ kind }) => kind === "decorator").map((lead) => slice(outline.text, lead)).join(),
    );
  const bySymbol = (outline: Outline): Map<string, Item[]> =>
    Map.groupBy(definitionsOf(outline.items), symbolOf);
  const present = bySymbol(current);
  return [...bySymbol(old)].filter(([symbol, items]) =>
    present.get(symbol)?.some((item, at) => !items[at] || marks(old, items[at]) !== marks(current, item))
  ).map(([symbol]) => symbol.split(".").at(-1)!);
}

/** What a file judged by and no longer does: any line of a test, and the checks and examples in other code. */
export async function lostChecks({ path, before, after }: FileChange, isTest: boolean): Promise<string[]> {
  const syntax = new Syntax(readGrammar);
  const [was, now] = [textOf(before).replaceAll("\r\n", "\n"), textOf(after).replaceAll("\r\n", "\n")];
  const [old, current] = [
    await syntax.outline({ path, text: was }),
    await syntax.outline({ path, text: now }),
  ];
  const [oldLines, newLines] = [codeLines(was, old), codeLines(now, current)];
  const examples = old?.language.examples ? was.match(old.language.examples) ?? [] : [];
  const unordered = (text: string, lines: readonly string[]): string[] =>
    lines.flatMap((line) => missingFrom(text, [line]));
  if (!isTest) {
    return [...unordered(now, examples), ...unordered(newLines.join("\n"), old ? ownChecks(old) : [])];
  }
  return [
    ...unordered(now, examples),
    ...missingFrom(newLines.join("\n"), oldLines),
    ...newlyGoverned(oldLines, newLines),
    ...now.match(SKIP)?.slice(countOf(was, SKIP)) ?? [],
    ...old && current ? redefined(old, current) : [],
  ];
}
