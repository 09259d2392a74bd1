import { isRecord, parseJson } from "../../core/json.ts";
import { isProse } from "./elision.ts";
import { type Hunk, readHunks } from "./hunks.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { type FencedBlock, readBlocks, withoutReasoning } from "./blocks.ts";
import { CANNOT_FILE, fileNamed, guessFile, nameOf } from "./paths.ts";
import type { SourceFile } from "../../syntax/scope.ts";

/** Code, or hunks, meant for one file. */
export interface ReplyPiece {
  file: SourceFile;
  code: string;
  hunks?: Hunk[];
  /** The reply names the file, or brings the block in as a correction. */
  deliberate: boolean;
  /** Missing where the reply has no fences. */
  block?: FencedBlock;
}

export interface Reading {
  pieces: ReplyPiece[];
  /** Why the model declines. */
  cannot?: string;
  /** Files that the reply writes but the packet does not list. */
  unlisted: string[];
  /** Some block could be for any of several files. */
  ambiguous: boolean;
  /** The reply after its reasoning. */
  lines: string[];
}

export const CORRECTS =
  /\b(wait|actually|oops|sorry|mistake|correction|corrected|revised|forgot|final version)\b/i;
/** Each piece costs a parse of its file. */
const MAX_BLOCKS = 64;

/** Sorts a reply's content by the file that it is for. Needs no parser. */
export function readReply(reply: string, files: readonly SourceFile[]): Reading {
  const answer = withoutReasoning(reply);
  const lines = answer.split("\n");
  const reading: Reading = { pieces: [], unlisted: [], ambiguous: false, lines };
  const add = (name: string | undefined, content: Content, block?: FencedBlock): void => {
    const file = name === undefined
      ? guessFile(block ?? bareBlock(content.code), files)
      : fileNamed(name, files);
    const deliberate = name !== undefined || !!content.hunks || CORRECTS.test(block?.intro.slice(-400) ?? "");
    if (file) reading.pieces.push({ ...content, file, deliberate, block });
    else if (name?.includes(CANNOT_FILE)) reading.cannot ??= content.code.trim();
    else if (name !== undefined) reading.unlisted.push(name);
    else reading.ambiguous ||= files.length > 1;
  };

  const onlyMarkdown = files.every(({ path }) => languageOf(path).resembles === "fences");
  const fenced = readBlocks(lines, onlyMarkdown).slice(0, MAX_BLOCKS);
  for (const block of fenced.length > 0 ? fenced : [bareBlock(answer)]) {
    const { name, code } = nameOf(block, files);
    const source = fenced.length > 0 ? block : undefined;
    const named = name === undefined ? files.length === 1 ? files[0] : undefined : fileNamed(name, files);
    const resembles = named && languageOf(named.path).resembles;
    const calls = name !== undefined && resembles === "calls" ? [] : readCalls(code, files);
    const quotesMarkers = /^<{7} SEARCH/m.test(named?.text ?? "");
    const groups = calls.length > 0 || quotesMarkers || resembles === "hunks"
      ? []
      : readHunks(code, block.info);
    for (const call of calls) add(call.name, call, source);
    for (const { name: own, hunks } of groups) add(own ?? name, { code, hunks }, source);
    if (calls.length + groups.length > 0) continue;
    if (!source && name === undefined && code.trimStart().startsWith(CANNOT_FILE.replace(".md", ""))) {
      reading.cannot = code.trim().replace(/^\S+\s*/, "");
    } else if (source || (code.trim() !== "" && !isProse(code))) {
      add(name, { code: withoutLineNumbers(code, named?.text) }, source);
    }
  }
  return reading;
}

const bareBlock = (code: string): FencedBlock => ({ info: "", code, intro: "", closed: false, nextLine: 0 });

/** Drops the numbers of a listing whose lines count up, unless the file itself is such a list. */
function withoutLineNumbers(code: string, original?: string | null): string {
  const number = /^ {0,6}(\d+)(?: ?[:|] ?|\t|$)/;
  const lines = code.trimEnd().split("\n");
  const first = Number(number.exec(lines[0]!)?.[1]);
  const counts = lines.length > 1 &&
    lines.every((line, index) => Number(number.exec(line)?.[1]) === first + index);
  if (
    !counts || lines.every((line) => /^\s*\d+$/.test(line)) || number.test(original?.split("\n", 1)[0] ?? "")
  ) return code;
  return lines.map((line) => line.replace(number, "")).join("\n");
}

type Content = Pick<ReplyPiece, "code" | "hunks">;
type Call = Content & { name: string };

/** Tool calls that write or edit a file, which models trained on tools print as JSON. */
function readCalls(text: string, files: readonly SourceFile[]): Call[] {
  const read = (fields: unknown, inCall = false): Call[] => {
    if (Array.isArray(fields)) return fields.flatMap((entry) => read(entry, inCall));
    if (!isRecord(fields)) return [];
    const pick = (...keys: string[]): string | undefined =>
      keys.map((key) => fields[key]).find((found) => typeof found === "string");
    const inner = fields.arguments ?? fields.parameters ?? fields.function ?? fields.tool_calls ??
      fields.files;
    if (inner) {
      return inCall && fields.files
        ? []
        : read(typeof inner === "string" ? parseJson(inner) : inner, !fields.files);
    }
    const name = pick("path", "file_path", "filename", "file");
    const code = pick("content", "contents", "code", "text", "new_string", "new_str", "new");
    const old = pick("old_string", "old_str", "old");
    if (name === undefined || code === undefined || !(inCall || fileNamed(name, files))) return [];
    const hunks = old === undefined ? undefined : [{ before: old.split("\n"), after: code.split("\n") }];
    return [{ name, code: code.replaceAll("\r\n", "\n"), hunks }];
  };
  return text.split(/<\/?tool_call>|\[TOOL_CALLS\]/).flatMap((part) =>
    /^\s*[{[]/.test(part) ? read(parseJson(part)) : []
  );
}
