import { field } from "../../syntax/shape.ts";
import { nodeAt, nodesIn, spanOf } from "../../syntax/nodes.ts";
import { codeChildren, findAll } from "../../syntax/testing.ts";
import { encloses } from "../../text/spans.ts";
import type { Table } from "../../verify/runners/authoring.ts";
import { claimsIn } from "./assertions.ts";
import { isLiteral, type Kit } from "./style.ts";
import { plainTest, type TestDraft, type TestFile } from "./test_file.ts";

function signatureOf({ outline, item, parseTree }: Kit): Pick<Table, "columns" | "resultType"> {
  using tree = parseTree(outline.text);
  const holder = nodesIn(nodeAt(tree!.rootNode, item.code)).find((node) => field(node, "parameters"));
  const columns = codeChildren(field(holder, "parameters")).flatMap((parameter) => {
    const named = parameter.childrenForFieldName("name").filter(({ isNamed }) => isNamed).map(({ text }) =>
      text
    );
    const type = field(parameter, "type")?.text;
    return (named.length > 0 ? named : parameter.text.match(/^\w+/) ?? []).map((name) => ({ name, type }));
  });
  return { columns, resultType: field(holder, "result")?.text };
}

/** A draft's code under a name that makes it a test, which the stand-in does not in every language. */
const codeOf = (file: TestFile, draft: TestDraft): string =>
  file.named(draft, file.kit.tests.name(file.kit.item.path));

/** A draft as rows, if it does nothing but compare calls of the function with plain values. */
function rowsOf(file: TestFile, draft: TestDraft): Table["rows"] {
  const [{ kit, callee }, { name }, code] = [file, draft, codeOf(file, draft)];
  const claims = claimsIn(kit, code);
  using tree = kit.parseTree(code);
  const [[, test] = []] = findAll(tree!.rootNode, kit.tests.test);
  const spans = claims.flatMap(({ statement, setUp }) => [statement, ...setUp]);
  const isPlain = test && test.marks.length + test.parameters.length === 0 &&
    test.statements.every((statement) =>
      spans.some((span) =>
        encloses(spanOf(statement), span) && statement.text.length < span.end - span.start + 10
      )
    );
  const rows = claims.flatMap(({ call, written, raises, statement }) => {
    using called = kit.parseTree(call);
    const node = called!.rootNode.firstNamedChild?.firstNamedChild;
    const inputs = codeChildren(field(node, "arguments"));
    const isRow = written && !raises && field(node, "function")?.text === callee && inputs.length > 0 &&
      inputs.every((input) => isLiteral(input) || input.type === "composite_literal") &&
      !/approx|Close/.test(statement.text) &&
      !/\n|^[a-z_]\w*$(?<!^true|^false|^null|^undefined|^nil)/.test(written.text);
    return isRow ? [{ name, inputs: inputs.map(({ text }) => text), expected: written.text }] : [];
  });
  return isPlain && rows.length === claims.length ? rows : [];
}

/** The drafts, with those that differ only in their values made one table, in a project that writes tables. */
export function folded(file: TestFile, drafts: readonly TestDraft[]): TestDraft[] {
  const { kit, style: { table, indent, equal }, callee } = file;
  const tabular = table ? drafts.map((draft) => ({ draft, rows: rowsOf(file, draft) })) : [];
  const widthOf = ({ rows }: (typeof tabular)[number]): number =>
    rows.length > 0 && rows.every(({ inputs }) => inputs.length === rows[0]!.inputs.length)
      ? rows[0]!.inputs.length
      : 0;
  const [width, members] =
    [...Map.groupBy(tabular.filter(widthOf), widthOf)].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
  if (!members || members.length < 2) return [...drafts];
  const { columns, resultType } = signatureOf(kit);
  const rows = members.flatMap((member) => member.rows);
  const byContent = (actual: string, expected: string): string => {
    const code = equal(actual, expected);
    return kit.tests.probe.byContent?.(code) ?? code;
  };
  const written = columns.length >= width! &&
    table!.write({ callee, columns: columns.slice(0, width), resultType, rows, indent, equal: byContent });
  if (!written) return [...drafts];
  const whole: TestDraft = {
    id: members[0]!.draft.id,
    name: written.title ?? kit.tests.name(kit.item.path),
    code: file.write({ ...written, isAsync: false }),
    imports: members.flatMap(({ draft }) => draft.imports),
    helpers: [],
  };
  return [whole, ...drafts.filter((draft) => !members.some((member) => member.draft === draft))];
}

/** The drafts, with the bare assertions among them made one test. */
export function gathered(file: TestFile, drafts: readonly TestDraft[]): TestDraft[] {
  const { tests, parseTree, item } = file.kit;
  const bare = drafts.filter(({ isBare }) => isBare);
  if (bare.length < 2) return [...drafts];
  const statements = bare.flatMap((draft) => {
    using tree = parseTree(codeOf(file, draft));
    return findAll(tree!.rootNode, tests.test).flatMap(([, test]) => test.statements)
      .map(({ text }) => text.replaceAll(`\n${file.style.indent}`, "\n"));
  });
  const whole: TestDraft = {
    id: bare[0]!.id,
    name: tests.name(item.path),
    code: file.write(plainTest(statements.join("\n"))),
    imports: bare.flatMap(({ imports }) => imports),
    helpers: bare.flatMap(({ helpers }) => helpers),
  };
  return [whole, ...drafts.filter(({ isBare }) => !isBare)];
}
