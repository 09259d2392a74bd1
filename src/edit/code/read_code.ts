import { isElision, isSentence } from "../reply/elision.ts";
import { newFault } from "../../syntax/faults.ts";
import type { Intent } from "../../packet/intent.ts";
import { indentUnit, isIndentedAs, movedTo, withIndentUnit } from "../../syntax/indent.ts";
import {
  definitionsOf,
  type Fault,
  type Item,
  type Outline,
  type Parse,
  stubOf,
} from "../../syntax/outline.ts";
import { SHELL } from "../../syntax/shell.ts";
import { indentOf, knownLines, trimLines } from "../../text/spans.ts";
import { withoutOwners } from "./qualified.ts";
import { Unusable } from "../reply/unusable.ts";

/** What is known while one block is applied to one parsed file. */
export interface CodeEdit {
  parse: Parse;
  path: string;
  file: Outline;
  intent: Intent;
}

/** A block of a reply, parsed. */
export interface Code {
  outline: Outline;
  /** Its top-level items; methods that came without their class stand among them. */
  items: Item[];
  /** Those that parsed only as the inside of a class. */
  members: ReadonlySet<Item>;
  /** It has a stand-in for code that it leaves out. */
  isPartial: boolean;
  /** The file's methods that it spells with their owner. */
  named?: Item[];
}

export const syntaxError = (path: string, fault: Fault): Unusable =>
  new Unusable(
    `The code for ${path} has a syntax error${fault.text && ` at: ${fault.text}`}\nSend it again, corrected.`,
  );

/** Parses a block for the file `before`, in that file's indentation. Gives the fault when no reading of it is sound. */
export function readCode(edit: CodeEdit, block: string, targets: readonly Item[] = []): Code | Fault {
  const read = (alsoNew: boolean): Code | Fault => {
    const { block: plain, named } = withoutOwners(edit, block, alsoNew);
    const code = readPlain(edit, plain, targets);
    return "line" in code ? code : { ...code, named };
  };
  const code = read(false);
  return "line" in code ? read(true) : code;
}

function readPlain(
  { parse, file: before, intent }: CodeEdit,
  block: string,
  targets: readonly Item[],
): Code | Fault {
  const { language } = before;
  const stubs = new Set(definitionsOf(before.items).map((item) => stubOf(before, item)));
  const isStub = (line: string): boolean => stubs.has(line) && / \.{3}( \S+)?$/.test(line);
  const known = knownLines(before.text);
  const lines = trimLines(block).split("\n");
  // Echoes of the prompt's outline, and bare dots, become comments that say what they stand for.
  const cleaned = lines.map((line) => {
    const text = line.trim();
    const isDots = isElision(line) && /^(\[?\.{3}|…)/.test(text) &&
      (language.block !== "indent" || line !== `${indentOf(line)}...`);
    return !known.has(text) && (isStub(text) || isDots) ? `${indentOf(line)}${language.comment} ...` : line;
  });
  const isPartial = cleaned.some((line) => isElision(line) && !known.has(line.trim()));
  const isCode = (line: string): boolean =>
    line.trim() !== "" && (known.has(line.trim()) || !(isSentence(line) && /[.:!]$/.test(line)));
  const code = cleaned.slice(Math.max(0, cleaned.findIndex(isCode)), cleaned.findLastIndex(isCode) + 1);
  const { openingTag } = language;
  // A function may leave the code for markup and come back, so only the first tag tells.
  if (openingTag && /<\?|\?>/.exec(code.join("\n"))?.[0] !== "<?") code.unshift(openingTag);

  const flush = (text: string): string => movedTo(parse(text), "");
  const readings = [code.join("\n"), ...language.readings?.(code, flush) ?? []];
  const unit = intent.reindents || isIndentedAs(before.text, code)
    ? undefined
    : (targets[0] && indentUnit(before, targets[0])) ?? indentUnit(before);
  const outlines: Outline[] = [];
  const names = new Set(targets.map(({ name }) => name));
  const answers = (outline: Outline): boolean =>
    definitionsOf(outline.items).some(({ kind, name }) =>
      name !== SHELL && (names.has(name) || kind !== "value")
    );
  let chosen: Outline | undefined;
  for (const text of readings) {
    const outline = parse(language.block === "indent" ? flush(text) : text);
    outlines.push(outline);
    if (newFault(before, outline)) continue;
    // `size() { … }` can pass for a call and a block, and a field for an assignment.
    if (!chosen || answers(outline)) chosen = outline;
    if (answers(outline)) break;
  }
  if (!chosen) {
    const nearest = outlines.toSorted((a, b) => a.faults.length - b.faults.length)[0]!;
    return nearest.faults.find(({ text }) => !text.includes(SHELL)) ?? newFault(before, outlines[0]!)!;
  }

  const outline = parse(withIndentUnit(chosen, unit));
  const items = outline.items.flatMap((item) =>
    item.name === SHELL ? item.children.map((child) => detached(child)) : [item]
  );
  const members = new Set(items).difference(new Set(outline.items));
  return { outline, items, members, isPartial };
}

function detached(item: Item, parent?: Item): Item {
  const copy: Item = { ...item, parent, path: item.path.slice(1) };
  copy.children = item.children.map((child) => detached(child, copy));
  return copy;
}
