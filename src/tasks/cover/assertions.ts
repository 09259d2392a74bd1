import type { Node } from "web-tree-sitter";
import { nodesIn, spanOf } from "../../syntax/nodes.ts";
import { field } from "../../syntax/shape.ts";
import { codeChildren, findAll, type Piece } from "../../syntax/testing.ts";
import { type Edit, indentBefore, type Span } from "../../text/spans.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import { inOrder, type Kit } from "./style.ts";

const ASSIGNMENT = /^(?:assignment|short_var_declaration|variable_declarator|let_declaration)$/;
const LIST = /^(?:list|tuple|array|literal_value|array_expression|tuple_expression|dictionary|object)$/;

/** A table in a test: each row, with the cell that holds what an assertion expects. */
export type Rows = { row: Span; cell: Span }[];

/** An assertion of a draft, as plain data. */
export interface ValueClaim {
  statement: Edit;
  margin: string;
  condition?: Span;
  actual: string;
  /** The same, but for a variable what it was set to. */
  call: string;
  expected: string;
  /** Where the expected value is written, and how. Missing where the assertion only implies it. */
  written?: Edit;
  raises: boolean;
  unsay?: Edit;
  /** The assignments that serve this assertion alone. */
  setUp: Span[];
  tables: Rows[];
}

const pieceOf = ({ startIndex, endIndex, text }: Piece): Edit => ({ start: startIndex, end: endIndex, text });

const entries = (node: Node | null): Node[] =>
  node?.type === "expression_list" ? codeChildren(node) : node ? [node] : [];

/** The value that a variable was last given before `use`, if nothing else has used it since. */
function valueOf(
  root: Node,
  use: Piece,
  statement: Node,
  code: string,
): { value: Node; assignment: Node } | undefined {
  if (!/^\w+$/.test(use.text)) return undefined;
  return nodesIn(root).filter((node) => ASSIGNMENT.test(node.type) && node.endIndex <= use.startIndex)
    .flatMap((assignment) => {
      const names = entries(
        field(assignment, "left") ?? field(assignment, "name") ?? field(assignment, "pattern"),
      );
      const values = entries(field(assignment, "right") ?? field(assignment, "value"));
      const value = names.length === values.length &&
        values[names.findIndex(({ text }) => text === use.text)];
      const between = code.slice(assignment.endIndex, Math.max(assignment.endIndex, statement.startIndex));
      return value && !mentions(between, use.text) ? [{ value, assignment }] : [];
    }).at(-1);
}

/** A grammar may wrap each entry of a list in a node of its own. */
const unwrapped = (node: Node): Node => node.type === "literal_element" ? node.firstNamedChild! : node;

function tablesIn(root: Node, column: string): Rows[] {
  return nodesIn(root).filter(({ type }) => LIST.test(type)).flatMap((table) => {
    const rows = codeChildren(table).map(unwrapped);
    if (rows.length < 2 || !rows.every((row) => LIST.test(row.type) && row.namedChildCount > 1)) return [];
    return [rows.map((row) => {
      const cells = codeChildren(row);
      const keyed = cells.find(({ type, text }) =>
        /^(?:pair|keyed_element)$/.test(type) && /\w+/.exec(text)?.[0] === column
      );
      return { row: spanOf(row), cell: spanOf(keyed?.lastNamedChild ?? cells.at(-1)!) };
    })];
  });
}

/** The assertions in a test's code that say what a value is, in their order. */
export function claimsIn({ tests, parseTree }: Kit, code: string): ValueClaim[] {
  using tree = parseTree(code);
  const root = tree!.rootNode;
  return findAll(root, tests.assertion).map(([, found]) => {
    const { statement, actual, expected, condition, raises = false, unsay } = inOrder(found);
    const isImplied = typeof expected === "string";
    const given = valueOf(root, actual, statement, code);
    const wanted = isImplied || mentions(actual.text, expected.text)
      ? undefined
      : valueOf(root, expected, statement, code);
    const text = isImplied ? expected : expected.text;
    return {
      statement: pieceOf(statement),
      margin: indentBefore(code, statement.startIndex) ?? "",
      condition: condition && spanOf(condition),
      actual: actual.text,
      call: (given?.value ?? actual).text,
      expected: text,
      written: isImplied ? undefined : pieceOf(wanted?.value ?? expected),
      raises,
      unsay,
      setUp: [given, wanted].flatMap((each) => each ? [spanOf(each.assignment)] : []),
      tables: !wanted && /^[a-z][\w.["'\]]*$/.test(text) ? tablesIn(root, text.match(/\w+/g)!.at(-1)!) : [],
    };
  });
}
