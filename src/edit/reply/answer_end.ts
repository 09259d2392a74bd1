import { findElision } from "./elision.ts";
import { bracketsBalance } from "../../syntax/faults.ts";
import { isTestPath } from "../../syntax/languages/registry.ts";
import { splitSymbol } from "../../syntax/outline.ts";
import { CORRECTS, type Reading, readReply, type ReplyPiece } from "./read_reply.ts";
import { readBlocks } from "./blocks.ts";
import { definedNames, nameOf } from "./paths.ts";
import { scopeOf, type SourceFile } from "../../syntax/scope.ts";
import { indentOf, knownLines, wordsOf } from "../../text/spans.ts";
import { Unusable } from "./unusable.ts";

/** Enough of what follows the answer to tell an explanation from "Wait, that is wrong". */
const LOOK_AHEAD_CHARS = 20;
const CONTINUES =
  /\b(and|also|then|next|now|but|however|additionally|don't|you('ll| will)? need|add|make sure)\b/i;
const DRAFTS = /\b(try|maybe|perhaps|hmm|draft|first|original|current(ly)?|before|let me|wrong)\b/i;
const BUILT_IN = wordsOf(
  `if elif for while switch catch return and or not in with assert yield await match function
  func fn def sizeof self this super len range str int float bool list dict set tuple sorted reversed enumerate zip
  map filter sum min max abs round any all isinstance print open iter next ord chr divmod pow type repr make append
  panic string byte rune int64 float64 copy delete Some Ok Err Math Number String Array Object JSON Map Set Date
  Promise RegExp Boolean Integer System parseInt parseFloat isNaN console`,
);

/**
 * Whether the closed blocks so far surely hold the whole answer for every file, so that generation can stop.
 * `names` are the definitions that the model was asked for.
 */
export function answerIsComplete(replySoFar: string, files: SourceFile[], names: string[]): boolean {
  if (replySoFar.split("```", 3).length < 3 || files.length === 0) return false;
  let reading: Reading;
  try {
    reading = readReply(replySoFar, files);
  } catch (error) {
    if (error instanceof Unusable) return false;
    throw error;
  }
  const { pieces, lines } = reading;
  const answers = files.map((file) => pieces.find((piece) => piece.file === file));
  if (reading.cannot !== undefined || !answers.every((piece) => piece && isWholeAnswer(piece, names))) {
    return false;
  }
  // A model that goes on to copy the tests that it was shown has nothing more to say.
  const { name } = nameOf(readBlocks(lines, false).at(-1) ?? answers[0]!.block!, files);
  if (name !== undefined && isTestPath(name) && reading.unlisted.includes(name)) return true;
  if (pieces.some((piece) => piece.deliberate && !answers.includes(piece))) return false;
  const rest = lines.slice(Math.max(...answers.map((piece) => piece!.block!.nextLine))).join("\n")
    .trimStart();
  if (/^(`|~)[^\n]*$/.test(rest) || rest.length < LOOK_AHEAD_CHARS) return false;
  return !CORRECTS.test(rest) && !CONTINUES.test(rest.slice(0, LOOK_AHEAD_CHARS)) &&
    !files.some(({ path }) => rest.slice(0, 200).split("\n", 1)[0]!.includes(path.split("/").at(-1)!));
}

function isWholeAnswer({ file, code, hunks, block }: ReplyPiece, names: string[]): boolean {
  const original = file.text ?? "";
  if (!block?.closed || hunks || DRAFTS.test(block.intro)) return false;
  if (!bracketsBalance(code) || findElision(code, original)) return false;
  const scope = scopeOf(file.targets);
  const known = knownLines(original);
  const lines = code.split("\n");
  const isNew = (line: string): boolean => line.trim() !== "" && !known.has(line.trim());
  if (scope.ranges.length > 0 || !lines.some(isNew) || !isSelfContained(code, original)) return false;

  const [had, has] = [definedNames(original), definedNames(code)];
  const count = (all: string[], name: string): number => all.filter((other) => other === name).length;
  if (scope.whole) {
    // Only the file anew is surely all: more definitions may follow a few.
    const given = new Set(has);
    const asked = names.flatMap((name) => splitSymbol(name).slice(-1)).filter((name) =>
      wordsOf(original).has(name)
    );
    return given.size > 0 && [...had, ...asked].every((name) => given.has(name)) &&
      lines.length >= known.size / 2;
  }
  return scope.symbols.every((symbol) => {
    const name = splitSymbol(symbol).at(-1)!;
    const needed = symbol === name ? count(had, name) : 1;
    const start = lines.findIndex((line) => definedNames(line).includes(name));
    const depth = indentOf(lines[start] ?? "").length;
    const end = lines.findIndex((line, index) =>
      index > start && /\w/.test(line) && indentOf(line).length <= depth
    );
    return start >= 0 && count(has, name) >= needed &&
      lines.slice(start, end < 0 ? undefined : end).some(isNew);
  });
}

/** Whether all that the code calls is at hand, so that no helper or import can be yet to come. */
function isSelfContained(code: string, original: string): boolean {
  const bare = code.replace(/"[^"\n]*"|'[^'\n]*'|(#|\/\/) .*/g, "");
  const used = /(?<![\w.:>])(?:[A-Za-z_]\w*(?=\(|\.\w|::)|[A-Z][A-Z\d_]{2,}\b(?! ?=))/g;
  const imports = code.match(/^[ \t]*(import|from|use|using|require)\b.*|^\t"[\w/.]+"$/gm)?.join(" ") ?? "";
  const atHand = [
    BUILT_IN,
    wordsOf(original),
    wordsOf(`${bare.replace(used, "")} ${imports}`),
    new Set(definedNames(code)),
  ];
  return (bare.match(used) ?? []).every((name) =>
    /(Error|Exception)$/.test(name) || atHand.some((words) => words.has(name))
  );
}
