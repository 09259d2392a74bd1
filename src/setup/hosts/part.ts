import { isDeepStrictEqual } from "node:util";
import { SERVER_NAME } from "./hosts.ts";
import { readJsonEntry, writeJsonEntry } from "./json_entry.ts";
import { readTomlEntry, writeTomlEntry } from "./toml_entry.ts";

/** Lex's share of a file that others write too: a marked block, or its entry in the table of servers. */
export type SharedPart = { kind: "block" } | { kind: "json" | "toml"; section: string };

// `local-executor` 0.1 used the same marks, so its block is replaced where it stands.
const START = "<!-- lex:start -->";
const END = "<!-- lex:end -->";
const BOM = "\ufeff";

/** The marks count only on lines of their own, so that a sentence about them is no block. */
function findBlock(text: string): { from: number; to: number; body: string } | undefined {
  const marks = [...text.matchAll(/^<!-- lex:(?:start|end) -->(?=[ \t]*\r?$)/gm)];
  const [start, end] = marks;
  if (!start) return undefined;
  if (marks.length !== 2 || start[0] !== START || end?.[0] !== END) {
    throw new Error(`it does not hold one ${START} followed by one ${END}`);
  }
  const body = text.slice(start.index + START.length, end.index).replaceAll("\r\n", "\n").trim();
  return { from: start.index, to: end.index + END.length, body };
}

function writeBlock(text: string, body: unknown): string {
  const found = findBlock(text);
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const block = `${START}\n${body}\n${END}`.replaceAll("\n", lineEnd);
  if (!found) {
    const gap = text === "" ? "" : lineEnd.repeat(text.endsWith("\n") ? 1 : 2);
    return body === undefined ? text : text + gap + block + lineEnd;
  }
  const [before, after] = [text.slice(0, found.from), text.slice(found.to)];
  if (body !== undefined) return before + block + after;
  return before.replace(/(?<=\n)\r?\n$/, "") + after.replace(/^[ \t]*\r?\n/, "");
}

/** Undefined when the file does not hold the part. Throws when the file cannot be understood. */
export function readPart(content: string, part: SharedPart): unknown {
  const text = content.replace(/^\ufeff/, "");
  if (part.kind === "block") return findBlock(text)?.body;
  return (part.kind === "json" ? readJsonEntry : readTomlEntry)(text, part.section, SERVER_NAME);
}

/** The file with `value` as its part, or without the part when undefined. */
export function writePart(content: string, part: SharedPart, value: unknown): string {
  if (content.startsWith(BOM)) return BOM + writePart(content.slice(1), part, value);
  if (isDeepStrictEqual(readPart(content, part), value)) return content;
  const written = part.kind === "block"
    ? writeBlock(content, value)
    : (part.kind === "json" ? writeJsonEntry : writeTomlEntry)(content, part.section, SERVER_NAME, value);
  if (!isDeepStrictEqual(readPart(written, part), value)) {
    throw new Error("lex cannot edit its layout safely");
  }
  return written;
}
