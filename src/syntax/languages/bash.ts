import type { Node } from "web-tree-sitter";
import { lineStart } from "../../text/spans.ts";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import { childrenOfType, field, opening, type Shape, values } from "../shape.ts";

export default defineLanguage({
  fence: "bash",
  endings: "sh bash",
  otherFences: "shell zsh",
  interpreters: "bash sh",
  grammar: vscodeGrammar("bash"),
  nodes: { function: "function_definition", value: "variable_assignment" },
  classify,
  strings: ["string", "raw_string", "heredoc_body"],
  // The line that closes a here-document must stay where it is, too.
  verbatim: ({ type, startIndex, endIndex }, text) =>
    type === "heredoc_body" ? { start: lineStart(text, startIndex) - 1, end: endIndex + 1 } : undefined,
  comment: "#",
  classLines: () => undefined,
  implicitReturn: true,
  failure: 'echo "lex_broken_target $lex_broken_target" >&2; exit 97;',
});

function classify(node: Node): Shape | undefined {
  if (node.type === "command" && /^(\.|source) /.test(opening(node))) return { kind: "import" };
  if (node.type !== "declaration_command") return undefined;
  return values(childrenOfType(node, "variable_assignment").map((assignment) => field(assignment, "name")));
}
