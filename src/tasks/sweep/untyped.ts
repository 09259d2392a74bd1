import type { Node } from "web-tree-sitter";
import { estimateTokens, fenced } from "../../core/text.ts";
import { importsIn } from "../../edit/code/imports.ts";
import type { TypeSlot } from "../../syntax/language.ts";
import { fieldOf, nodesIn } from "../../syntax/nodes.ts";
import { allItems, codeOf, type Item, outermost, type Outline } from "../../syntax/outline.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { inShell } from "../../syntax/shell.ts";
import { field } from "../../syntax/shape.ts";
import { applyEdits, slice, wordsOf } from "../../text/spans.ts";
import { codeIn, shownCode, symbolMessages } from "./ask_symbol.ts";
import { isSameCode, type Lens } from "./same_code.ts";
import { nodeOf, type ParsedFile, type SymbolKind, withParsed } from "./symbols.ts";

/** Ways to finish a signature that came without its body. */
const ENDINGS = ["", "\n}", " {}", ":"];

const TYPE_ROLE = /^(?:return_)?type$/;

/** A parameter is another kind of node once it has a type. */
const withoutTypes: Lens = (node, role) => {
  if (TYPE_ROLE.test(role ?? "")) return "skip";
  if (/^(?::|->)$/.test(node.type) && node.nextSibling && TYPE_ROLE.test(fieldOf(node.nextSibling))) {
    return "skip";
  }
  return /parameter$/.test(node.type) ? "unwrap" : undefined;
};

/** The node that has a function's parameters: `export`, a decorator or `const f =` may stand round it. */
function functionIn(node: Node): Node | undefined {
  if (field(node, "parameters") ?? field(node, "parameter")) return node;
  return node.namedChildren.values().map(functionIn).find(Boolean);
}

function slotsOf(file: ParsedFile, item: Item): TypeSlot[] {
  const node = item.kind === "function" && functionIn(nodeOf(file, item));
  return node ? file.outline.language.typeSlots!(node) : [];
}

const openSlots = (file: ParsedFile, item: Item): TypeSlot[] =>
  slotsOf(file, item).filter(({ type }) => !type);

/** The types that a reply gives to a function's parameters and result, by name, whether or not it has the body too. */
async function typesIn(
  code: string,
  name: string,
  path: string,
  syntax: Syntax,
): Promise<Map<string, string>> {
  const head = code.replace(/\s*(?:\.\.\.|[{;])?\s*$/, "");
  const readings = [code, ...ENDINGS.map((ending) => head + ending)].flatMap((
    text,
  ) => [text, inShell(text.split("\n"))]);
  for (const text of readings) {
    const slots = await withParsed(syntax, { path, text }, (file) => {
      const item = allItems(file.outline.items).find((each) =>
        each.kind === "function" && each.name === name
      );
      const node = item && functionIn(nodeOf(file, item));
      const head = node?.children.filter((child) => fieldOf(child) !== "body") ?? [];
      // Python runs its annotations, so one may not call anything.
      const runs = head.flatMap(nodesIn).filter((node) => TYPE_ROLE.test(fieldOf(node))).flatMap(nodesIn)
        .some(({ type }) => /^call$|^named_expr/.test(type));
      return node && !runs && !head.some(({ hasError }) => hasError) ? slotsOf(file, item) : undefined;
    });
    if (slots) return new Map(slots.flatMap(({ name, type }) => type ? [[name, type]] : []));
  }
  return new Map();
}

/** The names that do not exist yet when a function's signature is run. */
function namesToCome(outline: Outline, item: Item): Set<string> {
  const later = outline.items.filter(({ end }) => end > outermost(item).start);
  return new Set(later.flatMap(({ kind, name }) => kind === "type" || kind === "value" ? [name] : []));
}

/** Asks only for the signature, and takes nothing from it but the types that are missing. */
export const untyped = (goal: string): SymbolKind => ({
  choose: (file) =>
    file.outline.language.typeSlots &&
    allItems(file.outline.items).filter((item) =>
      item.parent?.kind !== "value" && openSlots(file, item).length > 0
    ),
  remains: "A type is still missing.",
  question({ file: { path, text }, syntax, feedback }, item, file) {
    const { outline } = file;
    const slots = openSlots(file, item);
    const listed = (some: readonly TypeSlot[]): string =>
      some.map(({ name }) => name ? `\`${name}\`` : "the return value").join(", ");
    const code = shownCode(outline, item);
    const span = { start: item.code.start, end: item.body?.start ?? item.code.end };
    // A small model writes out the code that it saw last.
    const ask = `Its signature is:\n${fenced(slice(text, span).trimEnd(), outline.language.fence)}\n` +
      `Write only this signature again, with a type for ${listed(slots)}.`;
    return Promise.resolve({
      messages: symbolMessages([goal, code, ask].filter(Boolean).join("\n"), feedback),
      span,
      maxOutputTokens: Math.ceil(estimateTokens(code) * 1.5) + 120,
      async read(reply) {
        const blocks = codeIn(reply);
        const each = await Promise.all(blocks.map((block) => typesIn(block, item.name, path, syntax)));
        const types = each.findLast(({ size }) => size > 0) ?? new Map<string, string>();
        const missing = slots.filter(({ name }) => !types.has(name));
        if (missing.length > 0) {
          return {
            problem: `Keep the names, and give a type for ${listed(missing)}.`,
            why: "the model gave no types",
          };
        }
        const toCome = namesToCome(outline, item);
        const filled = (typeOf: (slot: TypeSlot) => string | undefined) =>
          slots.flatMap((slot) => slot.fill(typeOf(slot)));
        const edits = filled(({ name }) => {
          const type = types.get(name)!.replace(/\s*\n\s*/g, " ");
          const isEarly = !wordsOf(type).isDisjointFrom(toCome);
          return (isEarly && outline.language.forwardType?.(type, text)) || type;
        });
        const texts: [string, string] = [applyEdits(text, filled(() => undefined)), applyEdits(text, edits)];
        if (!await isSameCode(syntax, path, texts, withoutTypes)) {
          return { problem: "Write plain types.", why: "the types would change the code" };
        }
        const parse = (await syntax.parserFor({ path, text }))!;
        const imports = blocks.map(parse).flatMap((block) =>
          importsIn(block.items).map((each) => codeOf(block, each))
        );
        // An import runs code too, so none is taken that the types do not use.
        const used = wordsOf([...types.values()].join(" "));
        const needed = imports.flatMap(outline.language.bindings).filter(({ name }) =>
          name && used.has(name) && !outline.language.library?.isBuiltIn(name) &&
          !outline.language.library?.importOf(name)
        );
        return { edits, imports: needed.map(({ statement }) => statement) };
      },
    });
  },
});
