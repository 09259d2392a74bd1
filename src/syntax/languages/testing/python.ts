import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import { childrenOfType, field } from "../../shape.ts";
import {
  type Assertion,
  capitalized,
  codeChildren,
  IMPORTED_NAME,
  type ImportScene,
  snakeCase,
  type TestSyntax,
  withQuotesOf,
} from "../../testing.ts";

// It reports at exit, when pytest has stopped capturing.
const PRELUDE = `class _LexProbe:
    def __init__(self, number):
        self.number, self.report, self.same = number, None, False

    def __enter__(self):
        return self

    def got(self, value):
        import re
        self.value, kind, text = value, type(value), repr(value)
        if kind is set and value:
            text = "{" + ", ".join(sorted(map(repr, value))) + "}"
        self.report = ("lazy" if hasattr(kind, "__next__") else "opaque", text, "")
        for code, known in ((text, {}), (re.sub(r"^(\\w+\\.)+", "", text), {kind.__name__: kind})):
            try:
                if (eval(code, {**globals(), **known}) == value) is True:
                    self.report = ("plain", code, kind.__module__ + " " + kind.__name__ if known else "")
                    return
            except Exception:
                pass

    def want(self, value):
        self.same = bool(self.value == value)

    def __exit__(self, kind, error, trace):
        import atexit, re, sys
        how, text, note = self.report or ("raised", kind.__name__, "")
        text = re.sub(r"[%#\\\\\\r\\n]", lambda found: "%%%02X" % ord(found[0]), text[:1000])
        same = "same" if self.same else "differs"
        line = "\\nlex-value %d %s %s %s lex-type %s lex-end" % (self.number, same, how, text, note)
        if not hasattr(_LexProbe, "lines"):
            _LexProbe.lines = []
            atexit.register(lambda lines, out: print("".join(lines), file=out), _LexProbe.lines, sys.__stderr__)
        _LexProbe.lines.append(line)
        return True`;

const IMPLIED: Record<string, string> = { assertTrue: "True", assertFalse: "False", assertIsNone: "None" };

const argumentsOf = (call: Node): Node[] => codeChildren(field(call, "arguments"));

function assertion(statement: Node): Assertion | undefined {
  const [first, message] = codeChildren(statement);
  if (!first) return undefined;
  if (statement.type === "assert_statement") {
    const unsay = message && { start: first.endIndex, end: message.endIndex, text: "" };
    const [actual, expected, third] = codeChildren(first);
    if (first.type === "not_operator") return { statement, actual: actual!, expected: "False" };
    if (first.type !== "comparison_operator") return { statement, actual: first, expected: "True" };
    return /^(==|is)$/.test(first.child(1)!.text) && !third
      ? { statement, actual: actual!, expected: expected!, unsay }
      : undefined;
  }
  if (statement.type === "with_statement") {
    const [call, [only, more]] = [
      first.firstNamedChild?.firstNamedChild,
      codeChildren(field(statement, "body")),
    ];
    const isRaises = call?.type === "call" &&
      /\b(?:raises|assertRaises\w*)$/.test(field(call, "function")!.text);
    return isRaises && only?.type === "expression_statement" && only.firstChild?.type === "call" && !more
      ? { statement, actual: only.firstChild, expected: argumentsOf(call)[0]?.text ?? "", raises: true }
      : undefined;
  }
  if (statement.type !== "expression_statement" || first.type !== "call") return undefined;
  const method = /^self\.(assert\w+)$/.exec(field(first, "function")!.text)?.[1] ?? "";
  const [actual, expected] = argumentsOf(first);
  if (actual && IMPLIED[method]) return { statement, actual, expected: IMPLIED[method] };
  return expected && /^assert(?:Is|(?:List|Dict|Set|Tuple|Almost)?Equal)$/.test(method)
    ? { statement, actual: actual!, expected }
    : undefined;
}

/** Which name works depends on how the project is installed and run, so each is tried. */
async function imports({ source, cwd, read }: ImportScene): Promise<string[]> {
  let top = posix.dirname(source);
  while (top !== "." && await read(`${top}/__init__.py`) !== undefined) top = posix.dirname(top);
  const modules = [top, cwd, posix.join(cwd, "src"), posix.dirname(source)]
    .map((folder) => posix.relative(`/${folder}`, `/${source}`).replace(/(?:\/__init__)?\.py$/, ""))
    .filter((path) => /^\w+(?:\/\w+)*$/.test(path));
  return [...new Set(modules)].map((path) => `from ${path.replaceAll("/", ".")} import ${IMPORTED_NAME}`);
}

export const pythonTests: TestSyntax = {
  test(node) {
    const definition = node.type === "decorated_definition" ? field(node, "definition")! : node;
    const name = field(definition, "name")?.text ?? "";
    if (definition.type !== "function_definition" || !name.startsWith("test")) return undefined;
    return {
      name,
      marks: childrenOfType(node, "decorator"),
      parameters: codeChildren(field(definition, "parameters")).map(({ text }) => text)
        .filter((text) => text !== "self"),
      isAsync: definition.firstChild?.type === "async",
      statements: codeChildren(field(definition, "body")),
    };
  },
  suite: (node) => node.type === "class_definition" ? field(node, "body") : undefined,
  assertion,
  name: (words) => snakeCase(["test", ...words]),
  testLines: ({ name, marks, parameters, isAsync }, { inSuite }) => [
    [
      ...marks,
      `${isAsync ? "async " : ""}def ${name}(${[...inSuite ? ["self"] : [], ...parameters].join(", ")}):`,
    ]
      .join("\n"),
    "",
  ],
  suiteLines(words, like) {
    const [, name = "Test", rest = ":"] = /^class (\w+)(.*:)/.exec(like) ?? [];
    const own = capitalized(snakeCase(words).split("_"));
    return [
      `class ${
        /Test(?:s|Case)?$/.test(name) && !/^Test/.test(name) ? own + /Test\w*$/.exec(name) : `Test${own}`
      }${rest}`,
      "",
    ];
  },
  closing: /^if __name__ ==/,
  imports,
  visibility: (name) => /^_(?!_\w+__$)/.test(name) ? "private" : "public",
  unsteady:
    /\.(?:now|utcnow|today|getcwd|cwd|home|getpid|urandom|gethostname)\(|\btime\.(?:time|monotonic|perf_counter|sleep|localtime)|\b(?:random|secrets)\.\w+\(|\buuid[14]\(|\b(?:id|hash)\(/,
  awaited: (call) => `asyncio.run(${call})`,
  stringFrom: (name) => `str(${name})`,
  restyle: withQuotesOf,
  probe: {
    prelude: PRELUDE,
    call: (number, actual, expected) =>
      `with _LexProbe(${number}) as _lex: _lex.got((${actual}))${
        expected ? `; _lex.want((${expected}))` : ""
      }`,
    listed: (actual) => `list(${actual})`,
    literal: (code, note) => ({ code, needs: note ? `from ${note.replace(" ", " import ")}` : undefined }),
  },
};
