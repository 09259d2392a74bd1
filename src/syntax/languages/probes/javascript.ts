import type { Node } from "web-tree-sitter";
import { type Edit, insertion } from "../../../text/spans.ts";
import { type Probing, testPlace } from "../../probes.ts";
import { field } from "../../shape.ts";

const FUNCTIONS =
  /^(?:(?:generator_)?function(?:_declaration|_expression)?|arrow_function|method_definition)$/;
const TEST_CALL = /^(?:it|test|\w+\.(?:test|step))\b/;
/** A title that can be worked out a second time with no harm. */
const PLAIN_TITLE = /^(?:string|template_string|identifier|member_expression|binary_expression)$/;

/** Deno's tests may have no leave to write, so there the lines are printed. */
const helper = (tag: number, log: string): string => `
var lexState${tag};
function lexProbe${tag}(number) {
  var state = lexState${tag} || (lexState${tag} = { key: Math.random().toString(36).slice(2, 9) });
  var test = globalThis[Symbol.for("lex.test")] || "";
  if (test === state.test && state.seen[number]) return;
  var line = state.key + " " + number + "\\n";
  if (test !== state.test) line = state.key + " @" + test.replace(/\\s+/g, " ") + "\\n" + line, state.seen = {};
  state.test = test, state.seen[number] = true;
  try {
    (process.getBuiltinModule ? process.getBuiltinModule("fs") : require("fs")).appendFileSync(${log}, line);
  } catch (error) {
    console.log(line.replace(/^./gm, "lex-probe $&").trim());
  }
}
`;

/** A script that runs the tests may lint and check types first. It follows the comments that hold a runner's options. */
const unchecked = (root: Node): Edit =>
  insertion(
    root.namedChildren.find(({ type }) => type !== "comment" && type !== "hash_bang_line")?.startIndex ?? 0,
    "/* eslint-disable */ // @ts-nocheck\n",
  );

/** `test("title", () => {})`, or Deno's `test({ name: "title", fn() {} })`. */
function markTest(call: Node, path: string): Edit[] {
  if (!TEST_CALL.test(field(call, "function")?.text ?? "")) return [];
  const parts = (field(call, "arguments")?.namedChildren ?? [])
    .flatMap((part) =>
      part.type === "object" ? part.namedChildren.map((each) => field(each, "value") ?? each) : [part]
    );
  const test = parts.findLast(({ type }) => FUNCTIONS.test(type));
  const body = field(test, "body");
  if (!body) return [];
  const title = parts.find(({ type, text }) => PLAIN_TITLE.test(type) && !/\bawait\b/.test(text))?.text ??
    JSON.stringify(field(test, "name")?.text ?? "");
  // The title's variables may be hidden by the test's own.
  const mark = `globalThis[Symbol.for("lex.test")] = ${testPlace(path, call)} + ` +
    `(() => { try { return String(${title}); } catch { return ""; } })()`;
  return body.type === "statement_block"
    ? [insertion(body.startIndex + 1, `${mark};`)]
    : [insertion(body.startIndex, `(${mark}, `), insertion(body.endIndex, ")")];
}

export const javascriptProbing: Probing = {
  functions: FUNCTIONS,
  blocks: /^(?:statement_block|switch_case|switch_default)$/,
  statements: /_(?:statement|declaration)$/,
  probesExpressions: true,
  plant: (root, probes, { text, tag, log }) => [
    unchecked(root),
    ...probes.flatMap(({ node, id }) =>
      FUNCTIONS.test(node.parent!.type)
        ? [insertion(node.startIndex, `(lexProbe${tag}(${id}), `), insertion(node.endIndex, ")")]
        : [insertion(node.startIndex, `lexProbe${tag}(${id}); `)]
    ),
    insertion(text.length, helper(tag, log)),
  ],
  markTests: (root, path) => [
    unchecked(root),
    ...root.descendantsOfType("call_expression").flatMap((call) => markTest(call, path)),
  ],
};
