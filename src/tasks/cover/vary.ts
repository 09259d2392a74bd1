import type { Node } from "web-tree-sitter";
import { lineage, nodeAt, spanOf } from "../../syntax/nodes.ts";
import { field } from "../../syntax/shape.ts";
import { findAll } from "../../syntax/testing.ts";
import { applyEdits } from "../../text/spans.ts";
import { INERT, type Mutant } from "../../verify/mutants/mutate.ts";
import { claimsIn } from "./assertions.ts";
import type { Kit } from "./style.ts";
import type { TestDraft } from "./test_file.ts";

const INTEGER = /^(?:\d{1,9}|0x[\da-f]{1,7})$/i;
const SHORT_STRING = /^(["'])[^"'\\\n]{0,40}\1$/;
const FLIPPED: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };
/** A number from the code may be a size, and a test of that size would be slow. */
const MAX_BORROWED = 0x110000;

const literalsIn = (root: Node): Node[] =>
  findAll(
    root,
    ({ text }) => INTEGER.test(text) || SHORT_STRING.test(text) || Object.hasOwn(FLIPPED, text) || undefined,
  ).map(([node]) => node);

/** What to try in place of a literal. `hints` are literals of the code. */
function neighbours(text: string, hints: readonly string[]): string[] {
  if (INTEGER.test(text)) {
    const bounds = hints.filter((hint) => INTEGER.test(hint) && +hint <= MAX_BORROWED);
    return [...bounds, text].flatMap((each) => [+each, +each + 1, +each - 1]).concat(0)
      .filter((number) => number >= 0).map(String);
  }
  if (!SHORT_STRING.test(text)) return [FLIPPED[text]!];
  const [quote, own] = [text[0]!, text.slice(1, -1)];
  const pieces = hints.filter((hint) => SHORT_STRING.test(hint)).map((hint) => hint.slice(1, -1));
  return [
    ...pieces.flatMap((piece) => [piece, piece + own, own + piece]),
    ...["", own.slice(1), own.slice(0, -1), own.toUpperCase(), ` ${own} `],
  ].filter((each) => each.isWellFormed()).map((each) => quote + each + quote);
}

/** The code of a draft, once for each change of one literal that it passes to the function. */
function variantsOf(kit: Kit, { code }: TestDraft, hints: readonly string[]): string[] {
  const claims = claimsIn(kit, code);
  if (claims.length !== 1 || claims[0]!.tables.length > 0) return [];
  using tree = kit.parseTree(code);
  const isCall = (node: Node): boolean =>
    /\w+$/.exec(field(node, "function")?.text ?? "")?.[0] === kit.item.name;
  return findAll(tree!.rootNode, (node) => isCall(node) && field(node, "arguments") || undefined)
    .flatMap(([, inputs]) => literalsIn(inputs))
    .filter((node) => field(node.parent, "key")?.id !== node.id)
    .flatMap((node) =>
      neighbours(node.text, hints).map((text) => applyEdits(code, [{ ...spanOf(node), text }]))
    );
}

/**
 * At most `limit` drafts whose inputs are a step away from the model's, or take a value from a line where a mutant
 * lives. A small model seldom lands on a boundary, and these cost it nothing. Their expectations are yet to be mended.
 */
export function varied(
  kit: Kit,
  drafts: readonly TestDraft[],
  alive: readonly Pick<Mutant, "line">[],
  { limit, isNew }: { limit: number; isNew(code: string): boolean },
): Omit<TestDraft, "id">[] {
  const { outline, item, tests } = kit;
  using tree = kit.parseTree(outline.text);
  const hints = literalsIn(nodeAt(tree!.rootNode, item.code))
    .filter((node) => !lineage(node).some(({ type }) => INERT.test(type)))
    .filter(({ startPosition: { row } }) => alive.some(({ line }) => line === row + 1)).map(({ text }) =>
      text
    );
  const all = new Map(
    drafts.flatMap((draft) =>
      variantsOf(kit, draft, [...new Set(hints)]).filter((code) => code !== draft.code).map((code) =>
        [code, draft] as const
      )
    ),
  ).entries().filter(([code]) => isNew(code)).toArray();
  const count = Math.min(all.length, limit);
  return Array.from({ length: count }, (_, index) => {
    const [code, draft] = all[Math.floor(index * all.length / count)]!;
    // The model's name for a test may describe an input that it no longer has.
    return { ...draft, code, name: tests.name(item.path) };
  });
}
