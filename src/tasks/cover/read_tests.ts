import type { Node } from "web-tree-sitter";
import { bindingsIn } from "../../edit/code/imports.ts";
import { readBlocks } from "../../edit/reply/blocks.ts";
import { withoutReasoning } from "../../edit/reply/reasoning.ts";
import { isComment, spanOf } from "../../syntax/nodes.ts";
import { allItems, isDefinition, namesOf } from "../../syntax/outline.ts";
import { findAll, type FoundTest, type TestParts } from "../../syntax/testing.ts";
import { applyEdits, indentBefore, indentOf, slice, trimLines } from "../../text/spans.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import { claimsIn } from "./assertions.ts";
import { leadingName } from "./style.ts";
import { INNER_NEWLINE, plainTest, type TestDraft, type TestFile } from "./test_file.ts";

const MAX_TESTS = 16;

/** A block at the left margin, without comments, which may repeat a wrong guess, and with its strings on one line. */
function cleaned({ kit: { language, parseTree } }: TestFile, block: string): string {
  const code = trimLines(block).replace(new RegExp(`^${indentOf(trimLines(block))}`, "gm"), "");
  using tree = parseTree(code);
  const edits = findAll(tree!.rootNode, (node) => {
    if (isComment(node) || language.isDocstring?.(node)) {
      const span = spanOf(node);
      return indentBefore(code, span.start) === undefined
        ? { ...span, start: code.slice(0, span.start).trimEnd().length, text: "" }
        : { ...span, start: Math.max(0, code.lastIndexOf("\n", span.start)), text: "" };
    }
    return language.strings.includes(node.type)
      ? { ...spanOf(node), text: node.text.replaceAll("\n", INNER_NEWLINE) }
      : undefined;
  });
  return applyEdits(code, edits.map(([, edit]) => edit));
}

/** Code whose levels of indentation are `unit`, with the project's. */
function reindented({ style }: TestFile, code: string, unit = /\n([ \t]+)/.exec(code)?.[1]): string {
  return unit
    ? code.replace(new RegExp(`^(?:${unit})+`, "gm"), (all) => all.replaceAll(unit, style.indent))
    : code;
}

const nameSetBy = (statement: string): string | undefined =>
  /^(?:(?:const|let|var|mut) )*([\w$]+)(?:: [^=]+)? ?=(?!=)/.exec(statement)?.[1];

/** The assignments among `statements` that an assertion needs, in their order. */
function setUpOf(use: Node, statements: readonly Node[]): Node[] {
  const earlier = statements.filter(({ endIndex }) => endIndex <= use.startIndex);
  const latest = new Map(earlier.map((node) => [nameSetBy(node.text), node]));
  const read = nameSetBy(use.text) ? use.text.slice(use.text.indexOf("=")) : use.text;
  const needed = [...latest].filter(([name]) => name && mentions(read, name))
    .flatMap(([, node]) => [node, ...setUpOf(node, statements)]);
  return earlier.filter((node) => needed.includes(node));
}

function partsOf(file: TestFile, code: string, node: Node, test: FoundTest): TestParts | undefined {
  // A reply that was cut short may end in the middle of a statement.
  const statements = test.statements.filter((statement) => !statement.hasError);
  if (statements.length === 0) return undefined;
  const outer = indentBefore(code, node.startIndex) ?? "";
  const inner = indentBefore(code, statements[0]!.startIndex) ?? outer;
  const unit = inner.slice(outer.length) || file.style.indent;
  const moved = (margin: string) => ({ text }: Node): string =>
    reindented(file, text.replaceAll(`\n${margin}`, "\n"), unit);
  return { ...test, marks: test.marks.map(moved(outer)), body: statements.map(moved(inner)).join("\n") };
}

/** A test's code with its assertions in the project's form. */
function inHouseStyle(file: TestFile, code: string): string {
  const { equal, raises } = file.style;
  return applyEdits(
    code,
    claimsIn(file.kit, code).flatMap((claim) => {
      const { statement, actual, expected, margin, condition } = claim;
      const type = /^[A-Z][\w.]*$/.test(expected) ? expected : "Error";
      const own = claim.raises ? raises?.(actual, type) : equal(actual, expected);
      const head = (text: string): string =>
        claim.raises
          ? `${text.match(/\w+/g)?.slice(0, leadingName(text) === "with" ? 2 : 1)}`
          : leadingName(text);
      const isForeign = own && !condition && head(own) !== head(statement.text) &&
        (claim.raises || claim.written || !/^assert!/.test(statement.text));
      return isForeign ? [{ ...statement, text: file.laidOut(own, margin) }] : [];
    }),
  );
}

/** The tests in a reply. An assertion that stands alone is a test too. They are numbered from `firstId`. */
export function readTests(file: TestFile, reply: string, firstId: number): TestDraft[] {
  const { outline, item, tests, parse, parseTree, desk } = file.kit;
  const text = withoutReasoning(reply);
  const blocks = readBlocks(text.split("\n")).map(({ code }) => code);
  const known = new Set(
    [outline, parse(desk.neighbour?.path === desk.into ? desk.neighbour.text : "")].flatMap(({ items }) =>
      allItems(items).flatMap(namesOf)
    ),
  );
  const found: (TestParts & Pick<TestDraft, "isBare">)[] = [];
  const imports: string[] = [];
  const helpers = new Map<string, string>();
  for (const code of (blocks.length > 0 ? blocks : [text]).map((block) => cleaned(file, block))) {
    using tree = parseTree(code);
    const own = findAll(tree!.rootNode, tests.test);
    found.push(...own.flatMap(([node, test]) => partsOf(file, code, node, test) ?? []));
    const loose = tree!.rootNode.namedChildren.filter((node) => !node.hasError);
    for (const assertion of loose.filter(tests.assertion)) {
      const setUp = setUpOf(assertion, loose);
      const statements = [...setUp, assertion];
      const body = statements.map(({ text }) => reindented(file, text)).join("\n");
      found.push({ ...plainTest(body), name: tests.name(item.path), isBare: setUp.length === 0 });
    }
    const written = parse(code);
    imports.push(...bindingsIn(written).map(({ statement }) => statement));
    for (const helper of written.items.filter((each) => isDefinition(each) && !known.has(each.name))) {
      if (!own.some(([node]) => helper.start <= node.startIndex && node.startIndex < helper.end)) {
        helpers.set(helper.name, slice(code, helper));
      }
    }
  }
  return found.slice(0, MAX_TESTS).map((parts, index) => {
    const code = inHouseStyle(file, file.write(parts));
    const isSet = (name: string): boolean => parts.body.split("\n").some((line) => nameSetBy(line) === name);
    const used = [...helpers].filter(([name]) => mentions(code, name) && !isSet(name)).map(([, text]) =>
      text
    );
    const name = parts.name.replace(/["`\\]|\$\{/g, "").slice(0, 100);
    return { id: firstId + index, name, code, imports, helpers: used, isBare: parts.isBare };
  });
}
