import { describeMiss, findLines, replaceExact, replaceLines } from "../lines/replace.ts";
import { Unusable } from "./unusable.ts";

/** Lines to find, and the lines to put in their place. */
export interface Hunk {
  before: string[];
  after: string[];
  /** A diff's own line number, which only breaks ties: models count badly. */
  near?: number;
}

/** The hunks that follow one file name, or none. */
export interface HunkGroup {
  name?: string;
  hunks: Hunk[];
}

/** Each hunk is a pass over the file. */
const MAX_HUNKS = 200;

const SEARCH = /^<{5,9} ?(SEARCH|ORIGINAL|FIND)\s*$/;
const DIVIDER = /^={5,9}\s*$/;
const REPLACE = /^>{5,9}( ?(REPLACE|UPDATED))?\s*$/;

/** Reads search-and-replace markers or a unified diff; empty when the code is neither. */
export function readHunks(code: string, info: string): HunkGroup[] {
  const lines = code.split("\n");
  if (lines.some((line) => SEARCH.test(line))) return readMarkers(lines);
  const isDiff = /^(diff|patch|udiff)\b/.test(info)
    ? lines.some((line) => /^[+-]/.test(line))
    : /^(diff --git |--- .*\n\+\+\+ |@@ .*@@)/.test(code.trimStart());
  return isDiff ? readDiff(code.trimEnd().split("\n")) : [];
}

function readMarkers(lines: string[]): HunkGroup[] {
  const groups: HunkGroup[] = [];
  let name: string | undefined;
  let side: string[] | undefined;
  for (const line of lines) {
    const hunk = groups.at(-1)?.hunks[0];
    if (SEARCH.test(line)) groups.push({ name, hunks: [{ before: side = [], after: [] }] });
    else if (side && side === hunk?.before && DIVIDER.test(line)) side = hunk.after;
    else if (side && side === hunk?.after && REPLACE.test(line)) side = undefined;
    else if (side) side.push(line);
    else name = /^(?:path=)?(\S+\.\w+)$/.exec(line.slice(0, 400).trim())?.[1] ?? name;
  }
  if (side) throw new Unusable("A SEARCH block is not closed. End each with ======= and >>>>>>> REPLACE.");
  return groups;
}

function readDiff(lines: string[]): HunkGroup[] {
  const groups: HunkGroup[] = [{ hunks: [] }];
  let hunk: Hunk | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    if (line.startsWith("--- ") && lines[index + 1]?.startsWith("+++ ")) {
      groups.push({ name: lines[++index]!.slice(4).split("\t")[0], hunks: [] });
      hunk = undefined;
    } else if (!/^(diff --git |index \w+\.\.|(new|deleted) file mode |\\ No newline)/.test(line)) {
      const isHeader = line.startsWith("@@");
      if (isHeader || !hunk) {
        const near = Number(/^@@ -(\d+)/.exec(line)?.[1]) || undefined;
        groups.at(-1)!.hunks.push(hunk = { before: [], after: [], near });
      }
      if (isHeader) continue;
      const text = /^[ +-]/.test(line) ? line.slice(1) : line;
      if (!line.startsWith("+")) hunk.before.push(text);
      if (!line.startsWith("-")) hunk.after.push(text);
    }
  }
  return groups.filter(({ hunks }) => hunks.length > 0);
}

/** `within`: the lines that the packet names, which settle a text that occurs twice. */
export function applyHunks(original: string, hunks: readonly Hunk[], within: [number, number][]): string {
  if (hunks.length > MAX_HUNKS) {
    throw new Unusable(`The reply has over ${MAX_HUNKS} edits. Send fewer, larger ones.`);
  }
  let text = original;
  for (const { before, after, near } of hunks) {
    if (text.trim() === "" && before.join("").trim() === "") {
      text = `${after.join("\n")}\n`;
      continue;
    }
    const lines = text.split("\n");
    const places = before.length > 0 ? findLines(lines, before) : [];
    const choices = [
      places,
      places.filter((at) => within.some(([first, last]) => at < last && at + before.length >= first)),
      places.filter((at) => at + 1 === near),
    ];
    const place = choices.find((found) => found.length === 1)?.[0];
    if (place !== undefined) {
      text = replaceLines(lines, place, before, after).join("\n");
      continue;
    }
    if (near !== undefined && places.length === 0) throw new Unusable(describeMiss(lines, before));
    const result = replaceExact(text, before.join("\n"), after.join("\n"));
    if (result.kind === "missed") throw new Unusable(result.problem);
    text = result.text;
  }
  return text;
}
