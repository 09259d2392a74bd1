import { Buffer } from "node:buffer";
import { diffLines, type LineChange } from "../text/line_diff.ts";

const linesOf = (bytes: Uint8Array): string[] => Buffer.from(bytes).toString("latin1").split(/(?<=\n)/);

/** A file's text before a formatter ran on it, and after. */
export interface Formatted {
  raw: Uint8Array;
  formatted: Uint8Array;
}

function editsOf({ raw, formatted }: Formatted): (LineChange & { key: string; lines: string[] })[] {
  const [before, after] = [linesOf(raw), linesOf(formatted)];
  // Line by line where that is possible, so that old and new untidiness side by side can be told apart.
  const split = (edit: LineChange): LineChange[] =>
    edit.to - edit.from !== edit.newTo - edit.newFrom
      ? [edit]
      : before.slice(edit.from, edit.to).map((_, line) => ({
        from: edit.from + line,
        to: edit.from + line + 1,
        newFrom: edit.newFrom + line,
        newTo: edit.newFrom + line + 1,
      }));
  return diffLines(before, after).flatMap(split).map((edit) => {
    const lines = after.slice(edit.newFrom, edit.newTo);
    return { ...edit, lines, key: JSON.stringify([before.slice(edit.from, edit.to), lines]) };
  });
}

/** The formatted change, less the edits that the formatter would have made to untouched lines of the original anyway. */
export function narrowFormat(original: Formatted, changed: Formatted): Uint8Array {
  const anyway = new Set(editsOf(original).map(({ key }) => key));
  const lines = linesOf(changed.raw);
  const written = diffLines(linesOf(original.raw), lines);
  for (const { key, from, to, lines: replacement } of editsOf(changed).toReversed()) {
    const touchesChange = written.some(({ newFrom, newTo }) => from < newTo && to > newFrom);
    if (touchesChange || !anyway.has(key)) lines.splice(from, to - from, replacement.join(""));
  }
  return Uint8Array.from(Buffer.from(lines.join(""), "latin1"));
}
