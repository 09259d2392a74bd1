import type { Node } from "web-tree-sitter";
import { clip } from "../../core/text.ts";
import type { Language } from "../../syntax/language.ts";
import { fieldOf, isComment, isStatement, spanOf } from "../../syntax/nodes.ts";
import type { Item, Outline } from "../../syntax/outline.ts";
import type { ParseTree } from "../../syntax/parsers.ts";
import { field } from "../../syntax/shape.ts";
import { applyEdits, countNewlines, type Edit, encloses, lineEnd, lineStart } from "../../text/spans.ts";

const MAX_SHOWN_CHARS = 200;

/** One small fault, planted in a file. */
export interface Mutant {
  path: string;
  line: number;
  edit: Edit;
  /** The line before and after, trimmed. */
  was: string;
  now: string;
}

const pairs = (text: string): Map<string, string> =>
  new Map(text.split(/\s+/).map((pair) => pair.split("→") as [string, string]));

const OPERATORS = pairs(`<→<= <=→< >→>= >=→> ==→!= !=→== ===→!== !==→=== &&→|| ||→&& and→or or→and ??→&&
  +→- -→+ *→/ /→* //→* %→/ **→* <<→>> >>→<< &→| |→& ^→& +=→-= -=→+= *=→/= /=→*= //=→*= |=→&= ++→-- --→++
  ..→..= ..=→..`);
const WORDS = pairs(
  `true→false false→true True→False False→True min→max max→min Min→Max Max→Min any→all all→any
  some→every every→some floor→ceil ceil→floor startswith→endswith endswith→startswith startsWith→endsWith
  endsWith→startsWith lower→upper upper→lower toLowerCase→toUpperCase toUpperCase→toLowerCase`,
);

const OPERATION =
  /binary|comparison|boolean_operator|assignment|update_expr|range_expr|(?:inc|dec)_statement/;
const NUMBER = /^(?:integer|float|number|(?:decimal_)?(?:int|integer|float|number)_literal)$/;
const STRING = /^(?:string|(?:interpreted_)?string_literal)$/;
const CALL = /^(?:call|call_expression|method_invocation)$/;
const EFFECT = /^(?:call|call_expression|(?:augmented_)?assignment\w*|compound_assignment_expr)$/;
/** Types, decorators and the wording of errors are not behaviour that a test should pin. */
export const INERT =
  /^(?:type|type_\w+|\w+_type|decorator|attribute_item|raise_statement|throw_statement|macro_invocation|import\w*)$/;

