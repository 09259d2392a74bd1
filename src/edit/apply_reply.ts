import { clip } from "../core/text.ts";
import { FileEdit } from "./edit_file.ts";
import { fenceLanguage } from "../syntax/languages/registry.ts";
import { type Reading, readReply } from "./reply/read_reply.ts";
import type { SourceFile } from "../syntax/scope.ts";
import type { Syntax } from "../syntax/parsers.ts";
import { intentOf, type Wishes } from "../packet/intent.ts";
import { allowedBy, Unusable } from "./reply/unusable.ts";

export type ReplyOutcome =
  | { kind: "edited"; files: { path: string; text: string }[]; warnings: string[] }
  | { kind: "unchanged"; warnings: string[] }
  | { kind: "cannot"; reason: string }
  /** `problem` is told to the model. */
  | { kind: "no_code"; problem: string };

const MAX_REASON_CHARS = 1000;

/** Turns a finished reply into the new text of the files that it changes: all of them, or none. */
export async function applyReply(
  syntax: Syntax,
  { reply, files, ...wishes }: Wishes & { reply: string; files: SourceFile[] },
): Promise<ReplyOutcome> {
  let reading: Reading | undefined;
  const edited: { path: string; text: string }[] = [];
  const warnings: string[] = [];
  try {
    reading = readReply(reply, files);
    for (const file of files) {
      const pieces = reading.pieces.filter((piece) => piece.file === file);
      if (pieces.length === 0) {
        if (file.text === null) warnings.push(`The reply did not create ${file.path}`);
        continue;
      }
      const isEmptyOnPurpose = file.text === null &&
        pieces.every(({ code, deliberate }) => deliberate && code.trim() === "");
      const edit = new FileEdit(file, intentOf(wishes, file), await syntax.parserFor(file));
      const text = isEmptyOnPurpose && /(^|\/)(__init__\.py|py\.typed|\.gitkeep)$/.test(file.path)
        ? ""
        : edit.apply(pieces);
      if (text !== file.text) edited.push({ path: file.path, text });
      warnings.push(...edit.warnings);
    }
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    const problem = error.key ? `${error.message} ${allowedBy(error.key)}` : error.message;
    return declined(reading) ?? { kind: "no_code", problem };
  }
  if (edited.length === 0) {
    const stray = warnings.length === 0 &&
      reading.pieces.find(({ file, code, hunks }) =>
        !hunks && code.split("\n").some((line) => !file.text?.includes(line.trim()))
      );
    if (stray) {
      warnings.push(
        `Its new lines have no place in ${stray.file.path}: write them inside the code to change.`,
      );
    }
    const isEcho = (reading.pieces.length > 0 || reading.leavesFile) && !reading.ambiguous;
    return declined(reading) ??
      (isEcho
        ? { kind: "unchanged", warnings }
        : { kind: "no_code", problem: whyEmpty(reply, reading, files) });
  }
  for (const name of reading.unlisted.slice(0, 3)) {
    warnings.push(`Ignored ${clip(name, 100)}, which \`files\` does not list`);
  }
  if (reading.cannot) warnings.push(`The model also wrote: ${clip(reading.cannot, 200)}`);
  return { kind: "edited", files: edited, warnings: [...new Set(warnings)] };
}

function declined(reading: Reading | undefined): ReplyOutcome | undefined {
  if (reading?.cannot === undefined) return undefined;
  return { kind: "cannot", reason: clip(reading.cannot || "No reason was given.", MAX_REASON_CHARS) };
}

function whyEmpty(reply: string, { unlisted, ambiguous, lines }: Reading, files: SourceFile[]): string {
  const fences = files.map(({ path }) => `\`\`\`${fenceLanguage(path)} path=${path}`).join(" or ");
  const cause = unlisted[0] !== undefined
    ? `${clip(unlisted[0], 100)} may not be changed`
    : ambiguous
    ? "The reply does not say which file its code is for"
    : reply.trim() !== "" && lines.join("").trim() === ""
    ? "The reply holds only reasoning, and no answer after it"
    : "The reply holds no code";
  return `${cause}. Answer with a fenced block that opens with ${fences}`;
}
