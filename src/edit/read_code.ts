import { isElision, isSentence } from "./elision.ts";
import { newFault } from "./faults.ts";
import type { Goal } from "./goal.ts";
import { indentUnit, movedTo, withIndentUnit } from "./indent.ts";
import { definitionsOf, type Fault, type Item, type Outline, type Parse, stubOf } from "./outline.ts";
import { indentOf, trimLines } from "./spans.ts";
import { Unusable } from "./unusable.ts";

/** A block of a reply, parsed. */
export interface Code {
  outline: Outline;
  /** Its top-level items; methods that came without their class stand among them. */
  items: Item[];
  /** It parsed only as the inside of a class. */
  isMembers: boolean;
  /** It has a stand-in for code that it leaves out. */
  isPartial: boolean;
}

const SHELL = "LexShell";
const HAS_CLASSES = /^(js|java|csharp|c|php)$/;
const IMPORT_LINE = /^\s*(import\b|using\b|use\b|#include\b|package\b|<\?php|const .* = require\(|$)/;

export const syntaxError = (path: string, fault: Fault): Unusable =>
  new Unusable(
    `The code for ${path} has a syntax error${fault.text && ` at: ${fault.text}`}\nSend it again, corrected.`,
  );

/** Parses a block for the file `before`, in that file's indentation. Gives the fault when no reading of it is sound. */
export function readCode(parse: Parse, before: Outline, block: string, goal: Goal): Code | Fault {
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
  if (HAS_CLASSES.test(family)) {
    const split = Math.max(0, code.findIndex((line) => !IMPORT_LINE.test(line)));
    const shell = [
      ...code.slice(0, split),
      `class ${SHELL} {`,
      ...code.slice(split),
      family === "c" ? "};" : "}",
    ];
    readings.push(shell.join("\n"));
  }
  const unit = goal.has(/\b(indent\w*|tabs)\b/i) ? undefined : indentUnit(before);
  const outlines = readings.map((text) => parse(family === "python" ? movedTo(parse(text), "") : text));
  const sound = outlines.filter((outline) => !newFault(before, outline));
  // `size() { … }` can pass for a call and a block, so the reading with more definitions wins.
  const count = (outline: Outline): number =>
    definitionsOf(outline.items).filter(({ kind }) => kind === "function").length;
  const [plain, shelled] = sound;
  const chosen = plain && shelled && count(plain) === 0 && count(shelled) > 0 ? shelled : plain;
  if (!chosen) {
    return outlines.map((outline) => outline.faults).sort((a, b) => a.length - b.length)[0]!.find((
      { text },
    ) => !text.includes(SHELL)) ?? newFault(before, outlines[0]!)!;
  }

  const isMembers = chosen !== outlines[0];
  const outline = parse(withIndentUnit(chosen, unit));
  const items = outline.items.flatMap((item) =>
    item.name === SHELL ? item.children.map((child) => detached(child)) : [item]
  );
  return { outline, items, isMembers, isPartial };
}

function detached(item: Item, parent?: Item): Item {
  const copy: Item = { ...item, parent, path: item.path.slice(1) };
  copy.children = item.children.map((child) => detached(child, copy));
  return copy;
}
