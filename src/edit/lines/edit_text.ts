import { elided, findElision } from "../reply/elision.ts";
import type { Intent } from "../../packet/intent.ts";
import { movedTo } from "../../syntax/indent.ts";
import { languageOf, PLAIN_TEXT } from "../../syntax/languages/registry.ts";
import { diffLines } from "../../text/line_diff.ts";
import type { Parse } from "../../syntax/outline.ts";
import { definedNames } from "../reply/paths.ts";
import { indentOf, knownLines, trimLines, wordsOf } from "../../text/spans.ts";
import { Unusable } from "../reply/unusable.ts";

/** A text up to this long has too few lines to show where an excerpt goes. */
export const SHORT_TEXT_LINES = 8;
const MAX_ECHOED_LINES = 200;

export const linesOf = (text: string): string[] => text.replace(/\n$/, "").split("\n");

/** A block for a file without a grammar: all of it, or an excerpt whose first and last lines show where it goes. */
export function editText(path: string, original: string, block: string, intent: Intent): string {
  if (block.trim() === "") {
    throw new Unusable(`The block for ${path} is empty. Put the file's content in it.`);
  }
  const [old, lines] = [linesOf(original), linesOf(block)];
  if (!isPart(old, lines, intent)) return `${block}\n`;

  const excerpt = trimLines(block).split("\n");
  const [first, last] = [excerpt[0]!, excerpt.at(-1)!];
  const [start, end] = [old.indexOf(first), old.indexOf(last)];
  const isPlaced = 0 <= start && start < end && start === old.lastIndexOf(first) &&
    end === old.lastIndexOf(last);
  if (!isPlaced || isFragment(old.slice(start, end + 1), excerpt, intent)) return `${block}\n`;
  return `${old.slice(0, start).concat(excerpt, old.slice(end + 1)).join("\n")}\n`;
}

/** What counts as a definition in a file that is not parsed: a function of code, a top-level key of a configuration. */
export function landmarks(path: string, text: string): string[] {
  const { isCode, keys } = languageOf(path);
  return keys?.(text) ?? (isCode ? definedNames(text) : []);
}

/** Whether `lines` leave out much of the `old` text, or are only what is new for a short one, such as a `.gitignore`. */
export function isPart(old: string[], lines: string[], intent: Intent): boolean {
  if (intent.shortens) return false;
  if (old.length > SHORT_TEXT_LINES) return isFragment(old, lines, intent);
  const staying = old.filter((line, index) =>
    !intent.takesOut(line) && !intent.removesLines(index + 1, index + 1)
  );
  const [had, has] = [wordsOf(staying.join("\n")), wordsOf(lines.join("\n"))];
  return had.intersection(has).size < had.size / 2 &&
    (intent.adds || lines.length <= filled(staying).length / 2);
}

/** Whether `lines` keep hardly a line and few words of an `old` text of some length. */
export function isUnrelated(old: string[], lines: string[]): boolean {
  const [had, has] = [old, lines].map((all) => wordsOf(all.join("\n").toLowerCase())) as [
    Set<string>,
    Set<string>,
  ];
  const worded = new Set(old.filter((line) => /\w/.test(line)));
  return worded.size > 2 && worded.intersection(new Set(lines)).size < worded.size / 5 &&
    had.intersection(has).size < had.size / 2;
}

/**
 * Whether a block that the reply never closed stops too soon: inside a line of the `original`, or, where no grammar
 * would notice, anywhere but at the last line that it may change.
 */
export function stopsShort(block: string, original: string, lastLine: string | undefined): boolean {
  const last = block.trimEnd().split("\n").at(-1)!.trim();
  if (lastLine !== undefined) return last !== lastLine.trim();
  const known = knownLines(original);
  return !known.has(last) && [...known].some((line) => line.startsWith(last));
}

function isFragment(old: string[], lines: string[], intent: Intent): boolean {
  let expected = old.length;
  for (const { from, to, newFrom, newTo } of diffLines(old, lines)) {
    const lost = to - from - (newTo - newFrom);
    // A passage is named by its first line. That alone is too weak a sign to let most of a file go.
    const isNamed = lines.length >= old.length / 4 && intent.takesOut(filled(old.slice(from, to))[0] ?? "");
    if (isNamed || intent.removesLines(from + 2, to - 1)) expected -= lost;
    else if (lost > (from === 0 || to === old.length ? 3 : 20)) return true;
  }
  return lines.length < expected / 2;
}

