import type { Node } from "web-tree-sitter";
import { fieldOf, isName, isStatement, lineage, nodeAt, nodesIn, spanOf } from "../../syntax/nodes.ts";
import type { Span } from "../../text/spans.ts";

const CHAINED = /^(?:object|function)$/;
const TESTS = /^(?:!|typeof|[!=]==?|&&|\|\||\?\??|\?\.)$/;

/** Whether this use of a name asks if it has a value, or gives it another. */
const allowsForAbsence = (use: Node): boolean =>
  use.parent!.type === "parenthesized_expression" ||
  fieldOf(use) === "left" && use.parent!.type.includes("assignment") ||
  use.parent!.children.some(({ text }) => TESTS.test(text));

/**
 * The statement that gives the flagged variable its value, below the top level. `subject` is the expression that the tool
 * speaks of, if it says. Without it, a name that only begins a longer expression is not taken to be meant.
 * Undefined too where other code allows for the variable having no value, since that is then no error.
 */
export function declarationOf(root: Node, flagged: Span, subject?: string): Span | undefined {
  const name = nodeAt(root, flagged);
  if (!isName(name) || (subject ? subject !== name.text : CHAINED.test(fieldOf(name)))) return undefined;
  const declaresIt = (statement: Node): boolean =>
    statement.namedChildren.some((part) =>
      part.childForFieldName("name")?.text === name.text && part.childForFieldName("value")
    ) && statement.type.endsWith("declaration");
  const earlier = lineage(name).filter((node) => isStatement(node) && node.parent!.parent)
    .flatMap((node) => node.parent!.namedChildren.filter(({ endIndex }) => endIndex <= node.startIndex));
  const statement = earlier.find(declaresIt);
  const uses = statement &&
    nodesIn(statement.parent!).filter((node) => isName(node) && node.text === name.text);
  return uses && !uses.some(allowsForAbsence) ? spanOf(statement) : undefined;
}
