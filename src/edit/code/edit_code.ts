import { type EditedSymbols, editSymbols } from "./edit_symbols.ts";
import { isProse } from "../reply/elision.ts";
import { newFault } from "../../syntax/faults.ts";
import type { Intent } from "../../packet/intent.ts";
import { addImports, bindingsIn, importsIn, wordsUsed } from "./imports.ts";
import { indentUnit, movedTo } from "../../syntax/indent.ts";
import { Merge } from "./merge.ts";
import {
  codeOf,
  definitionsOf,
  findSymbol,
  indentOfItem,
  isDefinition,
  type Outline,
  type Parse,
  splitSymbol,
  throughNamespaces,
} from "../../syntax/outline.ts";
import { type Code, readCode, syntaxError } from "./read_code.ts";
import { withoutSamples } from "./usage_examples.ts";
import { applyEdits, lineStart, skipSpace, trimLines } from "../../text/spans.ts";
import { Unusable } from "../reply/unusable.ts";

/** What is known while one block is applied to one parsed file. */
export interface CodeEdit {
  parse: Parse;
  path: string;
  file: Outline;
  intent: Intent;
}

/** A block for a whole-file target: the file anew, or only the parts of it that change. */
export function editWholeFile(edit: CodeEdit, block: string): { text: string; isWhole: boolean } {
  const { parse, path, file, intent } = edit;
  const given = soundCode(edit, block);
  const answer = given.members.size > 0 ? given.outline.text : withoutSamples(given, file, path, intent);
  const code = answer === given.outline.text ? given : soundCode(edit, answer);
  const { outline } = code;
  const isNew = file.text.trim() === "";
  if (code.items.every(({ kind }) => kind === "comment") && !intent.changesDocs) throw noCode(path);
  if (isNew && code.members.size > 0) {
    throw new Unusable(`${path} is a new file. Send all of it, with the class around its methods.`);
  }

  const merge = new Merge(file, code, intent);
  if (
    isNew ||
    (code.members.size === 0 &&
      ((intent.rewrites && !code.isPartial) ||
        (merge.covers(file.items, code.items) && keepsImports(edit, code))))
  ) {
    const repairs = throughNamespaces(code.items).flatMap((item) => {
      const old = merge.pairs.oldOf(item);
      return old && !intent.rewrites ? merge.repairs(old, item) : [];
    });
    const margin = isNew ? "" : file.text.slice(0, lineStart(file.text, skipSpace(file.text, 0)));
    return { text: `${margin}${applyEdits(outline.text, repairs)}\n`, isWhole: true };
  }
  const items = throughNamespaces(code.items);
  const hasPlace = items.some((item) =>
    item.kind === "import" || item.kind === "function" || item.kind === "type" || merge.pairs.oldOf(item) ||
    intent.words.has(item.name)
  );
  const statements = items.filter((item) => item.kind === "statement" && !merge.pairs.oldOf(item));
  const isAnchored = items.some((item) => isDefinition(item) || merge.pairs.oldOf(item));
  if ((!hasPlace && !intent.adds) || (statements.length > 0 && !isAnchored)) {
    throw new Unusable(
      `It is not clear where this code goes in ${path}. Send each changed definition whole.`,
    );
  }
  merge.mergeList(code.items);
  return {
    text: addImports(parse(merge.text), bindingsIn(outline, importsIn(code.items)), intent),
    isWhole: false,
  };
}

function soundCode({ parse, path, file, intent }: CodeEdit, text: string): Code {
  if (text.trim() === "" || isProse(text)) throw noCode(path);
  const code = readCode(parse, file, text, intent);
  if ("line" in code) throw syntaxError(path, code);
  return code;
}

const noCode = (path: string): Unusable =>
  new Unusable(`The block for ${path} holds no code. Put the code in it.`);

/** An import may go only when the reply shows its imports, and has made that one needless. */
function keepsImports({ file, intent }: CodeEdit, code: Code): boolean {
  const bindings = bindingsIn(code.outline, importsIn(code.items));
  const present = new Set(bindings.flatMap(({ key, name }) => [key, name ?? key]));
  const lost = bindingsIn(file, importsIn(file.items)).filter(({ key, name }) =>
    !present.has(key) && !present.has(name ?? key)
  );
  if (lost.length === 0) return true;
  const [usedBefore, used] = [wordsUsed(file), wordsUsed(code.outline)];
  return lost.every(({ name, key }) =>
    name
      ? !used.has(name) &&
        (intent.takesOut(`imports ${name}`) || (bindings.length > 0 && usedBefore.has(name)))
      : intent.takesOut(`imports includes usings ${key}`)
  );
}

/** A block for symbol targets. */
export function editDefinitions(
  edit: CodeEdit,
  block: string,
  symbols: string[],
): EditedSymbols {
  const { parse, path, file, intent } = edit;
  if (isProse(block)) throw noCode(path);
  const code = readCode(parse, file, block, intent, symbols.flatMap((symbol) => findSymbol(file, symbol)));
  if (!("line" in code)) {
    const result = editSymbols(parse, file, code, symbols, intent);
    if (result.answered.length > 0) return result;
  }
  const whole = symbols.length === 1 ? aroundBody(edit, block, symbols[0]!) : undefined;
  if (whole) return editSymbols(parse, file, whole, symbols, intent);
  if ("line" in code) throw syntaxError(path, code);
  throw new Unusable(
    `The reply does not define ${symbols.join(" or ")}. Send the whole definition, under that name.`,
    `remove: ${path}#${symbols[0]}`,
  );
}

/** Reads a block as the body of the target, by putting the target's own first lines around it. */
function aroundBody({ parse, file, intent }: CodeEdit, block: string, symbol: string): Code | undefined {
  const [target, other] = findSymbol(file, symbol).filter(({ kind, body }) => kind === "function" && body);
  if (!target?.body || other || target.body.isExpression || block.trim() === "") return undefined;
  const name = splitSymbol(symbol).at(-1)!.replace(/\W/g, "");
  const body = parse(trimLines(block));
  const known = new Set(
    codeOf(file, target).split("\n").map((line) => line.trim()).filter((line) => line.length > 6),
  );
  const mentionsTarget = new RegExp(`\\b${name}\\b`).test(block);
  const isBody = /^[ \t]*(return|raise|throw|yield)\b/m.test(block) ||
    block.split("\n").some((line) => known.has(line.trim())) ||
    (file.language.implicitReturn && !mentionsTarget);
  const definesOnly = body.items.length > 0 &&
    definitionsOf(body.items).some(({ kind }) => kind !== "value") && body.items.at(-1)!.kind !== "statement";
  const hasHead = new RegExp(
    `^(?![ \\t]*return\\b).*\\b${name}\\b.*[{:]\\s*$|\\b(def|fn|func|function) ${name}\\b`,
    "m",
  ).test(block.slice(0, 2000));
  if (!isBody || definesOnly || hasHead) return undefined;

  const indent = indentOfItem(file, target);
  const head = indent + file.text.slice(target.code.start, target.body.start);
  const tail = file.language.block === "indent"
    ? ""
    : indent + file.text.slice(target.body.end, target.code.end);
  const code = readCode(
    parse,
    file,
    `${head}\n${movedTo(body, indent + (indentUnit(file) ?? "    "))}\n${tail}`,
    intent,
  );
  return "line" in code || newFault(file, code.outline) ? undefined : code;
}
