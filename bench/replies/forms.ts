import { fenced } from "../../src/core/text.ts";
import { shifted } from "../../src/syntax/indent.ts";
import { ancestorsOf, indentOfItem, type Item } from "../../src/syntax/outline.ts";
import { countNewlines, indentBefore, insertion, lineStart } from "../../src/text/spans.ts";
import type { Change } from "./changes.ts";

const CONTEXT_LINES = 3;

export const wanted = ({ outline: { text }, at, line }: Change): string =>
  text.slice(0, at) + line + text.slice(at);

const block = ({ outline, path }: Change, code: string): string =>
  fenced(code.trimEnd(), `${outline.language.fence} path=${path}`);

/** The changed definition, with its comments and decorators. */
function indented(change: Change): string {
  const { outline, item, line } = change;
  return indentOfItem(outline, item) + wanted(change).slice(item.start, item.end + line.length);
}

/** The same at the left margin, as lex shows it. */
function flush({ outline, item, at, line }: Change, start = item.start): string {
  const margin = indentOfItem(outline, item);
  const added = insertion(at - 1, `\n${line.slice(line.startsWith(margin) ? margin.length : 0, -1)}`);
  return shifted(outline, { start, end: item.end }, margin, "", [added]);
}

function inOwners(change: Change): string {
  const { text, language } = change.outline;
  const wrapped = (inner: string, { code, body }: Item): string => {
    const head = (indentBefore(text, code.start) ?? "") + text.slice(code.start, body!.start);
    const tail = (indentBefore(text, body!.end) ?? "") + text.slice(body!.end, code.end);
    return language.block === "indent" ? `${head}\n${inner}` : `${head}\n${inner}\n${tail}`;
  };
  return ancestorsOf(change.item).filter(({ kind }) => kind !== "statement").reduce(
    wrapped,
    indented(change),
  );
}

/** The lines above and below the new one: three of each, or as many more as make the place unique. */
function around({ outline: { text }, at }: Change): [above: string[], below: string[]] {
  const [above, below] = [text.slice(0, at - 1).split("\n"), text.slice(at).trimEnd().split("\n")];
  const bare = (lines: string[]): string => `\n${lines.map((line) => line.trim()).join("\n")}\n`;
  const all = bare([...above, ...below]);
  for (let size = CONTEXT_LINES;; size++) {
    const sides: [string[], string[]] = [above.slice(-size), below.slice(0, size)];
    if (all.indexOf(bare(sides.flat())) === all.lastIndexOf(bare(sides.flat()))) return sides;
  }
}

function oldAndNew(change: Change): [string, string] {
  const [above, below] = around(change);
  return [[...above, ...below].join("\n"), [...above, change.line.trimEnd(), ...below].join("\n")];
}

function hunk(change: Change): string {
  const [above, below] = around(change).map((lines) => lines.map((line) => ` ${line}\n`).join(""));
  return `${above}+${change.line}${below}`;
}

function numbered(change: Change): string {
  const { text } = change.outline;
  const first = countNewlines(text.slice(0, lineStart(text, change.item.start))) + 1;
  return indented(change).split("\n").map((line, index) => `${first + index}|${line}`).join("\n");
}

interface Form {
  reply(change: Change): string;
  /** The packet names the file, and only its goal names the definition. */
  namesFile?: boolean;
}

/** The ways in which models send a right answer. */
export const FORMS: Record<string, Form> = {
  "alone": { reply: (change) => block(change, flush(change)) },
  "without its comments and decorators": {
    reply: (change) => `Here it is:\n\n${fenced(flush(change, change.item.code.start), "")}\n\nThat is all.`,
  },
  "indented, with line numbers": { reply: (change) => block(change, numbered(change)) },
  "in a shell of its class": { reply: (change) => block(change, inOwners(change)) },
  "in the whole file": { reply: (change) => block(change, wanted(change)) },
  "after a draft in the reasoning": {
    reply: (change) =>
      `<|channel>thought\n${block(change, flush({ ...change, line: change.line.replace("7", "8") }))}\n` +
      `<channel|>${block(change, flush(change))}`,
  },
  "search and replace": {
    reply: (change) =>
      block(change, `<<<<<<< SEARCH\n${oldAndNew(change).join("\n=======\n")}\n>>>>>>> REPLACE`),
  },
  "a patch envelope": {
    reply: (change) => `*** Begin Patch\n*** Update File: ${change.path}\n@@\n${hunk(change)}*** End Patch`,
  },
  "a shell of its class, for a file": { namesFile: true, reply: (change) => block(change, inOwners(change)) },
  "a diff with wrong line numbers, for a file": {
    namesFile: true,
    reply: (change) =>
      fenced(`--- a/${change.path}\n+++ b/${change.path}\n@@ -1,6 +1,7 @@\n${hunk(change)}`, "diff"),
  },
  "a call that edits, for a file": {
    namesFile: true,
    reply(change) {
      const [oldString, newString] = oldAndNew(change);
      return `[TOOL_CALLS]edit[ARGS]${JSON.stringify({ filePath: change.path, oldString, newString })}`;
    },
  },
  "a call that writes, for a file": {
    namesFile: true,
    reply: (change) =>
      `<tool_call>\n<function=write_file>\n<parameter=path>\n${change.path}\n</parameter>\n` +
      `<parameter=content>\n${wanted(change).trimEnd()}\n</parameter>\n</function>\n</tool_call>`,
  },
};
