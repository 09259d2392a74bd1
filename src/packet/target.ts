import { invalid } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import type { Target } from "./packet.ts";

const FORMS = "Write path, path#symbol, path#Class.method or path:10-40.";

/** Reads `path`, `path#symbol` or `path:10-40`. `where` names the file and line, for an error. */
export function parseTarget(written: string, where = "files"): Target {
  const text = written.trim().replace(/^[`"'“”„‘’«](.*)[`"'“”‘’»]$/, "$1").trim();
  const bad = (why: string): Error => invalid(`${where}: "${clip(text, 120)}" ${why}`, FORMS);
  const range = /^(.+?)(?::L?(\d+)(?:\s*[-–]\s*L?(\d+))?|#L(\d+)(?:-L?(\d+))?)$/.exec(text);
  if (range) {
    const first = Number(range[2] ?? range[4]);
    const last = Number(range[3] ?? range[5] ?? first);
    if (first < 1 || last < first) throw bad("is not a range of lines");
    return { path: range[1]!, lines: [first, last] };
  }
  // A `#` before the last slash belongs to a folder, as in `C#/Main.cs`. The second `#` of `a.js#A.#b` is a name's.
  const nameStart = text.replace(/\boperator\/=?$/, "").search(/[^/\\]*$/);
  const mark = /#|::/.exec(text.slice(nameStart));
  const path = mark ? text.slice(0, nameStart + mark.index).trim() : text;
  if (path === "") throw bad("names no file");
  if (!mark) return { path };
  const symbol = text.slice(nameStart + mark.index + mark[0].length).trim().replace(/(?<!operator)\(\)$/, "");
  const outsideBrackets = symbol.replace(/\boperator( [^(,]+|,)|<.*>|\(.*\)/g, "x");
  if (symbol === "" || /[\s,]/.test(outsideBrackets)) throw bad("does not name one symbol");
  return { path, symbol };
}

export function targetText({ path, symbol, lines }: Target): string {
  return symbol ? `${path}#${symbol}` : lines ? `${path}:${lines[0]}-${lines[1]}` : path;
}