/** A block for the lines `first` to `last`. Lines from around them that the reply repeats are not written twice. */
export function editLines(
  original: string,
  [first, last]: [number, number],
  block: string,
  parse?: Parse,
): string {
  const old = linesOf(original);
  const [above, range, below] = [old.slice(0, first - 1), old.slice(first - 1, last), old.slice(last)];
  let lines = block.trim() === "" ? [] : trimLines(block).split("\n");
  const elision = findElision(block, range.join("\n"));
  if (elision) throw elided(elision);

  const outside = new Set([...above, ...below].filter((line) => /\w/.test(line))).difference(new Set(range));
  if (
    outside.size > 1 && new Set(lines).intersection(outside).size > Math.max(1, outside.size * 0.6) &&
    lines.length > old.length / 2
  ) {
    return withinRanges(original, `${lines.join("\n")}\n`, [[first, last]]);
  }
  const head = countEchoed(above.toReversed(), lines, range);
  const tail = countEchoed(below, lines.toReversed(), range.toReversed());
  lines = lines.slice(head, Math.max(head, lines.length - tail));

  const [wanted, given] = [filled(range), filled(lines)].map((all) => indentOf(all[0] ?? ""));
  const least = (all: string[]): number =>
    filled(all).reduce((min, line) => Math.min(min, indentOf(line).length), Infinity);
  if (lines.length > 0 && given!.length < wanted!.length && least(lines) < least(range)) {
    const text = lines.join("\n");
    const outline = parse?.(text) ?? { text, language: PLAIN_TEXT, items: [], faults: [], strings: [] };
    lines = movedTo(outline, wanted!).split("\n");
  }
  const [lead, trail] = [range.findIndex(isFilled), range.findLastIndex(isFilled)];
  const margins = lead < 0 || lines.length === 0 ? [[], []] : [range.slice(0, lead), range.slice(trail + 1)];
  return `${above.concat(margins[0]!, lines, margins[1]!, below).join("\n")}\n`;
}

const isFilled = (line: string): boolean => line.trim() !== "";
const filled = (lines: string[]): string[] => lines.filter(isFilled);

/** How many lines at one edge of `reply` repeat the `context`. All three lists start at that edge. */
function countEchoed(context: string[], reply: string[], range: string[]): number {
  const [near, own, given] = [filled(context).slice(0, MAX_ECHOED_LINES), filled(range), filled(reply)];
  const repeats = (lines: string[], count: number, key = (line?: string) => line?.trim()): boolean =>
    near.slice(0, count).every((line, index) => key(line) === key(lines[count - 1 - index]));
  for (let count = Math.min(near.length, given.length - 1); count > 0; count--) {
    // A closing brace may be the range's own, so there the depth must agree too.
    const isPlain = !repeats(own, count) && near.slice(0, count).some((line) => /\w/.test(line));
    const isEcho = isPlain
      ? repeats(given, count)
      : repeats(given, count, (line) => line) && !repeats(own, count, (line) => line) &&
        (!repeats(own, count) || given[count] === own[0]);
    if (isEcho) return [...reply.keys()].filter((index) => reply[index]!.trim() !== "")[count]!;
  }
  return 0;
}

/** `original` with only those changes of `proposed` that lie in the ranges. */
export function withinRanges(original: string, proposed: string, ranges: [number, number][]): string {
  const [old, lines] = [linesOf(original), linesOf(proposed)];
  const isInside = (from: number, to: number): boolean =>
    ranges.some(([first, last]) => from >= first - 1 && to <= last);
  const parts: string[][] = [];
  let at = 0;
  for (const { from, to, newFrom, newTo } of diffLines(old, lines)) {
    if (!isInside(from, to)) {
      if (!ranges.some(([first, last]) => from < last && to > first - 1)) continue;
      const named = ranges.map((range) => range.join("-")).join(", ");
      throw new Unusable(
        `The reply changes lines ${from + 1}-${to}, but only lines ${named} may change. Send those alone.`,
      );
    }
    parts.push(old.slice(at, from), lines.slice(newFrom, newTo));
    at = to;
  }
  return `${parts.flat().concat(old.slice(at)).join("\n")}\n`;
}
