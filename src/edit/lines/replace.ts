import { fenced } from "../../core/text.ts";
import { countNewlines, indentBefore, indentOf, trimLines, wordsOf } from "../../text/spans.ts";

export type Replacement = { kind: "replaced"; text: string } | { kind: "missed"; problem: string };

const MAX_SHOWN_LINES = 12;

/**
 * Replaces the one place where `old` occurs. Whole lines may differ from the file's in the white space
 * around them; the replacement is then indented as the file is.
 */
export function replaceExact(text: string, old: string, replacement: string): Replacement {
  [old, replacement] = [old.replaceAll("\r\n", "\n"), replacement.replaceAll("\r\n", "\n")];
  if (old.trim() === "") {
    if (text.trim() === "") return { kind: "replaced", text: replacement };
    return { kind: "missed", problem: "The text to find is empty. Copy the lines to change from the file." };
  }
  const first = text.indexOf(old);
  const cutsIndent = first >= 0 && !!indentBefore(text, first) && replacement.trimEnd().includes("\n") &&
    !old.trimEnd().includes("\n") && !replacement.includes(`\n${indentBefore(text, first)}${indentOf(old)}`);
  const isUnique = first >= 0 && !text.includes(old, first + 1);
  const spliced = text.slice(0, first) + replacement + text.slice(first + old.length);
  if (isUnique && !cutsIndent) return { kind: "replaced", text: spliced };

  const lines = text.split("\n");
  const wanted = trimLines(old).split("\n");
  const places = first >= 0 && !cutsIndent
    ? findLines(lines, wanted, (line) => line)
    : findLines(lines, wanted);
  if (places.length === 1) {
    const added = replacement.trim() === "" ? [] : trimLines(replacement).split("\n");
    return { kind: "replaced", text: replaceLines(lines, places[0]!, wanted, added).join("\n") };
  }
  if (isUnique) return { kind: "replaced", text: spliced };
  if (first >= 0 || places.length > 1) {
    const line = first >= 0 ? countNewlines(text.slice(0, first)) + 1 : places[0]! + 1;
    const problem = `The text to find occurs more than once, first on line ${line}. ` +
      "Add the lines around it, so that only one place matches.";
    return { kind: "missed", problem };
  }
  return { kind: "missed", problem: describeMiss(lines, wanted) };
}

/** Each index at which `wanted` stands in `lines`, compared by `key`, in linear time (Knuth-Morris-Pratt). */
export function findLines(
  lines: readonly string[],
  wanted: readonly string[],
  key = (line: string): string => line.trim(),
): number[] {
  const sequence = [...wanted.map(key), "\n", ...lines.map(key)];
  const borders = [0];
  const places: number[] = [];
  for (let index = 1; index < sequence.length; index++) {
    let length = borders[index - 1]!;
    while (length > 0 && sequence[index] !== sequence[length]) length = borders[length - 1]!;
    borders.push(sequence[index] === sequence[length] ? length + 1 : 0);
    if (borders[index] === wanted.length) places.push(index - 2 * wanted.length);
  }
  return places;
}

/** Puts `added` in the place of the lines that `wanted` matched at `at`, in the file's own indentation. */
export function replaceLines(lines: string[], at: number, wanted: string[], added: string[]): string[] {
  const depths = new Map<string, string>();
  const same = new Map<string, string>();
  wanted.forEach((line, index) => {
    same.set(line, lines[at + index]!);
    if (line.trim() !== "") depths.set(indentOf(line), indentOf(lines[at + index]!));
  });
  const known = [...depths.keys()].sort((a, b) => b.length - a.length).slice(0, 100);
  const moved = added.map((line) => {
    const depth = line.trim() === "" ? undefined : known.find((indent) => line.startsWith(indent));
    return same.get(line) ?? (depth === undefined ? line : depths.get(depth) + line.slice(depth.length));
  });
  return lines.slice(0, at).concat(moved, lines.slice(at + wanted.length));
}

/** Says that `wanted` is not in the file, and shows the stretch that shares the most words with it. */
export function describeMiss(lines: readonly string[], wanted: readonly string[]): string {
  const words = wordsOf(wanted.slice(0, MAX_SHOWN_LINES).join("\n"));
  const size = Math.min(wanted.length, MAX_SHOWN_LINES);
  const scores = lines.map((line) => {
    const own = wordsOf(line.slice(0, 300));
    const shared = own.intersection(words).size;
    return shared ** 2 / (own.size || 1);
  });
  let [best, bestScore, score] = [0, 0, 0];
  scores.forEach((lineScore, index) => {
    score += lineScore - (scores[index - size] ?? 0);
    if (score > bestScore + 1e-6) [best, bestScore] = [Math.max(0, index - size + 1), score];
  });
  const missing = "The text to find is not in the file. Copy it exactly.";
  if (bestScore === 0) return missing;
  const from = Math.max(0, best - 1);
  const shown = lines.slice(from, best + size + 1).map((line) => line.slice(0, 200));
  return `${missing} The nearest lines, from line ${from + 1}:\n${fenced(shown.join("\n"))}`;
}
