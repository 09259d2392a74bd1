import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import { field } from "../../shape.ts";
import {
  type Assertion,
  codeChildren,
  IMPORTED_NAME,
  type Piece,
  snakeCase,
  type TestSyntax,
} from "../../testing.ts";

// It writes to the stream itself, since the harness captures `eprintln!`.
const PRELUDE = `fn lex_probe<T: std::fmt::Debug + ?Sized>(number: u32, got: &T, same: bool) {
    let text = format!("{:?}", got).replace('%', "%25").replace('#', "%23").replace('\\\\', "%5C");
    let same = if same { "same" } else { "differs" };
    let kind = std::any::type_name::<T>();
    let line = format!("\\nlex-value {} {} plain {} lex-type {} lex-end\\n", number, same, text, kind);
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
}`;

const TOKENS = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)'|\[|[A-Za-z_]\w*/g;

/** A macro's arguments are bare tokens to the grammar. */
function argumentsOf(tree: Node): Piece[] {
  const groups: Node[][] = [[]];
  for (const token of tree.children.slice(1, -1)) {
    token.text === "," ? groups.push([]) : groups.at(-1)!.push(token);
  }
  return groups.filter((tokens) => tokens.length > 0).map((tokens) => {
    const [startIndex, endIndex] = [tokens[0]!.startIndex, tokens.at(-1)!.endIndex];
    return {
      startIndex,
      endIndex,
      text: tree.text.slice(startIndex - tree.startIndex, endIndex - tree.startIndex),
    };
  });
}

function assertion(statement: Node): Assertion | undefined {
  const call = statement.type === "expression_statement" ? statement.firstNamedChild : null;
  const macro = field(call, "macro")?.text;
  if (macro !== "assert_eq" && macro !== "assert") return undefined;
  const [actual, expected, ...message] = argumentsOf(call!.lastChild!);
  if (macro === "assert") {
    if (!actual?.text.startsWith("!")) return actual && { statement, actual, expected: "true" };
    const negated = { ...actual, startIndex: actual.startIndex + 1, text: actual.text.slice(1) };
    return { statement, actual: negated, expected: "false" };
  }
  const unsay = message[0] && { start: expected!.endIndex, end: message.at(-1)!.endIndex, text: "" };
  return expected && { statement, actual: actual!, expected, unsay };
}

function attributesOf(node: Node): Node[] {
  const above = node.previousNamedSibling;
  return above?.type === "attribute_item" ? [...attributesOf(above), above] : [];
}

export const rustTests: TestSyntax = {
  test(node) {
    const marks = node.type === "function_item" ? attributesOf(node) : [];
    if (!marks.some(({ text }) => /^#\[(?:\w+::)?test\b/.test(text))) return undefined;
    return {
      name: field(node, "name")!.text,
      marks: marks.filter(({ text }) => text !== "#[test]"),
      parameters: [],
      isAsync: /^async\b/.test(node.text),
      statements: codeChildren(field(node, "body")),
    };
  },
  suite: (node) => node.type === "mod_item" ? field(node, "body") : undefined,
  assertion,
  name: snakeCase,
  testLines: ({ name, marks, isAsync }) => [
    [...isAsync ? [] : ["#[test]"], ...marks, `${isAsync ? "async " : ""}fn ${name}() {`].join("\n"),
    "}",
  ],
  suiteLines: () => ["#[cfg(test)]\nmod tests {", "}"],
  suiteImport: "use super::*;",
  async imports({ source, into, read }) {
    if (source === into) return [];
    const [, folder = "", inner = ""] = /^(.*?)src\/(.*)\.rs$/.exec(source) ?? [];
    const crate = /^name\s*=\s*"(.+)"/m.exec(await read(posix.join(folder, "Cargo.toml")) ?? "")?.[1] ??
      "crate";
    const modules = inner.split("/").filter((name) => name !== "lib" && name !== "mod");
    return [modules, []].map((path) =>
      `use ${[crate.replaceAll("-", "_"), ...path, IMPORTED_NAME].join("::")};`
    );
  },
  unsteady: /::now\(|\brand::|\bthread_rng\b|\bcurrent_dir\(|\bprocess::id\(|\bsleep\(/,
  probe: {
    prelude: PRELUDE,
    call: (number, actual, expected) =>
      `match (&(${actual}), &(${expected})) { (got, want) => lex_probe(${number}, got, *got == *want) };`,
    literal(text, type) {
      const isPlain = (token: string): boolean =>
        /^(?:["'[]|(?:Some|None|Ok|Err|true|false|e\d*)$)/.test(token);
      if (!(text.match(TOKENS) ?? []).every(isPlain) || text.replace(TOKENS, "").includes("{")) {
        return undefined;
      }
      const owned = /[<( ]alloc::string::String/.test(type) &&
        !type.startsWith("alloc::vec::Vec<alloc::string::");
      return {
        code: text.replace(
          TOKENS,
          (token) =>
            token === "[" && type.includes("Vec<")
              ? "vec!["
              : token[0] === '"' && owned
              ? `${token}.to_string()`
              : token,
        ),
      };
    },
  },
};
