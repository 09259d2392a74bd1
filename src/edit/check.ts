import type { Intent } from "../packet/intent.ts";
import { newFault } from "../syntax/faults.ts";
import { languageOf } from "../syntax/languages/registry.ts";
import { ancestorsOf, definitionsOf, namesOf, type Parse, scriptVariables } from "../syntax/outline.ts";
import { scopeOf, type SourceFile } from "../syntax/scope.ts";
import { diffLines } from "../text/line_diff.ts";
import { countNewlines, slice, wordsOf } from "../text/spans.ts";
import { syntaxError } from "./code/read_code.ts";
import { isPart, landmarks, linesOf, SHORT_TEXT_LINES } from "./lines/edit_text.ts";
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
  const { fence, isValid } = languageOf(path);
  if (isValid?.(before) && !isValid(after)) {
    return new Unusable(`The new ${path} is not valid ${fence.toUpperCase()}. Send it again, corrected.`);
  }
  const fault = parse && newFault(parse(before), parse(after));
  if (fault) return syntaxError(path, fault);
  if (intent.rewrites && after.trim() !== "") return undefined;

  const { whole, ranges } = scopeOf(file.targets);
  const missing = lostNames(file, after, intent, parse);
  const lost = missing.find((name) => !intent.releases(name) && !intent.sweeps);
  if (lost) return new Unusable(`The new ${path} drops ${lost}. Keep it.`, `remove: ${path}#${lost}`);
  if (ranges.length > 0 || (parse && !whole)) return undefined;
  if (after.trim() === "" && before.trim() !== "" && missing.length === 0) {
    return new Unusable(`The new ${path} is empty. Put the file's content in it.`);
  }
  // Its definitions guard a file of code, unless it is a script.
  const script = parse?.(before).items.filter(({ kind }) => kind === "statement")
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
}

function lostNames(
  { path, text, targets }: SourceFile,
  after: string,
  intent: Intent,
  parse?: Parse,
): string[] {
  const hasRanges = scopeOf(targets).ranges.length > 0;
  if (!parse) {
    const kept = wordsOf(after).union(new Set(landmarks(path, after)));
    return hasRanges ? [] : landmarks(path, text ?? "").filter((name) => !kept.has(name));
  }
  const outline = parse(text ?? "");
  const variables = scriptVariables(outline);
  const kept = new Set(definitionsOf(parse(after).items).flatMap(namesOf));
  return definitionsOf(outline.items)
    .filter((item) =>
      !ancestorsOf(item).some(({ kind, name }) => kind === "statement" || intent.releases(name))
    )
    .filter((item) => item.kind !== "value" || (!hasRanges && !variables.has(item)))
    .flatMap(namesOf).filter((name) => !kept.has(name));
}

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