/** What a node may be replaced with. Those of an earlier rank say more about the tests. */
function replacements(node: Node, language: Language): [rank: number, text: string][] {
  const { type, text, parent } = node;
  const { not, nothing, idle } = language.mutation;
  const found: [number, string][] = [];
  if (!node.isNamed && OPERATION.test(parent!.type) && OPERATORS.has(text)) {
    found.push([0, OPERATORS.get(text)!]);
  }
  const callee = CALL.test(parent!.type) ? node : parent!.lastChild!.id === node.id ? parent! : node;
  const isWord = /^(?:true|false|boolean\w*)$/.test(type) || fieldOf(callee) === "function";
  if (node.childCount === 0 && isWord && WORDS.has(text)) found.push([1, WORDS.get(text)!]);
  if (NUMBER.test(type)) {
    found.push([
      1,
      text.replace(/^\d{1,15}(?![\dxob_])/i, (digits) => `${Number(digits) + 1}`),
    ]);
  }
  if (STRING.test(type) && !text.includes("\n")) found.push([2, text.replace(/(?:"""|'''|["'])$/, "X$&")]);
  if (
    fieldOf(node) === "condition" && /^(?:if|elif|ternary|conditional)/.test(parent!.type) &&
    !/^let_/.test(type)
  ) {
    const negated = `${not}(${type === "parenthesized_expression" ? text.slice(1, -1) : text})`;
    found.push([0, type === "parenthesized_expression" ? `(${negated})` : negated]);
  }
  if (/^(?:not_operator|unary_\w+)$/.test(type) && /^(?:not|!|-)$/.test(node.firstChild!.text)) {
    if (fieldOf(node) !== "condition") found.push([1, node.lastChild!.text]);
  }
  if (/^(?:break|continue)_/.test(type)) {
    found.push([1, text.replace(/^\w+/, (word) => word === "break" ? "continue" : "break")]);
  }
  // `text.strip()` becomes `text`.
  const receiver = CALL.test(type) && field(node, "arguments")?.namedChildCount === 0 &&
    field(node, "function")?.namedChildCount === 2 && field(node, "function")!.firstNamedChild;
  if (receiver && parent!.type !== "expression_statement" && nothing) found.push([2, receiver.text]);
  if (isStatement(node) && isRemovable(node)) found.push([/^(?:raise|throw)/.test(type) ? 0 : 2, idle]);
  if (
    nothing && parent!.type === "return_statement" && node.isNamed &&
    !/^(?:true|false|none|null|undefined)$/.test(type)
  ) {
    found.push([2, nothing]);
  }
  return found.filter(([, replacement]) => replacement !== text);
}

function isRemovable(statement: Node): boolean {
  if (/^(?:raise|throw|assignment)_statement$/.test(statement.type)) return true;
  return statement.type === "expression_statement" && EFFECT.test(statement.firstNamedChild?.type ?? "");
}

/**
 * At most `limit` faults in a function, spread over its lines. `lines` keeps them to those lines, counted from 1.
 * The same text always gives the same mutants.
 */
export function mutantsOf(
  { path, outline, parseTree }: { path: string; outline: Outline; parseTree: ParseTree },
  item: Item,
  limit: number,
  lines?: ReadonlySet<number>,
): Mutant[] {
  const { text, language } = outline;
  using tree = parseTree(text);
  const found: (Mutant & { rank: number })[] = [];
  const visit = (node: Node): void => {
    const span = spanOf(node);
    if (span.end <= item.code.start || span.start >= item.code.end || isComment(node)) return;
    if (language.isDocstring?.(node)) return;
    for (
      const [rank, replacement] of node.parent && encloses(item.code, span)
        ? replacements(node, language)
        : []
    ) {
      const [start, end] = [lineStart(text, span.start), lineEnd(text, span.end)];
      const oneLine = (code: string): string => code.trim().replace(/\s*\n\s*/g, " ");
      found.push({
        path,
        rank,
        line: countNewlines(text.slice(0, span.start)) + 1,
        edit: { ...span, text: replacement },
        was: oneLine(text.slice(start, end)),
        now: oneLine(text.slice(start, span.start) + replacement + text.slice(span.end, end)),
      });
    }
    if (!INERT.test(node.type) && !STRING.test(node.type)) node.children.forEach(visit);
  };
  if (tree) visit(tree.rootNode);
  const parses = ({ edit }: Mutant): boolean => {
    using mutated = parseTree(applyEdits(text, [edit]));
    return tree!.rootNode.hasError || mutated?.rootNode.hasError === false;
  };
  // Each line gives up its best mutant before any gives up its second.
  const turns = [
    ...Map.groupBy(found.filter(({ line }) => lines?.has(line) ?? true), ({ line }) => line).values(),
  ]
    .flatMap((same) => same.sort((a, b) => a.rank - b.rank).map((mutant, turn) => ({ mutant, turn })));
  return turns.sort((a, b) => a.turn - b.turn || a.mutant.rank - b.mutant.rank).values()
    .map(({ mutant: { rank: _, ...mutant } }) => mutant).filter(parses).take(limit).toArray()
    .sort((a, b) => a.edit.start - b.edit.start);
}

/** A mutant as a record keeps it. */
export const survivorOf = ({ path, line, was, now }: Mutant): Omit<Mutant, "edit"> => (
  { path, line, was: clip(was, MAX_SHOWN_CHARS), now: clip(now, MAX_SHOWN_CHARS) }
);
