import { languageOf } from "../../syntax/languages/registry.ts";
import { allItems, type Parse } from "../../syntax/outline.ts";
import { LINTERS } from "../../verify/findings/read.ts";
import type { Site } from "../sites/site.ts";

/** How the tools that lex does not know are commonly told to look away. */
const ANY_TOOL =
  /(?:#|\/\/|\/\*|<!--|--).*(?:\bno(?:lint|sec|semgrep|sonar|inspection)|[:-](?:disable|ignore)|\bsuppress)/i;

const matchesOf = (text: string, { source, flags }: RegExp): string[] =>
  text.match(new RegExp(source, `${flags}g`)) ?? [];

/** What in an edit only hides a finding, for the model to be told. */
export function silencing({ path, rule }: Site, before: string, after: string): string | undefined {
  const mark = RegExp.escape(languageOf(path).comment);
  const patterns = [
    ...LINTERS.filter(({ sources }) => sources.test(path)).map(({ silences }) => silences),
    ANY_TOOL,
    // This also sees one more rule in a comment that was there before.
    ...rule ? [new RegExp(`(?:${mark}|/\\*).*(?<![\\w-])${RegExp.escape(rule)}(?![\\w-])`)] : [],
  ];
  for (const pattern of patterns) {
    const [old, now] = [matchesOf(before, pattern), matchesOf(after, pattern)];
    if (now.length > old.length) {
      return "That only hides the problem. Add no cast, no `any` and no comment: change the code.";
    }
  }
  const linesOf = (text: string): Set<string> => new Set(text.split("\n").map((line) => line.trim()));
  const [old, now] = [linesOf(before), linesOf(after)];
  const uncommented = [...now.difference(old)].map((line) => line.replace(new RegExp(`^${mark}\\s*`), ""));
  return uncommented.some((line) => line && old.has(line) && !now.has(line))
    ? "That only hides the problem. Do not turn code into a comment."
    : undefined;
}

/**
 * A small model sometimes wraps the code in a function of its own, so that it never runs. `known` is the file and what
 * the tool said, which may ask for a definition by name.
 */
export function unusedDefinition(
  parse: Parse,
  known: string,
  before: string,
  after: string,
): string | undefined {
  const namesIn = (code: string): string[] =>
    allItems(parse(code).items).filter(({ kind, name }) => name && ["function", "type"].includes(kind))
      .map(({ name }) => name);
  const [old, now] = [namesIn(before), namesIn(after)];
  const isUnused = (name: string): boolean =>
    matchesOf(`${known}\n${after}`, new RegExp(`(?<!\\w)${RegExp.escape(name)}(?!\\w)`)).length === 1;
  const name = now.length > old.length && now.find(isUnused);
  return name ? `Nothing uses \`${name}\`. Add no function and no class.` : undefined;
}
