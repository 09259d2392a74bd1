import { describeMiss, findLines, replaceExact, replaceLines } from "../lines/replace.ts";
import { knownLines } from "../../text/spans.ts";
import { Unusable } from "./unusable.ts";

/** Lines to find, and the lines to put in their place. */
export interface Hunk {
  before: string[];
  after: string[];
  /** A diff's own line number, which only breaks ties: models count badly. */
  near?: number;
  /** A line above it, such as the first of its function, which breaks ties too. */
  below?: string;
}

/** The hunks that follow one file name, or none. */
export interface HunkGroup {
  name?: string;
  hunks: Hunk[];
}

/** Each hunk is a pass over the file. */
const MAX_HUNKS = 200;

const SEARCH = /^(?:<{3,9} ?(?:SEARCH|ORIGINAL|FIND)|-{3,9} ?SEARCH)\b>?[^\d\n]{0,20}(\d+)?[\d\s()-]*$/;
const DIVIDER = /^={3,9}\s*$/;
const REPLACE = /^(?:>{5,9}\s*$|[>+]{3,9} ?(?:REPLACE|UPDATED)\s*$)/;
const LINE_HINT = /^:(start|end)_line: ?(\d+)\s*$/;
/** gpt-oss's own format. */
export const ENVELOPE = /^(?:.*\bapply_patch\b.*\n?)?\*{3} (?:Begin Patch|(?:Update|Add) File: )/m;

/**
 * Reads search-and-replace markers, a patch envelope or a unified diff; empty when the code is none of them.
 * The `original` shows a diff that does not say that it is one.
 */
export function readHunks(code: string, info: string, original = ""): HunkGroup[] {
  const lines = code.trimEnd().split("\n");
  if (ENVELOPE.test(code)) return readEnvelope(lines);
  if (lines.some((line) => SEARCH.test(line))) return readMarkers(lines);
  const isDiff = /^(diff|patch|udiff)\b/.test(info)
    ? lines.some((line) => /^[+-]/.test(line))
    : /^(diff --git |--- .*\n\+\+\+ |@@( .*)?\n)/.test(code.trimStart()) || isUnmarkedDiff(lines, original);
  return isDiff ? readDiff(lines) : [];
}

/** Whether lines that open with a sign are a diff's, and no entries of a list. */
function isUnmarkedDiff(lines: string[], original: string): boolean {
  const known = knownLines(original);
  const signed = (sign: string): string[] =>
    lines.filter((line) => line[0] === sign && !known.has(line.trim()));
  const [added, removed] = [signed("+"), signed("-")];
  const context = lines.filter((line) => /^[^+-]/.test(line));
  const old = new Set(original.split("\n"));
  const isShifted = context.every((line) => line[0] === " ") &&
    context.some((line) => old.has(line.slice(1)) && !old.has(line));
  const quotesOld = removed.some((line) => /\w/.test(line) && known.has(line.slice(1).trim()));
  const onlyAdds = context.length > 0 && context.every((line) => known.has(line.trim())) &&
    !/^\+/m.test(original) &&
    added.some((line) => /^\+( {2}|\t|\p{L})/u.test(line));
  return added.length > 0 ? quotesOld || isShifted || onlyAdds : quotesOld && isShifted;
}

function readMarkers(lines: string[]): HunkGroup[] {
  const groups: HunkGroup[] = [];
  let name: string | undefined;
  let side: string[] | undefined;
  // Only the longest divider counts, since a shorter one may underline a heading.
  const width = Math.min(
    7,
    Math.max(...lines.filter((line) => DIVIDER.test(line)).map((line) => line.length)),
  );
  for (const line of lines) {
    const hunk = groups.at(-1)?.hunks[0];
    const [opening, hint] = [SEARCH.exec(line), LINE_HINT.exec(line)];
    const isOpening = side?.length === 0 && side === hunk?.before;
    if (opening) {
      groups.push({ name, hunks: [{ before: side = [], after: [], near: Number(opening[1]) || undefined }] });
    } else if (isOpening && hint) hunk!.near ??= Number(hint[2]);
    else if (isOpening && hunk!.near && /^-{7}$/.test(line)) continue;
    else if (side && side === hunk?.before && DIVIDER.test(line) && line.length >= width) side = hunk.after;
    else if (side && side === hunk?.after && REPLACE.test(line)) side = undefined;
    else if (side) side.push(line);
    else name = /^(?:path=)?(\S+\.\w+)$/.exec(line.slice(0, 400).trim())?.[1] ?? name;
  }
  if (side) throw new Unusable("A SEARCH block is not closed. End each with ======= and >>>>>>> REPLACE.");
  return groups;
}

function readEnvelope(lines: string[]): HunkGroup[] {
  const end = lines.findLastIndex((line) => line.startsWith("*** End Patch"));
  if (end < 0) throw new Unusable("The patch is not closed. End it with *** End Patch.");
  const text = lines.slice(0, end).join("\n").replace(
    /^\*{3} End Patch[^]*?\*{3} Begin Patch\n|^\*{3} End of File\n?/gm,
    "",
  );
  return text.split(/^\*{3} (?=\w+ (?:File|to): )/m).slice(1).flatMap((section) => {
    const [head, ...body] = section.trimEnd().split("\n");
    const [, action, name] = /^(\w+) \w+: (.*)/.exec(head!)!;
    if (action !== "Update" && action !== "Add") {
      throw new Unusable("A patch cannot move or delete a file. Change only the files' content.");
    }
    const hunks = readDiff(body).flatMap((group) => group.hunks);
    return { name, hunks };
  });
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
        const below = isHeader && !near ? line.replace(/^@@|@@$/g, "").trim() : "";
        // Of a class's line and its method's, the first says more.
        if (hunk && hunk.before.length + hunk.after.length === 0) hunk.below ||= below;
        else groups.at(-1)!.hunks.push(hunk = { before: [], after: [], near, below });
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
  for (const { before, after, near, below } of hunks) {
    if (text.trim() === "" && before.join("").trim() === "") {
      text = `${after.join("\n")}\n`;
      continue;
    }
    const lines = text.split("\n");
    const places = before.length > 0 ? findLines(lines, before) : [];
    const anchors = below ? [...lines.keys()].filter((at) => lines[at]!.trim().startsWith(below)) : [];
    const choices = [
      places,
      places.filter((at) => within.some(([first, last]) => at < last && at + before.length >= first)),
      places.filter((at) => at + 1 === near),
      places.filter((at) => anchors.length === 1 && at >= anchors[0]!).slice(0, 1),
    ];
    const place = choices.find((found) => found.length === 1)?.[0];
    if (place !== undefined) {
      text = replaceLines(lines, place, before, after).join("\n");
      continue;
    }
    if ((near !== undefined || below) && places.length === 0) {
      throw new Unusable(describeMiss(lines, before));
    }
    const result = replaceExact(text, before.join("\n"), after.join("\n"));
    if (result.kind === "missed") throw new Unusable(result.problem);
    text = result.text;
  }
  return text;
}
