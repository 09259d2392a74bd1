import type { Node } from "web-tree-sitter";
import { insertion } from "../../text/spans.ts";
import { defineLanguage, vscodeGrammar } from "../language.ts";
import { belowEachRoot, placesAt } from "../origin.ts";
import { splitSymbol } from "../outline.ts";
import { callable, field, opening, type Shape, STATEMENT, values } from "../shape.ts";

export default defineLanguage({
  fence: "ruby",
  endings: "rb rake gemspec",
  names: "rakefile gemfile",
  sourceEndings: "rb",
  interpreters: "ruby",
  grammar: vscodeGrammar("ruby"),
  lists: "body_statement",
  classify,
  inside(holder, body) {
    if (body.type === "then") return { start: body.startIndex, end: holder.lastChild!.startIndex };
    if (!body.equals(holder)) return undefined;
    const head = ["parameters", "superclass", "value", "name"].map((name) => field(body, name)).find(Boolean);
    return { start: head?.endIndex ?? body.startIndex, end: body.lastChild!.startIndex };
  },
  strings: ["string", "heredoc_body"],
  block: "end",
  indent: "  ",
  comment: "#",
  classLines: (name) => [`class ${name}`, "end"],
  namespaces: "closed",
  implicitSelf: true,
  implicitReturn: true,
  testSign: /^RSpec\.describe(\.\w+)*[ (]+["'`A-Z{[]/,
  cleanExit: /\bexit!?\(\s*0?\s*\)|\bSystemExit(?=[ \t]*\r?$)/,
  origins(statement, from) {
    const file = /^require(?:_relative)?[ (]+["'](.+?)(?:\.rb)?["']/.exec(statement)?.[1];
    return file ? [{ places: placesAt(belowEachRoot(`${file}.rb`, from, "lib")) }] : [];
  },
  failure: "raise LexBrokenTarget",
  breakBody: (body, failure) =>
    body.isExpression ? { ...body, text: failure } : insertion(body.start, `; ${failure};`),
});

function armsOf(node: Node): Node[] {
  const next = field(node, "alternative");
  return next ? [field(next, "consequence") ?? next, ...armsOf(next)] : [];
}

function classify(node: Node): Shape | undefined {
  const name = field(node, "name")?.text ?? "";
  switch (node.type) {
    case "class":
    case "module":
      return { kind: "type", names: splitSymbol(name), holder: node, body: node };
    case "singleton_class":
      return { kind: "namespace", names: [""], holder: node, body: node };
    case "method":
    case "singleton_method": {
      const body = node.lastChild?.type === "end" ? node : field(node, "body");
      return { ...callable(node, [name]), body, variant: node.type === "method" ? "" : "singleton" };
    }
    case "if":
    case "unless":
      return node.descendantsOfType(["method", "singleton_method"]).length > 0
        ? { kind: "statement", holder: node, body: field(node, "consequence"), arms: armsOf(node) }
        : STATEMENT;
    case "assignment":
      return field(node, "left")?.type === "constant" ? values([field(node, "left")], "value") : STATEMENT;
    case "call": {
      const argument = field(node, "arguments")?.firstNamedChild;
      if (argument?.type.endsWith("method")) return classify(argument);
      return /^require(_relative)?[ (]/.test(opening(node)) ? { kind: "import" } : STATEMENT;
    }
  }
}
