import { createContext, Script } from "node:vm";
import { invalid, messageOf } from "../../core/errors.ts";
import type { Matcher } from "./matcher.ts";

/** For one file. A sound expression gets through the largest in a few milliseconds. */
const SEARCH_LIMIT_MS = 2000;
/** What other dialects have, and JavaScript would read as plain letters. */
const FOREIGN = /\\[AEGHKQRZhz]|\[:[a-z]+:\](?=.*\])/;
const REFERENCE = /\$(?:(\$)|(&)|(\d\d?)|<([^<>]*)>)/g;

function compile(find: string): RegExp {
  const [, flags = "", rest] = /^(?:\(\?([ims]+)\))?([^]*)$/.exec(find)!;
  const source = rest!.replace(/(?<!\\)\(\?P</g, "(?<");
  const foreign = FOREIGN.exec(source.replaceAll("\\\\", ""))?.[0];
  if (foreign) {
    throw invalid(
      `find: JavaScript's regular expressions have no ${foreign}`,
      "Use ^, $, \\b, \\s, \\w or [a-z].",
    );
  }
  const withFlags = (more: string): RegExp => new RegExp(source, [...new Set(`gm${flags}${more}`)].join(""));
  try {
    return withFlags("u");
  } catch {
    // Unicode mode also refuses what people write every day, such as `interface{}` and `\"`.
    try {
      return withFlags("");
    } catch (error) {
      throw invalid(
        `find: \`${find}\` is no regular expression: ${messageOf(error).split(": ").at(-1)!.toLowerCase()}`,
        "Put a backslash before each of ( ) [ ] . * + ? that stands for itself.",
      );
    }
  }
}

/** Makes the new text for a match. What the groups hold is put in as it is. */
function expander(expression: RegExp, replace: string): (match: RegExpExecArray) => string {
  const { length, groups = {} } = new RegExp(`${expression.source}|`, expression.flags).exec("")!;
  const sedStyle = length > 1 && !replace.match(REFERENCE) && /(?<!\\)\\([1-9])/.exec(replace);
  if (sedStyle) throw invalid(`replace: ${sedStyle[0]} would be written as it is`, `Write $${sedStyle[1]}.`);
  for (const [reference, , , number, name] of replace.matchAll(REFERENCE)) {
    if (number ? Number(number[0]) >= length : name !== undefined && !(name in groups)) {
      throw invalid(
        `replace: \`find\` has no group ${reference}`,
        "Add the group, or write $$ for a dollar sign.",
      );
    }
  }
  return (match) =>
    replace.replace(REFERENCE, (_, dollar?: string, whole?: string, number?: string, name?: string) => {
      if (!number) return dollar ?? (whole ? match[0] : match.groups![name!] ?? "");
      return Number(number) < length
        ? match[Number(number)] ?? ""
        : (match[Number(number[0])] ?? "") + number[1];
    });
}

/** Searches any text with a regular expression, in which `^` and `$` are the ends of a line. */
export function textMatcher(find: string, replace?: string): Matcher {
  const expression = compile(find);
  const expand = replace === undefined ? undefined : expander(expression, replace);
  // Only a script with a time limit can stop an expression that backtracks for ever.
  const [script, context] = [new Script("search()"), createContext({})];
  function search(path: string, text: string): RegExpExecArray[] {
    context.search = () => [...text.matchAll(expression)];
    try {
      return script.runInContext(context, { timeout: SEARCH_LIMIT_MS });
    } catch {
      throw invalid(
        `find: \`${find}\` was stopped after ${SEARCH_LIMIT_MS / 1000} seconds on ${path}`,
        "Take out any repeat inside a repeat, as in (a+)+, or leave that file out with `in`.",
      );
    }
  }
  if (search("a test text", "\0\0").filter(([text]) => text === "").length > 2) {
    throw invalid(
      `find: \`${find}\` matches the empty text, and so everywhere`,
      "Look for a stray |, * or ?.",
    );
  }
  return {
    matchesIn: ({ path, text }) =>
      Promise.resolve(
        // What follows the last line break is no line.
        search(path, text).filter(({ index }) => index < text.length || /[^\n]/.test(text.at(-1) ?? "")).map((
          match,
        ) => (
          { start: match.index, end: match.index + match[0].length, replacement: expand?.(match) }
        )),
      ),
  };
}
