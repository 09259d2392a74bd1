import { isProse, saysUnchanged } from "./elision.ts";
import { ENVELOPE, type Hunk, readHunks } from "./hunks.ts";
import { isFenceOf, languageOf } from "../../syntax/languages/registry.ts";
import { FENCE, type FencedBlock, readBlocks } from "./blocks.ts";
import { readFileCalls } from "./file_calls.ts";
import { withoutLineNumbers } from "./line_numbers.ts";
import { CANNOT_FILE, fileNamed, guessFile, nameOf } from "./paths.ts";
import { withoutLeak, withoutReasoning } from "./reasoning.ts";
import { looksLikeCall } from "./recover_calls.ts";
import type { SourceFile } from "../../syntax/scope.ts";
import { knownLines } from "../../text/spans.ts";
import { Unusable } from "./unusable.ts";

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
  /** Some block says that its file needs no change. */
  leavesFile: boolean;
  /** Some block could be for any of several files. */
  ambiguous: boolean;
  /** The reply after its reasoning. */
  lines: string[];
}

export const CORRECTS =
  /\b(wait|actually|oops|sorry|mistake|correction|corrected|revised|forgot|final version)\b/i;
/** Each piece costs a parse of its file. */
const MAX_BLOCKS = 64;

type Content = Pick<ReplyPiece, "code" | "hunks">;

/** Sorts a reply's content by the file that it is for. Needs no parser. */
export function readReply(reply: string, files: readonly SourceFile[]): Reading {
  const answer = withoutReasoning(reply);
  const lines = answer.split("\n");
  const reading: Reading = { pieces: [], unlisted: [], leavesFile: false, ambiguous: false, lines };
  const add = (name: string | undefined, content: Content, block?: FencedBlock): void => {
    const file = name === undefined
      ? guessFile(block ?? bareBlock(content.code), files)
      : fileNamed(name, files);
    const deliberate = name !== undefined || !!content.hunks || CORRECTS.test(block?.intro.slice(-400) ?? "");
    if (file?.text && !content.hunks && saysUnchanged(content.code)) reading.leavesFile = true;
    else if (file) reading.pieces.push({ ...cleaned(content, file.text ?? ""), file, deliberate, block });
    else if (name?.includes(CANNOT_FILE)) reading.cannot ??= content.code.trim();
    else if (name !== undefined) reading.unlisted.push(name);
    else reading.ambiguous ||= files.length > 1;
  };

  const read = (block: FencedBlock, isFenced: boolean): void => {
    const { name, code } = nameOf(block, files);
    const source = isFenced ? block : undefined;
    const named = name === undefined ? files.length === 1 ? files[0] : undefined : fileNamed(name, files);
    const resembles = named && languageOf(named.path).resembles;
    // In a block, a call or an envelope that does not open it is the file's own content.
    const mayCall = !isFenced || /^\s*[{[<]/.test(code);
    const calls = mayCall && !(name !== undefined && resembles === "calls") && readFileCalls(code, files);
    if (calls) return calls.forEach((call) => add(call.name ?? name, call, source));
    const quotesMarkers = /^<{7} SEARCH/m.test(named?.text ?? "") ||
      (isFenced && code.trimStart().search(ENVELOPE) > 0);
    const groups = quotesMarkers || resembles === "hunks"
      ? []
      : readHunks(code, block.info, named?.text ?? "");
    for (const { name: own, hunks } of groups) add(own ?? name, { code, hunks }, source);
    if (groups.length > 0) return;
    if (!source && name === undefined && code.trimStart().startsWith(CANNOT_FILE.replace(".md", ""))) {
      reading.cannot = code.trim().replace(/^\S+\s*/, "");
    } else if (source || (code.trim() !== "" && !isProse(code))) add(name, { code }, source);
  };

  const onlyMarkdown = files.every(({ path }) => languageOf(path).resembles === "fences");
  const fenced = readBlocks(lines, onlyMarkdown).slice(0, MAX_BLOCKS);
  // The fences after the start of a call or a patch are part of what it writes.
  const opening = lines.slice(0, lines.findIndex((line) => FENCE.test(line))).join("\n");
  if (
    fenced.length === 0 || looksLikeCall(opening) || ENVELOPE.test(opening) || /^<write\w+>$/m.test(opening)
  ) {
    try {
      read(bareBlock(answer), false);
    } catch (error) {
      if (fenced.length === 0 || !(error instanceof Unusable) || ENVELOPE.test(opening)) throw error;
    }
    if (reading.pieces.length > 0 || fenced.length === 0) return reading;
  }
  for (const block of fenced) read(withOwnTag(block, files), true);
  return reading;
}

const bareBlock = (code: string): FencedBlock => ({ info: "", code, intro: "", closed: false, nextLine: 0 });

/** The block, with a first line such as `python` or `python path=a.py` put back on its fence. */
function withOwnTag(block: FencedBlock, files: readonly SourceFile[]): FencedBlock {
  const [line, tag, rest] = /^([\w+#]+)( path=\S+)? *\n/.exec(block.code) ?? [];
  if (!line) return block;
  const word = tag!.toLowerCase();
  const isTagOf = ({ path, text }: SourceFile): boolean =>
    isFenceOf(word, path, text) ||
    (block.info === "" && /^(diff|text|plaintext|txt)$/.test(word));
  const isTag = files.some(isTagOf) && !files.some(({ text }) => knownLines(text ?? "").has(line.trim()));
  return rest || isTag
    ? { ...block, info: `${line.trim()} ${block.info}`.trim(), code: block.code.slice(line.length) }
    : block;
}

/** The content without what models and servers leave in it by accident. */
function cleaned({ code, hunks }: Content, original: string): Content {
  const unnumbered = (lines: string[]): string[] => withoutLineNumbers(lines, original);
  if (!hunks) {
    return { code: unnumbered(withoutLeak(code.replace(/^\ufeff/, ""), original).split("\n")).join("\n") };
  }
  return {
    code,
    hunks: hunks.map((hunk) => {
      const before = unnumbered(hunk.before);
      return before === hunk.before ? hunk : { ...hunk, before, after: unnumbered(hunk.after) };
    }),
  };
}
