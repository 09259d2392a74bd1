import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import { field } from "../../shape.ts";
import { type Assertion, codeChildren, IMPORTED_NAME, type TestSyntax, withQuotesOf } from "../../testing.ts";

const PRELUDE = `function lexLiteral(value, sorted) {
  const list = (items) => Array.from(items, (item) => lexLiteral(item, sorted)).join(", ");
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return value + "n";
  if (value == null || /^(number|boolean)$/.test(typeof value)) return Object.is(value, -0) ? "-0" : String(value);
  if (tag === "Array") return "[" + list(value) + "]";
  if (tag === "Uint8Array" && value.constructor.name === "Buffer") return "Buffer.from([" + list(value) + "])";
  if (/^(Set|Map|.+Array)$/.test(tag)) return "new " + tag + "([" + list(value) + "])";
  if (tag !== "Object" || (value.constructor && value.constructor.name !== "Object")) throw value;
  const entries = Object.entries(value).map(([key, item]) =>
    (/^[a-z$]\\w*$/i.test(key) ? key : JSON.stringify(key)) + ": " + lexLiteral(item, sorted));
  return entries.length > 0 ? "{ " + (sorted ? entries.sort() : entries).join(", ") + " }" : "{}";
}
function lexReport(number, same, how, text) {
  const safe = String(text).slice(0, 1000).replace(/[%#\\\\\\r\\n]/g, encodeURIComponent);
  process.stderr.write(["\\nlex-value", number, same ? "same" : "differs", how, safe, "lex-type  lex-end\\n"].join(" "));
}
function lexProbe(number, value, want) {
  let text, same = true;
  try {
    text = lexLiteral(value);
    same = false;
    same = lexLiteral(value, true) === lexLiteral(want(), true);
  } catch {}
  const isLazy = text === undefined && value.next && value[Symbol.iterator];
  lexReport(number, same && !isLazy, isLazy ? "lazy" : text === undefined ? "opaque" : "plain", text);
}`;

const IMPLIED: Record<string, string> = {
  toBeTruthy: "true",
  toBeFalsy: "false",
  toBeNull: "null",
  toBeUndefined: "undefined",
  toBeNaN: "NaN",
};
const EXPECTS_EQUAL = /^(?:toBe|to(?:Strict)?Equal|toBeCloseTo|to\.(?:deep\.)?equal|to\.eql)$/;
const ASSERTS_EQUAL =
  /^(?:(?:t\.)?assert\.)?(?:equal|strictEqual|deepEqual|deepStrictEqual)$|^assert(?:Strict)?Equals$/;
