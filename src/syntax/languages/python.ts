import type { Node } from "web-tree-sitter";
import { indentBefore, insertion, skipSpace, skipSpaceBack } from "../../text/spans.ts";
import { type Binding, inList, lastWord, listEntries, rebased, withLastEntry } from "../import_bindings.ts";
import { defineLanguage, type TypeSlot, vscodeGrammar } from "../language.ts";
import { byType, childrenOfType, field, opening, type Shape, values } from "../shape.ts";
import library from "./libraries/python.ts";
import { pythonOrigins } from "./origins/python.ts";
import { pythonProbing } from "./probes/python.ts";
import { pythonTracer } from "./tracers/python.ts";
import { pythonTests } from "./testing/python.ts";

const nodes = {
  function: "function_definition",
  type: "class_definition",
  import: "import_statement import_from_statement future_import_statement",
};

export default defineLanguage({
  fence: "python",
  endings: "py pyi pyw",
  sourceEndings: "py",
  otherFences: "python3 py3",
  interpreters: "python",
  grammar: vscodeGrammar("python"),
  // Each comment line is scanned to the end of its run, so a long run is joined into one line.
  ease: (text) =>
    text.replace(
      /(?:^[ \t]*#.*\n){200,}/gm,
      (run) => /"""|'''/.test(run) ? run : `${run.slice(0, -1).replaceAll("\n", " ")}\n`,
    ),
  nodes,
  classify,
  inside: (holder, body, text) => ({
    start: holder.children.find(({ type }) => type === ":")?.endIndex ?? body.startIndex,
    end: Math.max(body.startIndex, skipSpaceBack(text, body.endIndex)),
  }),
  strings: ["string"],
  isDocstring: (node) => node.type === "expression_statement" && node.firstNamedChild?.type === "string",
  missedFaults: misindented,
  // Imports at the margin, then a method at the depth that it has in its class.
  readings(lines, flush) {
    const method = lines.findIndex((line) => /^\s+(def |async def |@)/.test(line));
    if (method <= 0 || lines.slice(0, method).some((line) => line.endsWith(":"))) return [];
    return [[...lines.slice(0, method), flush(lines.slice(method).join("\n"))].join("\n")];
  },
  block: "indent",
  gap: 2,
  comment: "#",
  docComment: '"""',
  classLines: (name) => [`class ${name}:`, ""],
  signature: "names",
  nestsFunctions: true,
  isMember: ({ item, indent }) =>
    item.kind === "function" && (/^(self|cls)\b/.test(item.parameters[0] ?? "") || indent !== ""),
  typeSlots,
  forwardType: (type, text) =>
    /^from __future__ import .*\bannotations\b/m.test(text) ? type : `"${type.replace(/["']/g, "")}"`,
  guardSign: /^@\w+\.register\b/,
  testSign: /^@pytest\.mark\b/,
  examples: />>> .*\n.*?(?=(?:"""|''')?$)/gm,
  cleanExit: /\b(?:_?exit|quit|SystemExit)\(\s*(?:0|None)?\s*\)|\bSystemExit(?=[ \t]*\r?$)/,
  tests: pythonTests,
  mutation: { not: "not ", idle: "pass", nothing: "None" },
  failure: "raise lex_broken_target",
  tracer: pythonTracer,
  probing: pythonProbing,
  breakBody({ start, end }, failure, text) {
    const at = skipSpace(text, start + /^(\s*#.*)*/.exec(text.slice(start, end))![0].length);
    const indent = indentBefore(text, at);
    return insertion(at, failure + (indent === undefined ? "; " : `\n${indent}`));
  },
  bindings,
  withEntry: (code, entry) =>
    code.endsWith(")") ? withLastEntry(code, entry, code.length - 1) : `${code}, ${entry}`,
  listedNames: /^(from \S+ import )\(?([\w\s,]+)\)?$/,
  firstImport: /^from __future__/,
  library,
  origins: pythonOrigins,
  movedImport: (statement, from, to) =>
    statement.replace(/(?<=^from )(\.+)(\S*)/, (_, dots: string, module: string) => {
      const path = rebased("../".repeat(dots.length - 1) + module.replaceAll(".", "/"), from, to);
      return `.${path.replace(/\.\.\/?/g, ".").replaceAll("/", ".")}`;
    }),
  // A quoted type, an entry of `__all__` or a doctest, and not prose.
  quotesCode: ({ type, text }) =>
    type === "string_content" &&
    (text.includes(">>>") || (/^[\w\s.,|[\]]+$/.test(text) && !/\w\s+\w/.test(text))),
});

function classify(node: Node): Shape | undefined {
  if (node.type === "decorated_definition") {
    const decorators = childrenOfType(node, "decorator").map(opening).join("\n");
    const variant = /\b(setter|deleter|overload)$/m.exec(decorators)?.[1] ?? "";
    return { ...byType(field(node, "definition") ?? node, nodes), variant };
  }
  if (node.type === "if_statement" || node.type === "try_statement") {
    const [body, ...arms] = [node, ...node.namedChildren].flatMap((part) => childrenOfType(part, "block"));
    return { kind: "statement", holder: node, body, arms };
  }
  const inner = node.type === "expression_statement" ? node.firstNamedChild : null;
  const left = inner?.type === "assignment" ? field(inner, "left") : null;
  if (left?.type === "pattern_list") return values(childrenOfType(left, "identifier"));
  return left?.type === "identifier" ? values([left]) : undefined;
}

function typeSlots(definition: Node): TypeSlot[] {
  const list = field(definition, "parameters")!;
  const parameters = list.namedChildren.flatMap((node, index): TypeSlot[] => {
    const name = /^\*{0,2}([\p{L}_][\p{L}\p{N}_]*)/u.exec(node.text)?.[1];
    if (!name || (index === 0 && /^(?:self|m?cls|mcs)$/.test(name))) return [];
    const [start, end] = [(field(node, "name") ?? node).endIndex, field(node, "value")?.startIndex];
    return [{
      name,
      type: field(node, "type")?.text,
      fill: (type) => type ? [{ start, end: end ?? start, text: `: ${type}${end ? " = " : ""}` }] : [],
    }];
  });
  const { endIndex } = list;
  const fill: TypeSlot["fill"] = (type) => type ? [insertion(endIndex, ` -> ${type}`)] : [];
  return [...parameters, { name: "", type: field(definition, "return_type")?.text, fill }];
}

/** The grammar lets an empty block, a stray indent and a stray dedent pass. */
function misindented(root: Node, text: string): number[] {
  const places: number[] = [];
  const check = (nodes: Node[], wanted?: string): void => {
    for (const node of nodes) {
      const indent = indentBefore(text, node.startIndex);
      wanted ??= indent;
      const continuesLine = text[node.startIndex - (indent?.length ?? 0) - 2] === "\\";
      if (indent !== undefined && indent !== wanted && !continuesLine) places.push(node.startIndex);
    }
  };
  const statementsOf = (block: Node): Node[] => block.namedChildren.filter(({ isExtra }) => !isExtra);
  check(statementsOf(root), "");
  for (const block of root.descendantsOfType("block")) {
    const statements = statementsOf(block);
    if (statements.length === 0) places.push(block.startIndex);
    check(statements);
  }
  for (const node of root.descendantsOfType(["if_statement", "try_statement", "decorated_definition"])) {
    check([node, ...node.namedChildren.filter(({ type }) => /_(clause|definition)$|^decorator$/.test(type))]);
  }
  return places;
}

function bindings(statement: string): Binding[] {
  const [, module, list = ""] = /^(?:from (\S+) )?import (.*)$/s.exec(statement.replace(/#.*|[()\\]/g, "")) ??
    [];
  return listEntries(list).map((entry) => {
    if (module && entry !== "*") return inList(module, entry, `from ${module} import ${entry}`);
    if (module) return { key: `${module} *`, statement };
    return {
      key: entry,
      name: entry.includes(" as ") ? lastWord(entry) : entry.split(".")[0],
      statement: `import ${entry}`,
    };
  });
}
