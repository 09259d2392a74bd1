import { type EditedSymbols, editSymbols } from "./edit_symbols.ts";
import { isProse } from "../reply/elision.ts";
import { newFault } from "../../syntax/faults.ts";
import { addImports, bindingsIn, importsIn, offeredTo, wordsUsed } from "./imports.ts";
import { indentUnit, movedTo } from "../../syntax/indent.ts";
import { Merge } from "./merge.ts";
import {
  codeOf,
  definitionsOf,
  findSymbol,
  indentOfItem,
  isDefinition,
  splitSymbol,
  throughNamespaces,
} from "../../syntax/outline.ts";
import { type Code, type CodeEdit, readCode, syntaxError } from "./read_code.ts";
import { withoutSamples } from "./usage_examples.ts";
import { applyEdits, knownLines, lineStart, skipSpace, trimLines } from "../../text/spans.ts";
import { Unusable } from "../reply/unusable.ts";

/** A block for a whole-file target: the file anew, or only the parts of it that change. */
export function editWholeFile(edit: CodeEdit, block: string): { text: string; isWhole: boolean } {
  const { parse, path, file, intent } = edit;
  const given = soundCode(edit, block);
  const answer = given.members.size > 0 ? given.outline.text : withoutSamples(edit, given);
  const code = answer === given.outline.text ? given : { ...soundCode(edit, answer), named: given.named };
  const { outline } = code;
  const isNew = file.text.trim() === "";
  if (code.items.every(({ kind }) => kind === "comment") && !intent.changesDocs) throw noCode(path);
  if (isNew && code.members.size > 0) {
    throw new Unusable(`${path} is a new file. Send all of it, with the class around its methods.`);
  }

  const merge = new Merge(file, code, intent);
  const items = throughNamespaces(code.items);
  const replacesAll = (): boolean =>
    (intent.rewrites && !code.isPartial) ||
    (merge.covers(file.items, code.items) && keepsImports(edit, code));
  if (isNew || (code.members.size === 0 && replacesAll())) {
    const repairs = items.flatMap((item) => {
      const old = merge.pairs.oldOf(item);
      return old && !intent.rewrites ? merge.repairs(old, item) : [];
    });
    const margin = isNew ? "" : file.text.slice(0, lineStart(file.text, skipSpace(file.text, 0)));
    return { text: `${margin}${applyEdits(outline.text, repairs)}\n`, isWhole: true };
  }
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
  const text = addImports(parse(merge.text), offeredTo(file, outline, code.items), intent);
  return { text, isWhole: false };
}

function soundCode(edit: CodeEdit, text: string): Code {
  if (text.trim() === "" || isProse(text)) throw noCode(edit.path);
  const code = readCode(edit, text);
  if ("line" in code) throw syntaxError(edit.path, code);
  return code;
}

const noCode = (path: string): Unusable =>
  new Unusable(`The block for ${path} holds no code. Put the code in it.`);

/** An import may go only when the reply shows its imports, and has made that one needless. */
function keepsImports({ file, intent }: CodeEdit, code: Code): boolean {
  const bindings = bindingsIn(code.outline, importsIn(code.items));
  const present = new Set(bindings.flatMap(({ key, name }) => [key, name ?? key]));
  const lost = bindingsIn(file).filter(({ key, name }) => !present.has(key) && !present.has(name ?? key));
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
export function editDefinitions(edit: CodeEdit, block: string, symbols: string[]): EditedSymbols {
  const { path, file } = edit;
  if (isProse(block)) throw noCode(path);
  const code = readCode(edit, block, symbols.flatMap((symbol) => findSymbol(file, symbol)));
  if (!("line" in code)) {
    const result = editSymbols(edit, code, symbols);
    if (result.answered.length > 0) return result;
  }
  const whole = symbols.length === 1 && file.language.isCode
    ? aroundBody(edit, block, symbols[0]!)
    : undefined;
  if (whole) return editSymbols(edit, whole, symbols);
  if ("line" in code) throw syntaxError(path, code);
  throw new Unusable(
    `The reply does not define ${symbols.join(" or ")}. Send the whole definition, under that name.`,
    `remove: ${path}#${symbols[0]}`,
  );
}

/** Reads a block as the body of the target, by putting the target's own first lines around it. */
function aroundBody(edit: CodeEdit, block: string, symbol: string): Code | undefined {
  const { parse, file } = edit;
  const [target, other] = findSymbol(file, symbol).filter(({ kind, body }) => kind === "function" && body);
  if (!target?.body || other || target.body.isExpression || block.trim() === "") return undefined;
  const name = splitSymbol(symbol).at(-1)!.replace(/\W/g, "");
  const body = parse(trimLines(block));
  const shared = knownLines(block).intersection(knownLines(codeOf(file, target)));
  const mentionsTarget = new RegExp(`\\b${name}\\b`).test(block);
  const isBody = /^[ \t]*(return|raise|throw|yield)\b/m.test(block) ||
    [...shared].some((line) => line.length > 6) ||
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
  const code = readCode(edit, `${head}\n${movedTo(body, indent + (indentUnit(file) ?? "    "))}\n${tail}`);
  return "line" in code || newFault(file, code.outline) ? undefined : code;
}
