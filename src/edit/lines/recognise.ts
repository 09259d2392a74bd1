import type { Intent } from "../../packet/intent.ts";
import { bracketsBalance } from "../../syntax/faults.ts";
import { type Language } from "../../syntax/language.ts";
import { PLAIN_TEXT } from "../../syntax/languages/registry.ts";
import { diffLines } from "../../text/line_diff.ts";
import { knownLines, wordsOf } from "../../text/spans.ts";
import { FENCE } from "../reply/blocks.ts";
import { isProse, isSentence } from "../reply/elision.ts";
import { CONTROL_TOKEN } from "../reply/reasoning.ts";

/** Lines that belong to a way of sending an edit, and not to a file. */
const APPARATUS = [
  /^(?:[<>+=-]{3,9} ?(?:SEARCH|REPLACE|ORIGINAL|UPDATED)\b|<{7}(?!<)|>{7}(?!>)|:(?:start|end)_line:)/,
  /^\*{3} (?:(?:Begin|End) Patch|(?:Update|Add|Delete) File:|End of File)/,
  /^(?:@@(?: |$)|diff --git |\+{3} \S+$)/,
  /^(?:<\/?(?:tool_call|arg_key|arg_value|(?:seed:)?think)>|<(?:function|parameter)=|\[TOOL_CALLS\])/,
  new RegExp(`^(?:${CONTROL_TOKEN.source})|(?:${CONTROL_TOKEN.source})$`),
];
const DIVIDER = /^={7}$/;

