import type { Node } from "web-tree-sitter";
import { indentUnit } from "../../syntax/indent.ts";
import type { Language } from "../../syntax/language.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { lineage } from "../../syntax/nodes.ts";
import type { Item, Outline, Parse } from "../../syntax/outline.ts";
import type { ParseTree, Syntax } from "../../syntax/parsers.ts";
import {
  type Assertion,
  findAll,
  type FoundTest,
  type Piece,
  type TestSyntax,
} from "../../syntax/testing.ts";
import { applyEdits, indentBefore, lineStart } from "../../text/spans.ts";
import type { Authoring } from "../../verify/runners/authoring.ts";
import { mentions } from "../../verify/tests/test_paths.ts";
import { authoringOf, type TestDesk } from "./desk.ts";
import { type CoverSubject, itemOf } from "./subjects.ts";

const MAX_EXAMPLE_CHARS = 400;

/** What is needed to read and write the tests of one function. */
export interface Kit {
  desk: TestDesk;
  /** The source, and the function in it. */
  outline: Outline;
  item: Item;
  /** These four are those of the test file. */
  language: Language;
  tests: TestSyntax;
  parse: Parse;
  parseTree: ParseTree;
}

export async function kitFor(
  syntax: Syntax,
  desk: TestDesk,
  subject: CoverSubject,
  source: string,
): Promise<Kit> {
  const [file, language] = [{ path: desk.into, text: null }, languageOf(desk.into)];
  const outline = (await syntax.outline({ path: desk.source, text: source }))!;
  const [parse, parseTree] = [(await syntax.parserFor(file))!, (await syntax.treesFor(file))!];
  return {
    desk,
    outline,
    item: itemOf(outline, subject),
    language,
    tests: language.tests!,
    parse,
    parseTree,
  };
}

/** How the project writes a test. */
export interface HouseStyle extends Pick<Authoring, "equal" | "close" | "raises" | "table"> {
  opener: string;
  /** The first line of a group of tests, if they are kept in groups. */
  suite?: string;
  indent: string;
  /** A short test of the project's that asserts a value and needs something besides its subject, such as a fixture. */
  example?: string;
  /** A text with its quotes and semicolons. */
  sample: string;
}

export const isLiteral = ({ text }: Piece): boolean =>
  !/[\p{L}_$]/u.test(
    text.replace(
      /[a-z]?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|\b(?:\d\w*|true|false|none|null|undefined|nan|nil)\b|\w+:/gi,
      "",
    ),
  );

/** Some write the expected value first. */
export function inOrder(assertion: Assertion): Assertion {
  const { actual, expected } = assertion;
  return typeof expected !== "string" && isLiteral(actual) && !isLiteral(expected)
    ? { ...assertion, actual: expected, expected: actual }
    : assertion;
}

export const leadingName = (code: string): string => /^\w*/.exec(code)![0];

/** The project's most usual way to compare two values, where that is not the runner's. */
function equalityIn(assertions: readonly Assertion[], usual: string): Authoring["equal"] | undefined {
  const forms = assertions.flatMap(({ statement, actual, expected, condition, unsay }) => {
    if (typeof expected === "string" || condition || unsay) return [];
    const hole = ({ startIndex, endIndex }: Piece, text: string) => (
      { start: startIndex - statement.startIndex, end: endIndex - statement.startIndex, text }
    );
    const form = applyEdits(statement.text, [hole(actual, "\0a"), hole(expected, "\0e")]);
    return /\n|Almost|Close|(?:List|Dict|Set|Tuple)Equal|\bis\b|Is\(/.test(form) ? [] : [form];
  });
  const [form] =
    Map.groupBy(forms, (each) => each).values().toArray().sort((a, b) => b.length - a.length)[0] ?? [];
  const fill = (actual: string, expected: string): string =>
    form!.replace(/\0[ae]/g, (hole) => hole === "\0a" ? actual : expected);
  return form && fill("a", "b") !== usual ? fill : undefined;
}

export function learnStyle({ desk, outline, item, language, tests, parse, parseTree }: Kit): HouseStyle {
  const authoring = authoringOf(desk);
  const text = desk.neighbour?.text ?? "";
  using tree = parseTree(text);
  const found = tree ? findAll(tree.rootNode, tests.test) : [];
  const isAbout = ([node]: [Node, FoundTest]): boolean => item.path.some((name) => mentions(node.text, name));
  const [model, test] = found.findLast(isAbout) ?? found.at(-1) ?? [];
  const suite = model && lineage(model).find((node) => tests.suite(node));
  const assertions = found.flatMap(([node]) =>
    findAll(node, tests.assertion).map(([, each]) => inOrder(each))
  );
  const sample = found.length > 0 ? text : outline.text;
  const margin = (node: Node): string => indentBefore(text, node.startIndex) ?? "";
  const [example] =
    found.filter((each) =>
      isAbout(each) && each[0].text.length <= MAX_EXAMPLE_CHARS && each[1].marks.length === 0 &&
      findAll(each[0], tests.assertion).length > 0 &&
      (each[1].parameters.length > 0 || each[1].statements.some((statement) => !tests.assertion(statement)))
    ).sort(([a], [b]) => a.text.length - b.text.length)[0] ?? [];
  const equal = equalityIn(assertions, authoring.equal("a", "b"));
  const isAlike = !equal || leadingName(equal("a", "b")) === leadingName(authoring.equal("a", "b"));
  const thrown = assertions.find(({ raises, expected }) => raises && /^\w+$/.test(expected as string));
  const ownRaises = thrown &&
    ((call: string, type: string): string =>
      thrown.statement.text.replaceAll(`\n${margin(thrown.statement)}`, "\n").replace(/\n[ \t]+/g, "\n\t")
        .replace(thrown.actual.text, "\0").replace(new RegExp(`${thrown.expected}(?:,.*(?=\\)))?`), type)
        .replace("\0", () => call));
  return {
    equal: equal ?? authoring.equal,
    close: isAlike ? authoring.close : undefined,
    raises: !isAlike && ownRaises && !thrown.actual.text.includes("\n") ? ownRaises : authoring.raises,
    table: authoring.table?.sign.test(text) ? authoring.table : undefined,
    opener: test?.opener ?? authoring.opener ?? "",
    suite: desk.into === desk.source
      ? ""
      : suite && !tests.suiteImport
      ? suite.text.split("\n", 1)[0]
      : authoring.suite,
    indent: indentUnit(parse(sample)) ?? language.indent,
    example: example && text.slice(lineStart(text, example.startIndex), example.endIndex)
      .replace(new RegExp(`^${margin(example)}`, "gm"), ""),
    sample,
  };
}
