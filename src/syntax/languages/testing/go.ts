import type { Node } from "web-tree-sitter";
import { field } from "../../shape.ts";
import { type Assertion, capitalized, codeChildren, type TestSyntax } from "../../testing.ts";

const PRELUDE = `func lexLiteral(value interface{}) string {
	switch reflect.ValueOf(value).Kind() {
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return fmt.Sprintf("%d", value)
	}
	return fmt.Sprintf("%#v", value)
}

type lexOwn struct{}

func lexProbe(number int, got, want interface{}) bool {
	same, text := "differs", lexLiteral(got)
	if text == lexLiteral(want) {
		same = "same"
	}
	safe := strings.NewReplacer("%", "%25", "#", "%23", "\\\\", "%5C", "\\n", "%0A").Replace(text)
	println(fmt.Sprintf("\\nlex-value %d %s plain %s lex-type %T lex-end", number, same, safe, lexOwn{}))
	return false
}`;

const STRINGS = /"(?:[^"\\]|\\.)*"/g;

const statementsOf = (block: Node | null): Node[] =>
  codeChildren(block).flatMap((node) => node.type === "statement_list" ? codeChildren(node) : [node]);

const argumentsOf = (call: Node | null): Node[] => codeChildren(field(call, "arguments"));

function compared(condition: Node): Node[] {
  const [operator, operand] = [field(condition, "operator")?.text, field(condition, "operand")];
  if (operator === "!=") return [field(condition, "left")!, field(condition, "right")!];
  return operator === "!" && /^\w+\.(?:Deep)?Equal$/.test(field(operand, "function")?.text ?? "")
    ? argumentsOf(operand)
    : [];
}

function assertion(statement: Node): Assertion | undefined {
  const call = statement.type === "expression_statement" ? statement.firstNamedChild : null;
  if (/^(?:assert|require)\.Equal$/.test(field(call, "function")?.text ?? "")) {
    const [, expected, actual] = argumentsOf(call);
    return actual && { statement, actual, expected: expected! };
  }
  if (statement.type !== "if_statement") return undefined;
  const condition = field(statement, "condition")!;
  const [[actual, expected], [report]] = [compared(condition), statementsOf(field(statement, "consequence"))];
  if (!expected || expected.type === "nil" || !/^t\.(?:Error|Fatal|Fail)/.test(report?.text ?? "")) {
    return undefined;
  }
  const text = `t.Errorf("got %v", ${actual!.text})`;
  // A message that is given the expected value by name stays true.
  const isStale = !argumentsOf(report!.firstNamedChild).some((node) => node.text === expected.text) ||
    !/^[a-z][\w.]*$/.test(expected.text) || /^(?:true|false)$/.test(expected.text);
  const unsay = isStale ? { start: report!.startIndex, end: report!.endIndex, text } : undefined;
  return { statement, actual: actual!, expected, condition, unsay };
}

export const goTests: TestSyntax = {
  test(node) {
    const name = node.type === "function_declaration" ? field(node, "name")!.text : "";
    if (!/^Test(?!Main$)/.test(name)) return undefined;
    return { name, marks: [], parameters: [], isAsync: false, statements: statementsOf(field(node, "body")) };
  },
  suite: () => undefined,
  assertion,
  name: (words) => `Test${capitalized(words.flatMap((word) => word.match(/[\p{L}\p{N}]+/gu) ?? []))}`,
  testLines: ({ name }) => [`func ${name}(t *testing.T) {`, "}"],
  imports: () => Promise.resolve([]),
  unsteady:
    /\btime\.(?:Now|Since|Until|Sleep|Local)\b|\brand\.\w+\(|\bos\.(?:Getwd|Getpid|Hostname|UserHomeDir)\(/,
  probe: {
    prelude: PRELUDE,
    imports: ['import "fmt"', 'import "reflect"', 'import "strings"'],
    call: (number, actual, expected) => `lexProbe(${number}, ${actual}, ${expected})`,
    literal(text, note) {
      if (/0x[\da-f]{6,}|<nil>|\bNaN\b|Inf\b|&errors\./.test(text.replace(STRINGS, ""))) return undefined;
      const own = new RegExp(`(${STRINGS.source})|\\b${note.split(".")[0]}\\.|(:)`, "g");
      return { code: text.replace(own, (_, string, colon) => string ?? (colon ? ": " : "")) };
    },
  },
};