const COMMON_JS = /\brequire\(["']|\bmodule\.exports\b|^exports\./m;
const usesRequire = (text: string): boolean => COMMON_JS.test(text) && !/^(?:import|export)\b/m.test(text);

const withRequire = (code: string): string =>
  code.replace(
    /^import (?!type )(?:\* as )?(.+) from (["'].+["'])/gm,
    (_, names: string, from: string) => `const ${names.replaceAll(" as ", ": ")} = require(${from})`,
  );

const argumentsOf = (call: Node | null): Node[] => codeChildren(field(call, "arguments"));

function callIn(statement: Node): Node | undefined {
  const call = statement.type === "expression_statement" ? statement.firstNamedChild : null;
  return call?.type === "call_expression" ? call : undefined;
}

/** The one call in `() => call()`. */
function thrower(arrow: Node | undefined): Node | undefined {
  const body = field(arrow, "body");
  const [only, more] = codeChildren(body);
  if (body?.type === "statement_block") return only && !more ? callIn(only) : undefined;
  return body && /^(?:call|new)_expression$/.test(body.type) ? body : undefined;
}

function assertion(statement: Node): Assertion | undefined {
  const call = callIn(statement);
  if (!call) return undefined;
  const [callee, given] = [field(call, "function")!, argumentsOf(call)];
  let head = callee;
  while (head.type === "member_expression") head = field(head, "object")!;
  const isExpect = field(head, "function")?.text === "expect";
  const verb = isExpect ? callee.text.slice(head.text.length).replace(/^\s*\./, "") : callee.text;
  const [actual, expected, message] = isExpect ? [argumentsOf(head)[0], given[0]] : given;
  if (!actual) return undefined;
  if (/^(?:toThrow(?:Error)?|to\.throw|assert\.throws|assertThrows)$/.test(verb)) {
    const called = thrower(actual);
    return called && { statement, actual: called, expected: expected?.text ?? "", raises: true };
  }
  const implied = isExpect ? IMPLIED[verb] : /^assert(?:\.ok)?$/.test(verb) ? "true" : undefined;
  if (implied) return { statement, actual, expected: implied };
  if (!expected || !(isExpect ? EXPECTS_EQUAL : ASSERTS_EQUAL).test(verb)) return undefined;
  const unsay = message && { start: expected.endIndex, end: message.endIndex, text: "" };
  return { statement, actual, expected, unsay };
}

export const javascriptTests: TestSyntax = {
  test(node) {
    const call = callIn(node);
    const callee = field(call, "function");
    const opener = /^(it|test|Deno\.test)(?:$|\.each\()/.exec(callee?.text ?? "")?.[1];
    const [title, callback] = [argumentsOf(call ?? null)[0], argumentsOf(call ?? null).at(-1)];
    const body = field(callback, "body");
    if (!opener || !body || !/string$/.test(title!.type)) return undefined;
    return {
      name: title!.text.slice(1, -1).replace(/\\(?=["'])/g, ""),
      opener,
      marks: callee!.type === "call_expression" ? [field(callee, "arguments")!] : [],
      parameters: codeChildren(field(callback, "parameters")).concat(field(callback, "parameter") ?? [])
        .map(({ text }) => text),
      isAsync: callback!.firstChild?.type === "async",
      statements: body.type === "statement_block" ? codeChildren(body) : [body],
    };
  },
  suite: (node) =>
    /^(?:describe|suite)$/.test(field(callIn(node), "function")?.text ?? "")
      ? field(argumentsOf(callIn(node)!).at(-1), "body")
      : undefined,
  assertion,
  name: (words) => words.join(" ").replace(/["'`\\]/g, ""),
  testLines: ({ name, marks, parameters, isAsync }, { opener }) => [
    `${opener}${marks.map((rows) => `.each${rows}`).join("")}("${name}", ${isAsync ? "async " : ""}(${
      parameters.join(", ")
    }) => {`,
    "});",
  ],
  suiteLines: (
    words,
    like,
  ) => [`${/^\w+/.exec(like)?.[0] ?? "describe"}("${words.join(".")}", () => {`, "});"],
  async imports({ source, into, sample, read }) {
    const path = posix.relative(`/${posix.dirname(into)}`, `/${source}`).replace(/^(?!\.\.\/)/, "./");
    const [stem, compiled] = [path.replace(/\.\w+$/, ""), path.replace(/\.([cm]?)tsx?$/, ".$1js")];
    const text = await read(source) ?? "";
    const paths = usesRequire(text)
      ? [stem, path]
      : compiled === path
      ? [path, stem]
      : [stem, compiled, path];
    const whole = /^(?:export default|module\.exports =) (?:async )?(?:function |class )?([\w$]+)/m.exec(text)
      ?.[1];
    const endingOf = (from = ""): string => /\.[cm]?[jt]sx?$/.exec(from)?.[0] ?? "";
    const usual = /["'](\.\.?\/[^"']+)["']/.exec(sample)?.[1];
    const isUsual = (from: string): number =>
      Number(usual !== undefined && endingOf(from) === endingOf(usual));
    return paths.sort((a, b) => isUsual(b) - isUsual(a)).map((from) =>
      [...whole ? [`import ${whole} from "${from}";`] : [], `import { ${IMPORTED_NAME} } from "${from}";`]
        .join("\n")
    );
  },
  awaited: (call) => `await ${call}`,
  stringFrom: (name) => `typeof ${name}`,
  restyle(code, sample) {
    const required = usesRequire(sample) ? withRequire(code) : code;
    return withQuotesOf(/;$/m.test(sample) ? required : required.replace(/;$/gm, ""), sample);
  },
  visibility(name, code, text) {
    const listed = new RegExp(
      `\\bexports?\\b(?:[^\\n(]*|[^\\n]*\\{[^}]*)(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`,
    );
    return /^(?:export|module\.exports)/.test(code) || listed.test(text) ? "public" : "hidden";
  },
  unsteady:
    /\bDate\.now\b|\bnew Date\(\)|\bMath\.random\b|\bperformance\.now\b|\brandom(?:UUID|Bytes|Int)\(|\.(?:cwd|homedir|hostname)\(|\btoLocale\w+\(\)/,
  probe: {
    prelude: PRELUDE,
    unchecked: "// @ts-nocheck",
    call: (number, actual, expected = "lexProbe") =>
      `try { lexProbe(${number}, (${actual}), () => (${expected})); } ` +
      `catch (error) { lexReport(${number}, false, "raised", error && error.constructor.name); }`,
    listed: (actual) => `Array.from(${actual})`,
    byContent: (code) =>
      code.replace(/\)\s*\.toBe\(/, ").toEqual(").replace(").to.equal(", ").to.deep.equal(")
        .replace(/^((?:t\.)?assert\.)(?:strictE|e)qual\(/, "$1deepStrictEqual(")
        .replace(/^assertStrictEquals\(/, "assertEquals("),
  },
};