/** Comments and strings that cover several lines, in which anything may stand. */
const ASIDES = /\/\*[^]*?\*\/|<!--[^]*?-->|("""|''')[^]*?\1|<#[^]*?#>/g;
const EXAMPLES = /^ *(`{3,}|~{3,})[^]*?^ *\1/gm;

/** A new line of `after` that is left over from the reply's form. A kind that the file has, or the goal names, may stand. */
export function leftoverIn(
  before: string,
  after: string,
  language: Language,
  intent: Intent,
): string | undefined {
  if (language.resembles === "hunks") return undefined;
  const isMarkdown = language.resembles === "fences";
  const kinds = [...APPARATUS, ...language.holdsProse || language.isCode ? [] : [DIVIDER, FENCE]];
  const old = before.split("\n");
  const lines = after.replace(isMarkdown ? EXAMPLES : ASIDES, "").split("\n");
  const isAsked = (line: string): boolean => wordsOf(line).size > 0 && wordsOf(line).isSubsetOf(intent.words);
  for (const kind of kinds) {
    const line = lines.find((line) => kind.test(line) && !/^\s/.test(line) && !isAsked(line));
    if (line !== undefined && !old.some((known) => kind.test(known))) return line;
  }
}

const isRemark = (line: string): boolean =>
  isSentence(line) && /[.:!]$|^([\p{L}',]+ ){5,}\p{Ll}+$/u.test(line);

/** How the lines of a chat open, each beside the wider kind of line that shows a file to have such lines of its own. */
const CHAT_LINES: [line: RegExp, kind: RegExp][] = [
  [/^\p{Lu}[\p{Ll}']*(?::$|[,!:]? [^\s=;{}$]+ [^=;{}$]+$)/u, /^\p{Lu}(?:\p{Ll}|['\s])/u],
  [/^(?:[-*•]|\d+[.)]) \p{Lu}\p{Ll}* \S/u, /^\s*(?:[-*•]|\d+[.)]) /],
  [/^\*\*\w.*\*\*:?$/, /^\*\*\w/],
  [/^([-=])\1{2,} .+ \1{3,}$/, /^(?:---|===) /],
  [/^<\/?(?:file|code|content|answer)\b[^>]*>$/, /^\s*</],
];
const FIRST_PERSON = /^(?:I|I've|I'll) |\b(?:[Ll]et|[Tt]ell|[Aa]sk) me\b/;

/** A line that the reply puts above or below the whole of a file, and that is unlike any of the file's own. */
function remarkAround(
  old: string[],
  lines: string[],
  language: Language,
  intent: Intent,
): string | undefined {
  const hunks = diffLines(old, lines);
  const added = hunks.flatMap(({ from, to, newFrom, newTo }) => [
    ...from === 0 ? lines.slice(newFrom, Math.max(newFrom, newTo - to)) : [],
    ...to === old.length ? lines.slice(newFrom + to - from, newTo) : [],
  ]).filter((line) => !wordsOf(line).isSubsetOf(intent.words));
  const changesMore = hunks.length > 1 || hunks.some(({ from, to }) => to > from);
  const introduces = (line: string): boolean =>
    line === lines[0] && isSentence(line) && line.endsWith(":") && lines[1] === old[0] &&
    (changesMore || !intent.adds);
  // In prose any sentence may be content, so only one that comes with the change that was asked for is in doubt.
  const isAside = changesMore && !intent.adds;
  const isTextOnly = language.holdsProse &&
    (language.resembles !== undefined || !/^<[^]*>$/.test(old.join("\n").trim()));
  const kinds: [RegExp, RegExp][] = [
    ...changesMore ? [[FIRST_PERSON, /\b(?:I|me)\b/] as [RegExp, RegExp]] : [],
    ...isTextOnly && !(isAside && language.fence === PLAIN_TEXT.fence) ? [] : CHAT_LINES,
  ];
  return added.find((line) =>
    introduces(line) ||
    (!intent.shortens && kinds.some(([chat, kind]) => chat.test(line) && !old.some((own) => kind.test(own))))
  );
}

/** Whether the last line is an old one that stops inside a word. */
function stopsInWord(old: string[], lines: string[], intent: Intent): boolean {
  const last = lines.at(-1)!;
  const stump = /\p{L}+$/u.exec(last)?.[0];
  return !!stump && !intent.words.has(stump) && !intent.shortens && !old.includes(last) &&
    old.some((line) =>
      line.startsWith(last) && /^\p{L}./u.test(line.slice(last.length)) && !lines.includes(line)
    );
}

/** What surrounds the content, in a form of reply that has no reader: an introduction, a tag, the old version. */
export function framing(
  before: string,
  after: string,
  language: Language,
  intent: Intent,
): string | undefined {
  const [old, lines] = [before, after].map((text) => text.split("\n").filter((line) => /\S/.test(line)));
  if (!old?.[0] || !lines?.[0]) return undefined;
  const isAsked = wordsOf(lines[0]).isSubsetOf(intent.words);
  const remark = remarkAround(old, lines, language, intent);
  if (remark) return `has a remark in it ("${remark.slice(0, 80)}")`;
  if (stopsInWord(old, lines, intent)) return "stops in the middle of a word";
  const tag = /^<([\w-]+)>$/.exec(lines[0])?.[1];
  if (!isAsked && lines.at(-1) === `</${tag}>` && !/^\s*</.test(old[0]) && !language.isMarkup) {
    return `stands inside <${tag}> tags`;
  }
  const count = (all: string[], line: string): number => all.filter((other) => other === line).length;
  const isTwice = (line: string): boolean => count(lines, line) === 2 * count(old, line);
  const isDoubled = old.length > 2 && lines.length >= 2 * old.length && isTwice(old[0]) &&
    old.filter(isTwice).length >= old.length * 0.6;
  return isDoubled && !intent.adds ? "holds both its old version and its new one" : undefined;
}

/** Why `after` is not the same sort of text as `before`, where no grammar of code can tell. It completes "The new file …". */
export function unlikeItself(before: string, after: string, language: Language): string | undefined {
  const bare = (text: string): string => text.replace(ASIDES, "").replace(/(^|\s)(#|\/\/|--|;) .*/gm, "");
  const [old, text] = [bare(before), bare(after)];
  const isProseFile = language.holdsProse ||
    (language.fence === PLAIN_TEXT.fence && (old.trim() === "" || old.split("\n").some(isSentence)));
  const lines = text.trim().split("\n");
  // In a page, sentences stand between its tags.
  const atRisk = /^<[^]*>$/.test(old.trim()) || language.isMarkup
    ? [lines[0]!, lines.at(-1)!]
    : isProseFile
    ? []
    : lines;
  const known = knownLines(before);
  const remark = atRisk.find((line) =>
    (isRemark(line) || (isSentence(line) && isProse(text))) && !known.has(line)
  );
  if (remark && !old.split("\n").some(isRemark)) return `has a remark in it ("${remark.slice(0, 80)}")`;
  const hasBrackets = language.fence !== PLAIN_TEXT.fence || /[{}]\s*$/m.test(old);
  if (!isProseFile && hasBrackets && !language.grammar && bracketsBalance(old) && !bracketsBalance(text)) {
    return "has a bracket without its partner";
  }
}
