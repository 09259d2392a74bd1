import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { type FileChange, isExecutable } from "../workspace/change.ts";
import { diffLines, type LineChange } from "./line_diff.ts";
import { decodeSource, isBinary } from "./encoding.ts";

// A patch is built in "latin1" strings, one character for each byte, so it is exact in any encoding.

/** The changes as one patch that `git apply` takes. */
export function unifiedPatch(changes: readonly FileChange[], contextLines = 3): Uint8Array {
  return new Uint8Array(
    Buffer.from(changes.map((change) => filePatch(change, contextLines)).join(""), "latin1"),
  );
}

/** The same for a reader. Bytes that are not UTF-8 do not survive it. */
export const patchText = (changes: readonly FileChange[], contextLines?: number): string =>
  new TextDecoder().decode(unifiedPatch(changes, contextLines));

const hunkLines = (patch: string, marked: RegExp): string[] =>
  patch.split(/^diff --git .*\n/m).flatMap((file) => /^@@[^]*/m.exec(file)?.[0].match(marked) ?? []);

/** The lines that a patch adds, without their marks. */
export const addedLines = (patch: string): string[] => hunkLines(patch, /(?<=^\+).*/gm);

/** The lines of the old files that a patch shows: those that it removes, and those around its changes. */
export const oldLines = (patch: string): string[] => hunkLines(patch, /(?<=^[- ]).*/gm);

/** How many lines a change adds and removes; none for a binary file. */
export function countLines(change: FileChange): { added: number; removed: number } {
  const counts = { added: 0, removed: 0 };
  const sides = [change.before, change.after];
  if (sides.some((bytes) => bytes && isBinary(bytes))) return counts;
  const [before, after] = sides.map((bytes) =>
    linesOf(bytes?.includes(0) ? decodeSource(bytes, change.path) : rawText(bytes))
  );
  for (const { from, to, newFrom, newTo } of diffLines(before!, after!)) {
    counts.added += newTo - newFrom;
    counts.removed += to - from;
  }
  return counts;
}

const rawText = (bytes: Uint8Array | null): string => bytes ? Buffer.from(bytes).toString("latin1") : "";

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function filePatch({ path, before, after, mode }: FileChange, contextLines: number): string {
  const isSame = before === after || (before && after && Buffer.compare(before, after) === 0);
  const changesMode = before && after && mode !== undefined;
  if (isSame && !changesMode) return "";
  const [oldName, newName] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  let header = `diff --git ${oldName} ${newName}\n`;
  const gitMode = isExecutable(mode) ? "100755" : "100644";
  if (!before) header += `new file mode ${gitMode}\n`;
  if (!after) header += `deleted file mode ${gitMode}\n`;
  // Git knows two modes, and a change has a mode only when that bit flips.
  if (changesMode) header += `old mode ${gitMode === "100755" ? "100644" : "100755"}\nnew mode ${gitMode}\n`;
  if (isSame) return header;
  if (before?.includes(0) || after?.includes(0)) {
    return `${header}index ${blobId(before)}..${blobId(after)}\nGIT binary patch\n` +
      binaryLiteral(after) + binaryLiteral(before);
  }
  const body = hunks(linesOf(rawText(before)), linesOf(rawText(after)), contextLines);
  if (!body) return header;
  const label = (name: string, exists: unknown): string =>
    !exists ? "/dev/null" : name.includes(" ") ? `${name}\t` : name;
  return `${header}--- ${label(oldName, before)}\n+++ ${label(newName, after)}\n${body}`;
}

/** A name as git writes it with `core.quotePath` off. */
function quoted(name: string): string {
  const raw = Buffer.from(name).toString("latin1");
  const escaped = raw.replace(
    /[^ -~\x80-\xff]|["\\]/g,
    (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === raw ? raw : `"${escaped}"`;
}

function hunks(before: string[], after: string[], contextLines: number): string {
  const groups: LineChange[][] = [];
  for (const change of diffLines(before, after)) {
    const group = groups.at(-1);
    if (group && change.from - group.at(-1)!.to <= 2 * contextLines) group.push(change);
    else groups.push([change]);
  }
  const marked = (mark: string, lines: string[]): string =>
    lines.map((line) => mark + line + (line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n")).join(
      "",
    );
  const range = (from: number, to: number): string => `${to > from ? from + 1 : from},${to - from}`;
  return groups.map((group) => {
    const [first, last] = [group[0]!, group.at(-1)!];
    const lead = Math.min(contextLines, first.from);
    const trail = Math.min(contextLines, before.length - last.to);
    let at = first.from - lead;
    let text = `@@ -${range(at, last.to + trail)} +${range(first.newFrom - lead, last.newTo + trail)} @@\n`;
    for (const { from, to, newFrom, newTo } of group) {
      text += marked(" ", before.slice(at, from)) + marked("-", before.slice(from, to)) +
        marked("+", after.slice(newFrom, newTo));
      at = to;
    }
    return text + marked(" ", before.slice(at, at + trail));
  }).join("");
}

const blobId = (bytes: Uint8Array | null): string =>
  bytes ? createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex") : "0".repeat(40);

const BASE_85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/** Git's form for a whole binary file: deflated, then up to 52 bytes a line in base 85, led by their count. */
function binaryLiteral(bytes: Uint8Array | null): string {
  const packed = deflateSync(bytes ?? new Uint8Array());
  let text = `literal ${bytes?.length ?? 0}\n`;
  for (let start = 0; start < packed.length; start += 52) {
    const line = Buffer.alloc(52);
    const length = packed.copy(line, 0, start);
    text += BASE_85[9 + length];
    for (let at = 0; at < length; at += 4) {
      const word = line.readUInt32BE(at);
      for (let power = 4; power >= 0; power--) text += BASE_85[Math.floor(word / 85 ** power) % 85];
    }
    text += "\n";
  }
  return `${text}\n`;
}
