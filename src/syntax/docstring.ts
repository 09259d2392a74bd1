import { flushLeft } from "./excerpt.ts";
import { indentOfItem, type Item, type Outline } from "./outline.ts";
import { indentBefore, slice } from "../text/spans.ts";

/** A shorter docstring costs less to retype than the sentence that asks to leave it out. */
const LONG_CHARS = 60;

const proseOf = (docstring: string): string => docstring.replace(/^\w*("""|'''|"|')([^]*)\1$/, "$2");

/** A definition without its docstring, and the docstring as prose. A model retypes what it is shown as code. */
export interface Apart {
  code: string;
  prose: string;
}

export function docstringApart(outline: Outline, item: Item): Apart | undefined {
  const { docstring, code } = item;
  if (!docstring || docstring.end - docstring.start < LONG_CHARS || docstring.end >= code.end) {
    return undefined;
  }
  const whole = flushLeft(outline, item);
  const text = slice(outline.text, docstring).replaceAll(`\n${indentOfItem(outline, item)}`, "\n");
  const at = whole.indexOf(text);
  const margin = at < 0 ? undefined : indentBefore(whole, at);
  if (margin === undefined) return undefined;
  return {
    code: whole.slice(0, at) + whole.slice(at + text.length).trimStart(),
    prose: proseOf(text).replaceAll(`\n${margin}`, "\n").trim(),
  };
}

function wordPairs(docstring: string): string[] {
  const words = proseOf(docstring).trim().split(/\s+/);
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}

/** Whether `next` is the model's own account of the code, and not `old` with an amendment. */
export function rewordsDocstring(old: string, next: string): boolean {
  const [had, has] = [wordPairs(old), new Set(wordPairs(next))];
  return old.length >= LONG_CHARS && had.filter((pair) => has.has(pair)).length < had.length / 2;
}
