import { indentOf, knownLines } from "../../text/spans.ts";
import { Unusable } from "./unusable.ts";

const COMMENT = /^(?:#+|\/\/+|\/\*+|\{\s*\/\*|<!--|--|;+|\(|\[)\s*(.*?)\s*(?:\*\/\s*\}?|-->|\)|\])?$/;
const THINGS =
  "(code|file|class|functions?|methods?|implementations?|logic|body|imports?|fields|members|lines|content|definitions|cases|script|config\\w*|sections?|document)";
const SAYS_OMITTED = new RegExp(
  [
    `^(\\.{3}|…)|^(the )?rest of( \\w+){0,2} ${THINGS}\\b`,
    `^(your |all |the )?(existing|remaining|previous|original|other)( \\w+)? ${THINGS}( goes)?( here)?\\W*$`,
    `\\b${THINGS}\\b.{0,30}\\b(unchanged|omitted|the same|as before|as is)\\W*$`,
    "^(unchanged|no changes?( here| needed)?|same as (before|above))\\W*$|\\bomitted for brevity",
  ].join("|"),
  "i",
);

/** "Leave empty lines unchanged" and "Remaining cases" may speak of the data. These speak of the source. */
const SURELY_OMITTED =
  /\b(code|file|class|functions?|methods?|implementations?|logic|body|imports?|definitions|script|existing|original|previous|omitted|same|as before)\b|(\.{3}|…)\W*$|^\W*(unchanged|no changes?( here)?)\W*$|(\.{3}|…) ?\(?(rest|other|remaining|more|unchanged)\b/i;

/** Whether a line stands in for code that was left out: `...`, or a comment like `// rest of the file unchanged`. */
export function isElision(line: string): boolean {
  const trimmed = line.trim();
  if (trimmed.length > 120) return false;
  if (/^(\.{3}|…)( ?[\w ]+ ?(\.{3}|…))?$/.test(trimmed)) return true;
  const comment = COMMENT.exec(trimmed)?.[1];
  if (comment !== undefined && !/^[([]\.{3}\w/.test(trimmed)) return SAYS_OMITTED.test(comment);
  const closing = /(?:^pass\s+#|\{\s*\/\*)\s*(.*?)\s*(?:\*\/\s*\}[;,]?)?$/.exec(trimmed)?.[1];
  return closing !== undefined && SAYS_OMITTED.test(closing);
}

/** Whether a line that looks like an elision is a remark on the code right below it, or part of a doctest. */
function isRemark(line: string, above = "", below = ""): boolean {
  if (/^\s*(Traceback \(|>>> )/.test(above)) return true;
  const leadsCode = indentOf(below) === indentOf(line) && /^\s*(?!pass\b|end\b)\w/.test(below);
  return leadsCode && !SURELY_OMITTED.test(line);
}

/** The first line of `code` that leaves something out, unless the `original` has that line too. */
export function findElision(code: string, original: string): string | undefined {
  const elisions = code.split("\n")
    .filter((line, index, lines) => isElision(line) && !isRemark(line, lines[index - 1], lines[index + 1]))
    .map((line) => line.trim());
  const known = knownLines(elisions.length > 0 ? original : "");
  return elisions.find((line) => !known.has(line));
}

const SAYS_UNCHANGED =
  /^\W*(\S+ |th(e|is) file )?((is|remains?|stays) (unchanged|the same|as (it )?is)|(needs|requires) no (change|edit|modification)|(does not|doesn't) (need|require|change)|unchanged\b|no (further |code )?(change|edit|modification|update)s?\b|nothing to (change|do))/i;

/** Whether a block only says that its file stays as it is. */
export const saysUnchanged = (code: string): boolean =>
  code.trim() !== "" && code.length < 200 &&
  code.trim().split("\n").every((line) => SAYS_UNCHANGED.test(line));

export const elided = (line: string): Unusable =>
  new Unusable(`The reply leaves code out ("${line}"). Write the changed code in full.`);

/** Whether every line reads as a sentence. Ruby and the shell would take those for commands. */
export function isProse(text: string): boolean {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  return lines.length > 0 && lines.every(isSentence);
}

export const isSentence = (line: string): boolean =>
  /^\p{Lu}[\p{Ll}']*[,!]? \S+ \S+/u.test(line) && !/[=;{}$]|\w\(/.test(line.replace(/`[^`]*`/g, ""));
