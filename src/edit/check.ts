import { clip } from "../core/text.ts";
import type { Intent } from "../packet/intent.ts";
import { newFault } from "../syntax/faults.ts";
import { languageOf } from "../syntax/languages/registry.ts";
import {
  ancestorsOf,
  definitionsOf,
  type Item,
  namesOf,
  type Parse,
  scriptVariables,
  symbolOf,
} from "../syntax/outline.ts";
import { scopeOf, type SourceFile } from "../syntax/scope.ts";
import { diffLines } from "../text/line_diff.ts";
import { countNewlines, slice, wordsOf } from "../text/spans.ts";
import { syntaxError } from "./code/read_code.ts";
import { isPart, isUnrelated, landmarks, linesOf, SHORT_TEXT_LINES } from "./lines/edit_text.ts";
import { framing, leftoverIn, unlikeItself } from "./lines/recognise.ts";
import { mayGo } from "./code/removals.ts";
import { elided, findElision } from "./reply/elision.ts";
import { Unusable } from "./reply/unusable.ts";

/** Why `after` may not take the place of the file's text. Every new text passes here, from a reply or from a tool. */
export function checkEdit(
  file: SourceFile,
  after: string,
  intent: Intent,
  parse?: Parse,
): Unusable | undefined {
  const { path } = file;
  const before = file.text ?? "";
  const [old, lines] = [linesOf(before), linesOf(after)];
  if (spellsOutBreaks(old, lines)) {
    return new Unusable(`The new ${path} has \\n spelled out between its lines. Write real line breaks.`);
  }
  const elision = findElision(after, dotsAreContent(path, old, lines) ? `${before}\n...` : before);
  if (elision) return elided(elision);
  const language = languageOf(path, before || after);
  const leftover = leftoverIn(before, after, language, intent);
  if (leftover) {
    return new Unusable(
      `The new ${path} has the line "${clip(leftover, 80)}" in it. Send only the file's content.`,
    );
  }
  const isText = !parse || !language.isCode || !!language.isMarkup;
  const flaw =
    (isText
      ? framing(before, after, language, intent) ?? unlikeItself(before, after, language)
      : undefined) ??
      language.flaw?.(intent.rewrites && language.isMarkup ? "" : before, after);
  if (flaw) return new Unusable(`The new ${path} ${flaw}. Send it again, corrected.`);
  // One fault in data, such as a template's tag, hides what follows it.
  const fault = parse && (language.isCode || parse(before).faults.length === 0) &&
    newFault(parse(before), parse(after));
  if (fault) return syntaxError(path, fault);
  if (intent.rewrites && after.trim() !== "") return undefined;

  const { whole, ranges } = scopeOf(file.targets);
  const missing = lostNames(file, after, intent, parse);
  const lost = missing.find(({ isReleased }) => !isReleased && !intent.sweeps)?.name;
  if (lost) return new Unusable(`The new ${path} drops ${lost}. Keep it.`, `remove: ${path}#${lost}`);
  if (ranges.length > 0 || (parse && !whole)) return undefined;
  if (after.trim() === "" && before.trim() !== "" && missing.length === 0) {
    return new Unusable(`The new ${path} is empty. Put the file's content in it.`);
  }
  // Its definitions guard a file of code, unless it is a script.
  const script = (isText ? undefined : parse)?.(before).items.filter(({ kind }) => kind === "statement")
    .reduce((count, item) => count + countNewlines(slice(before, item)) + 1, 0);
  const losesMuch = script === undefined
    ? isPart(old, lines, intent)
    : !intent.shortens && script > SHORT_TEXT_LINES && lines.length < script / 2;
  if (losesMuch) {
    return new Unusable(
      `The new text is only a part of ${path} (${lines.length} of ${old.length} lines). Keep the other lines.`,
      `rewrite: ${path}`,
    );
  }
  if (isText && !intent.shortens && isUnrelated(old, lines)) {
    return new Unusable(
      `The new text keeps next to nothing of ${path}. Send the file's content.`,
      `rewrite: ${path}`,
    );
  }
}

function lostNames(
  { path, text, targets }: SourceFile,
  after: string,
  intent: Intent,
  parse?: Parse,
): { name: string; isReleased: boolean }[] {
  const hasRanges = scopeOf(targets).ranges.length > 0;
  const { isCode, keys } = languageOf(path, text);
  if (!parse || keys) {
    const kept = wordsOf(after).union(new Set(landmarks(path, after)));
    return (hasRanges ? [] : landmarks(path, text ?? "")).filter((name) => !kept.has(name))
      .map((name) => ({ name, isReleased: intent.releases(name) }));
  }
  const outline = parse(text ?? "");
  const variables = scriptVariables(outline);
  const [olds, items] = [definitionsOf(outline.items), definitionsOf(parse(after).items)];
  // A rule of a style sheet may get another selector, and a hunk quotes the one that it takes out.
  if (!isCode && (items.length >= olds.length || intent.shortens)) return [];
  const byName = (all: Item[]): Map<string, Set<string>> => {
    const twins = new Map<string, Set<string>>();
    for (const item of all) {
      for (const name of namesOf(item)) twins.getOrInsert(name, new Set()).add(identityOf(item));
    }
    return twins;
  };
  const [had, has] = [byName(olds), byName(items)];
  const isLost = (item: Item, name: string): boolean =>
    !has.has(name) ||
    (identityOf(item) !== "" && has.get(name)!.size < had.get(name)!.size &&
      !has.get(name)!.has(identityOf(item)) &&
      !intent.takesOut("overload overloads constructor duplicate"));
  return olds
    .filter((item) =>
      !ancestorsOf(item).some(({ kind, name }) => kind === "statement" || intent.releases(name))
    )
    .filter((item) => item.kind !== "value" || (!hasRanges && !variables.has(item)))
    .flatMap((item) =>
      namesOf(item).filter((name) => isLost(item, name)).map((name) => ({
        name: has.has(name) ? symbolOf(item) : name,
        isReleased: isCode ? intent.releases(name) && mayGo(outline, item, intent) : intent.takesOut(name),
      }))
    );
}

/** What tells a function from its namesakes. Other definitions count once for each name. */
const identityOf = (item: Item): string =>
  item.kind === "function" && item.body
    ? [symbolOf(item), item.parent?.variant, item.variant, item.guard, item.parameters].join(" ")
    : "";

/** Whether a new line is really several, escaped once too often: it is all of the text, or it holds old lines. */
function spellsOutBreaks(old: string[], lines: string[]): boolean {
  const known = new Set(old.filter((line) => /\w/.test(line)));
  return lines.some((line) => {
    if (known.has(line) || !line.includes("\\n")) return false;
    const unquoted = line.replace(/(["'`]).*?\1|(?<![\w/])\/[^/ ]+\//g, "");
    return (lines.length === 1 && /\\n.*\\n/.test(unquoted)) ||
      line.split("\\n").filter((part) => known.has(part)).length > 1;
  });
}

/** A line of dots ends a YAML document. Elsewhere it is content only inside a passage that is all new, such as a stub. */
function dotsAreContent(path: string, old: string[], lines: string[]): boolean {
  const isDots = (line: string): boolean => line.trim() === "...";
  return languageOf(path).resembles === "elision" || !lines.some(isDots) ||
    diffLines(old.join("").trim() === "" ? [] : old, lines).every(({ from, to, newFrom, newTo }) =>
      !lines.slice(newFrom, from === to ? newFrom + 1 : newTo).some(isDots)
    );
}
