import { isElision, isSentence } from "../reply/elision.ts";
import { newFault } from "../../syntax/faults.ts";
import type { Intent } from "../../packet/intent.ts";
import { indentUnit, movedTo, withIndentUnit } from "../../syntax/indent.ts";
import {
  definitionsOf,
  type Fault,
  type Item,
  type Outline,
  type Parse,
  stubOf,
} from "../../syntax/outline.ts";
import { indentOf, trimLines } from "../../text/spans.ts";
import { Unusable } from "../reply/unusable.ts";

/** A block of a reply, parsed. */
export interface Code {
  outline: Outline;
  /** Its top-level items; methods that came without their class stand among them. */
  items: Item[];
  /** Those that parsed only as the inside of a class. */
  members: ReadonlySet<Item>;
  /** It has a stand-in for code that it leaves out. */
  isPartial: boolean;
}

const SHELL = "LexShell";
const HAS_CLASSES = /^(js|java|csharp|c|php)$/;
const METHOD_HEAD =
  /^((public|private|protected|static|override|async|get|set) )*(?!(if|for|while|switch|function)\b)[*#]?[\w$]+(<[^(]*>)?\((?!.*(=>|\bfunction\b.*) ?\{$).{0,300}\)[^)]{0,200}\{$/;
const IMPORT_LINE = /^\s*(import\b|using\b|use\b|#include\b|package\b|<\?php|const .* = require\(|$)/;

export const syntaxError = (path: string, fault: Fault): Unusable =>
  new Unusable(
    `The code for ${path} has a syntax error${fault.text && ` at: ${fault.text}`}\nSend it again, corrected.`,
  );

/** Parses a block for the file `before`, in that file's indentation. Gives the fault when no reading of it is sound. */
export function readCode(
  parse: Parse,
  before: Outline,
  block: string,
  intent: Intent,
  targets: readonly Item[] = [],
): Code | Fault {
  const { family } = before;
  const stubs = new Set(
    definitionsOf(before.items).map((item) => stubOf(before, item)).filter((stub) =>
      / \.{3}( \S+)?$/.test(stub)
    ),
  );
  const known = new Set(before.text.split("\n").map((line) => line.trim()));
  const lines = trimLines(block).split("\n");
  // Echoes of the prompt's outline, and bare dots, become comments that say what they stand for.
  const mark = /^(python|ruby|bash)$/.test(family) ? "#" : "//";
  const cleaned = lines.map((line) => {
    const text = line.trim();
    const isDots = isElision(line) && /^(\[?\.{3}|…)/.test(text) &&
      (family !== "python" || line !== `${indentOf(line)}...`);
    return !known.has(text) && (stubs.has(text) || isDots) ? `${indentOf(line)}${mark} ...` : line;
  });
  const isPartial = cleaned.some((line) => isElision(line) && !known.has(line.trim()));
  const isCode = (line: string): boolean =>
    line.trim() !== "" && (known.has(line.trim()) || !(isSentence(line) && /[.:!]$/.test(line)));
  const code = cleaned.slice(Math.max(0, cleaned.findIndex(isCode)), cleaned.findLastIndex(isCode) + 1);
  if (family === "php" && !code.some((line) => line.includes("<?"))) code.unshift("<?php");

  const readings = [code.join("\n")];
  if (HAS_CLASSES.test(family)) readings.push(inOneShell(code, family));
  // Python: imports at the margin, then a method at the depth that it has in its class.
  const method = family === "python" ? code.findIndex((line) => /^\s+(def |async def |@)/.test(line)) : -1;
  if (method > 0 && !code.slice(0, method).some((line) => line.endsWith(":"))) {
    readings.push([...code.slice(0, method), movedTo(parse(code.slice(method).join("\n")), "")].join("\n"));
  }
  if (family === "js") readings.push(methodsInShells(code), inOneShell(code, family, `const ${SHELL} = {`));
  const unit = intent.reindents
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
    const outline = parse(family === "python" ? movedTo(parse(text), "") : text);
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
  const members = new Set<Item>();
  const items = outline.items.flatMap((item) => {
    if (item.name !== SHELL) return [item];
    const inner = item.children.map((child) => detached(child));
    for (const member of inner) members.add(member);
    return inner;
  });
  return { outline, items, members, isPartial };
}

/** All but the opening imports, as the inside of a class or an object. */
function inOneShell(lines: string[], family: string, head = `class ${SHELL} {`): string {
  const split = Math.max(0, lines.findIndex((line) => !IMPORT_LINE.test(line)));
  return [...lines.slice(0, split), head, ...lines.slice(split), family === "c" ? "};" : "}"]
    .join("\n");
}

/** Each method at the left margin inside a class of its own, for a reply that has functions beside them. */
function methodsInShells(lines: string[]): string {
  const result: string[] = [];
  let isOpen = false;
  for (const line of lines) {
    if (!isOpen && METHOD_HEAD.test(line)) {
      const start = result.findLastIndex((earlier) => !/^(\/[/*]| \*|@)/.test(earlier)) + 1;
      result.splice(start, 0, `class ${SHELL} {`);
      isOpen = true;
    }
    result.push(line);
    if (isOpen && /^\}\s*$/.test(line)) {
      result.push("}");
      isOpen = false;
    }
  }
  return result.join("\n");
}

function detached(item: Item, parent?: Item): Item {
  const copy: Item = { ...item, parent, path: item.path.slice(1) };
  copy.children = item.children.map((child) => detached(child, copy));
  return copy;
}
