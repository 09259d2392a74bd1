import { invalid } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { HOLE, type PatternMatch, PatternSearch } from "../../syntax/ast_grep.ts";
import type { Language } from "../../syntax/language.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import type { GrammarHost } from "../../syntax/worker_syntax.ts";
import { applyEdits, encloses, indentOf, lineStart, slice, type Span, wordsOf } from "../../text/spans.ts";
import type { Match, Matcher } from "./matcher.ts";

const EMPTY_LIST = "\0";

/** The matches that lie in no other. Those inside them are replaced too, where a hole carries them along. */
function replaced(text: string, matches: readonly PatternMatch[], replace: string): Match[] {
  const outermost: { match: PatternMatch; inner: PatternMatch[] }[] = [];
  for (const match of matches) {
    const last = outermost.at(-1);
    if (last && encloses(last.match, match)) last.inner.push(match);
    else outermost.push({ match, inner: [] });
  }
  return outermost.map(({ match: { start, end, holes }, inner }) => {
    const textOf = (hole: Span): string =>
      applyEdits(
        slice(text, hole),
        replaced(text, inner.filter((match) => encloses(hole, match)), replace).map((match) => (
          { start: match.start - hole.start, end: match.end - hole.start, text: match.replacement! }
        )),
      );
    const indent = indentOf(text.slice(lineStart(text, start), start));
    const replacement = replace.replace(/\n(?=.)/g, `\n${indent}`)
      .replace(HOLE, (hole, _, name: string) => holes.has(name) ? hole : EMPTY_LIST)
      // A list of nothing takes its comma with it.
      .replace(new RegExp(`${EMPTY_LIST},\\s*|(?:,\\s*)?${EMPTY_LIST}`, "g"), "")
      .replace(HOLE, (_, __, name: string) => textOf(holes.get(name)!));
    return { start, end, replacement };
  });
}

/** Searches code by its syntax, in every language in which the pattern is code. */
export async function patternMatcher(
  pattern: string,
  replace: string | undefined,
  syntax: Syntax,
  host: GrammarHost,
): Promise<Matcher> {
  const named = new Set(
    [...pattern.matchAll(HOLE)].map(([, , name]) => name).filter((name) => name && name[0] !== "_"),
  );
  const stray = [...(replace ?? "").matchAll(HOLE)].find(([, , name]) => !named.has(name))?.[0];
  if (stray) {
    throw invalid(
      `replace: the pattern gives ${stray} no value`,
      "Use the same names in both, such as $A or $$$ARGS.",
    );
  }
  const literal = pattern.replace(HOLE, " ");
  if (literal.trim() === "") {
    throw invalid(`pattern: \`${pattern}\` matches all code`, "Write code round it, as in old($A).");
  }
  const words = [...wordsOf(literal)];
  const search = await PatternSearch.open(host);
  const finders = new Map<Language, Awaited<ReturnType<PatternSearch["compile"]>>>();
  /** Files that have the pattern's words, in a language in which it does not parse. */
  const passedOver: Language[] = [];

  return {
    async matchesIn(file) {
      const language = languageOf(file.path, file.text);
      const parseTree = language.isCode && await syntax.treesFor(file);
      if (!parseTree) return undefined;
      if (!finders.has(language)) finders.set(language, await search.compile(pattern, language, parseTree));
      const [find, mayMatch] = [finders.get(language), words.every((word) => file.text.includes(word))];
      if (!find) return void (mayMatch && passedOver.push(language));
      const matches = mayMatch ? find(file.text) : [];
      return replace === undefined
        ? matches.map(({ start, end }) => ({ start, end }))
        : replaced(file.text, matches, replace);
    },
    review(foundAny) {
      if (finders.size === 0) {
        throw invalid("pattern: no file is in a language that lex can parse", "Use `find`.");
      }
      const names = (languages: Language[]): string =>
        [...new Set(languages.map(({ fence }) => fence))].join(" or ");
      if (finders.values().every((find) => !find) || (!foundAny && passedOver.length > 0)) {
        throw invalid(
          `pattern: \`${pattern}\` does not parse as ${
            names(passedOver[0] ? passedOver : [...finders.keys()])
          }`,
          "Write one whole expression, statement or definition, as in old($A, $$$REST), or use `find`.",
        );
      }
      return passedOver[0] &&
        `The pattern does not parse as ${names(passedOver)}, so it was not tried on ${
          plural(passedOver.length, "file")
        }.`;
    },
  };
}
