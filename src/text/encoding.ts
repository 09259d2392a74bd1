import { Buffer, isUtf8 } from "node:buffer";
import { invalid } from "../core/errors.ts";
import { declaredEncoding, toBytes } from "./declared_encoding.ts";
import { diffLines } from "./line_diff.ts";

/** A label of the Encoding Standard, or `ascii` for a declared encoding that it lacks. */
type Encoding = string;

/** It gives every byte a character, and so carries an undeclared Latin-1, Shift JIS and the like unharmed. */
const LEGACY = "windows-1252";

/** A file cut into lines. `raw` and `ends` hold code units: bytes, or pairs of them for UTF-16. */
interface Layout {
  mark: Uint8Array;
  encoding: Encoding;
  isDeclared?: boolean;
  raw: string[];
  ends: string[];
  lines: string[];
}

const MARKS: [number[], Encoding][] = [
  [[0xef, 0xbb, 0xbf], "utf-8"],
  [[0xff, 0xfe], "utf-16le"],
  [[0xfe, 0xff], "utf-16be"],
];

const NOT_ASCII = /[^\0-\x7f]/;

const markOf = (bytes: Uint8Array): [number[], Encoding] | undefined =>
  MARKS.find(([mark]) => mark.every((byte, index) => bytes[index] === byte));

const isWide = (encoding?: Encoding): boolean => encoding === "utf-16le" || encoding === "utf-16be";

export function isBinary(bytes: Uint8Array): boolean {
  if (!isWide(markOf(bytes)?.[1])) return bytes.includes(0);
  return bytes.length % 2 === 1 || Buffer.from(bytes).toString("utf16le").includes("\0");
}

/** A file's text, with LF line ends and no byte order mark. */
export const decodeSource = (bytes: Uint8Array, path: string): string => layOut(bytes, path).lines.join("\n");

/** The bytes for `text`. Lines that `original` already has keep their bytes; the others follow their neighbours. */
export function encodeSource(text: string, original: Uint8Array | null, path: string): Uint8Array {
  const old = layOut(original ?? new Uint8Array(), path);
  const declared = old.mark.length > 0 ? undefined : declaredEncoding(text);
  // A text that declares another encoding than before is saved in that one, all of it.
  const wanted = old.isDeclared || (declared && old.encoding === "utf-8")
    ? declared ?? "utf-8"
    : old.encoding;
  const isRecoded = wanted !== old.encoding;
  const lines = text.split("\n");
  const endNear = (index: number): string => old.ends[index] ?? old.ends.at(-1) ?? "\n";
  const parts: string[] = [];
  let at = 0;
  const keepUpTo = (index: number): void => {
    for (; at < index; at++) {
      parts.push(isRecoded ? encodeLine(old.lines[at]!, wanted, false, path) : old.raw[at]!, endNear(at));
    }
  };
  for (const { from, to, newFrom, newTo } of diffLines(old.lines, lines)) {
    keepUpTo(from);
    for (let index = newFrom; index < newTo; index++) {
      const near = Math.max(0, Math.min(from + index - newFrom, to - 1));
      const end = endNear(near);
      const line = end === "\r\n" ? lines[index]!.replace(/\r$/, "") : lines[index]!;
      const replacesLegacy = to > from && !isRecoded && !isWide(old.encoding) && isLegacy(old.raw[near]!);
      parts.push(encodeLine(line, wanted, replacesLegacy, path), end);
    }
    at = to;
  }
  keepUpTo(old.raw.length);
  parts.pop();
  const body = Buffer.from(parts.join(""), isWide(old.encoding) ? "utf16le" : "latin1");
  return new Uint8Array(Buffer.concat([old.mark, old.encoding === "utf-16be" ? body.swap16() : body]));
}

const isLegacy = (raw: string): boolean => NOT_ASCII.test(raw) && !isUtf8(Buffer.from(raw, "latin1"));

function layOut(bytes: Uint8Array, path: string): Layout {
  if (isBinary(bytes)) throw invalid(`${path} is a binary file`, "Name a text file.");
  const [markBytes, marked] = markOf(bytes) ?? [[], undefined];
  const mark = Uint8Array.from(markBytes);
  const body = Buffer.from(bytes.subarray(mark.length));
  const units = (marked === "utf-16be" ? body.swap16() : body).toString(
    isWide(marked) ? "utf16le" : "latin1",
  );
  const lineEnd = units.includes("\n") ? /\r?\n/g : /\r/g;
  const [raw, ends] = [units.split(lineEnd), units.match(lineEnd) ?? []];
  if (marked && isWide(marked)) return { mark, encoding: marked, raw, ends, lines: raw };

  const declared = marked ? undefined : declaredEncoding(units);
  const decoder = new TextDecoder(declared === "utf-8" ? LEGACY : declared ?? LEGACY);
  const isDeclared = !!declared && declared !== "utf-8";
  let [utf8Lines, legacyLines] = [0, 0];
  const lines = raw.map((line) => {
    if (!NOT_ASCII.test(line)) return line;
    if (isDeclared || isLegacy(line)) {
      legacyLines++;
      return decoder.decode(Buffer.from(line, "latin1"));
    }
    utf8Lines++;
    return Buffer.from(line, "latin1").toString("utf8");
  });
  const encoding = marked ?? declared ?? (legacyLines > utf8Lines ? LEGACY : "utf-8");
  return { mark, encoding, isDeclared, raw, ends, lines };
}

function encodeLine(line: string, encoding: Encoding, replacesLegacy: boolean, path: string): string {
  if (isWide(encoding) || !NOT_ASCII.test(line)) return line;
  if (encoding !== "utf-8" || replacesLegacy) {
    const bytes = [...line].map((character) => toBytes(character, encoding === "utf-8" ? LEGACY : encoding));
    if (!bytes.includes(undefined)) return bytes.join("");
    if (encoding !== "utf-8") {
      throw invalid(
        `${path} is not saved as UTF-8, and its encoding cannot hold "${
          [...line][bytes.indexOf(undefined)]
        }"`,
        "Write that character as an escape sequence, or convert the file to UTF-8.",
      );
    }
  }
  return Buffer.from(line).toString("latin1");
}
