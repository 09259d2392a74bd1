import { posix } from "node:path";
import type { Node } from "web-tree-sitter";
import { addImports, bindingsIn } from "../../edit/code/imports.ts";
import { type Binding, lastWord } from "../../syntax/import_bindings.ts";
import { isName, lineage, nodesIn } from "../../syntax/nodes.ts";
import { isDefinition, namesOf, throughNamespaces } from "../../syntax/outline.ts";
import { codeChildren, findAll, IMPORTED_NAME, type TestParts } from "../../syntax/testing.ts";
import {
  applyEdits,
  type Edit,
  indentBefore,
  insertion,
  lineEnd,
  lineStart,
  skipSpaceBack,
} from "../../text/spans.ts";
import { mentions, moduleName } from "../../verify/tests/test_paths.ts";
import { authoringOf } from "./desk.ts";
import { type HouseStyle, type Kit, learnStyle } from "./style.ts";

/** Stands for a line end inside a string, which no change of indentation may touch. */
export const INNER_NEWLINE = "\uE000";
export const NAME_HOLE = "testLexName";

/** One test that is not yet in the file. */
export interface TestDraft {
  id: number;
  name: string;
  /** At the left margin, with a stand-in for its name. */
  code: string;
  /** What it may need besides. Only what it uses is written. */
  imports: string[];
  helpers: string[];
  /** The model wrote an assertion that needs no other, and no test around it. */
  isBare?: boolean;
}

interface Extras {
  /** Marks each name, so that a runner's output shows which draft failed. */
  marked?: boolean;
  /** Adds what the probes need. */
  probing?: boolean;
  /** Names to import although no test uses them. */
  uses?: string[];
}

export const draftNamed = (name: string): number | undefined =>
  Number(/lex(\d+)x/i.exec(name)?.[1]) || undefined;

/** A test that is only its statements. */
export const plainTest = (body: string): Omit<TestParts, "name"> => (
  { marks: [], parameters: [], isAsync: mentions(body, "await"), body }
);

const indented = (code: string, indent: string): string => code.replace(/^(?=.)/gm, indent);

const leadingWords = (line: string): string => `${line.match(/\w+/g)?.slice(0, 2)}`;

/** Puts tests into a file, in the project's style. All that the file had keeps its place and its text. */
export class TestFile {
  readonly style: HouseStyle;
  /** How a test spells the function, or the class that it belongs to. */
  readonly callee: string;
  readonly #pool: Binding[];
  readonly #own: Set<string>;

  constructor(readonly kit: Kit) {
    const { desk, outline, item, language, parse } = kit;
    const { neighbour, source, into } = desk;
    this.style = learnStyle(kit);
    const isBeside = (path: string) => ({ statement }: Binding): boolean =>
      posix.dirname(path) === posix.dirname(into) || !/(?:["']|^from )\./.test(statement);
    const borrowed = neighbour ? bindingsIn(parse(neighbour.text)).filter(isBeside(neighbour.path)) : [];
    const names = throughNamespaces(outline.items).filter(isDefinition).flatMap(namesOf);
    const own = this.#offered(
      (desk.imports[0]?.split("\n") ?? []).flatMap((line) =>
        line.includes(IMPORTED_NAME) ? names.map((name) => line.replace(IMPORTED_NAME, () => name)) : [line]
      ),
    );
    const isOwn = ({ statement }: Binding): boolean =>
      source.split(/[/.]/).slice(0, -1).some((part) => mentions(statement, part));
    // A name that the neighbour uses and does not import is one of the runner's globals.
    const isGlobal = ({ name }: Binding): boolean =>
      !language.packageClause && !!name && mentions(neighbour?.text ?? "", name) &&
      neighbour!.text.includes(`${name}(`);
    this.#own = new Set([...borrowed.filter(isOwn), ...own].map(({ key }) => key));
    this.#pool = into === source ? [] : [
      ...borrowed.filter(isOwn),
      ...own,
      ...borrowed,
      ...this.#offered(authoringOf(desk).imports).filter((binding) => !isGlobal(binding)),
      ...this.#offered(bindingsIn(outline).filter(isBeside(source)).map(({ statement }) => statement)),
    ];
    const [name, module] = [item.path[0]!, moduleName(source)];
    const isQualified = !borrowed.some((binding) => binding.name === name) &&
      neighbour?.text.includes(`${module}.`) &&
      borrowed.some((binding) => binding.name === module && isOwn(binding));
    this.callee = isQualified ? `${module}.${name}` : name;
  }

  /** A whole test, with a stand-in for its name. */
  write({ body, ...head }: Omit<TestParts, "name">): string {
    const { opener, suite, indent } = this.style;
    const [above, below] = this.kit.tests.testLines({ ...head, name: NAME_HOLE }, {
      opener,
      inSuite: suite !== undefined,
    });
    return [above, indented(body, indent), below].filter(Boolean).join("\n");
  }

  /** Code from one of the style's forms, to stand at `margin`. */
  laidOut(form: string, margin = ""): string {
    return form.replaceAll("\n\t", `\n${this.style.indent}`).replaceAll("\n", `\n${margin}`);
  }

  /** `name` with another word, joined as the language joins them. */
  extended(name: string, word: string): string {
    const { tests } = this.kit;
    return name + tests.name(["a", word]).slice(tests.name(["a"]).length);
  }

  named({ code }: Pick<TestDraft, "code">, name: string): string {
    const { restyle } = this.kit.tests;
    const text = code.replace(NAME_HOLE, () => name);
    return restyle?.(text, this.style.sample) ?? text;
  }

  /** `base` with the drafts in it. Null stands for a file that does not exist. */
  render(
    base: string | null,
    drafts: readonly TestDraft[],
    { marked, probing, uses = [] }: Extras = {},
  ): string {
    const { outline, language, tests: { probe }, parse, parseTree } = this.kit;
    const start = base?.trim() ? base : language.packageClause?.exec(outline.text)?.[0] ?? "";
    const written = drafts.map((draft) => {
      const name = marked ? this.extended(draft.name, `lex${draft.id}x`) : draft.name;
      return probing ? draft.code.replace(NAME_HOLE, () => name) : this.named(draft, name);
    });
    const helpers = [...probing ? [probe.prelude] : [], ...new Set(drafts.flatMap((draft) => draft.helpers))];
    const placed = applyEdits(start, this.#insertions(start, written, helpers)).replaceAll(
      INNER_NEWLINE,
      "\n",
    );
    const code = [...helpers, ...written].join("\n") +
      (this.style.suite === undefined ? "" : `\n${this.#suiteLines().join("\n")}`);
    using tree = parseTree(code);
    const used = new Set(
      nodesIn(tree!.rootNode).filter((node) => isName(node) && code[node.startIndex - 1] !== ".").map((
        { text },
      ) => text),
    ).union(new Set(uses));
    const hints = [...probing ? probe.imports ?? [] : [], ...drafts.flatMap((draft) => draft.imports)];
    const pool = [
      ...this.#pool,
      ...this.kit.desk.into === this.kit.desk.source ? [] : this.#offered(hints),
    ];
    const nameOf = ({ name, statement }: Binding): string =>
      name ?? lastWord(statement.replace(/"$/, "")) ?? "";
    const wanted = Map.groupBy(pool.filter((binding) => used.has(nameOf(binding))), nameOf).values().map((
      [first],
    ) => first!)
      .toArray().sort((a, b) => +this.#own.has(a.key) - +this.#own.has(b.key) || (a.key < b.key ? -1 : 1));
    let text = addImports(parse(placed), wanted);
    const firstOwn = wanted.findIndex(({ key }) => this.#own.has(key));
    if (!base && firstOwn > 0 && !language.packageClause) {
      const at = lineStart(
        text,
        text.indexOf(wanted[firstOwn]!.list?.owner.split(" ").at(-1) ?? wanted[firstOwn]!.statement),
      );
      if (at > 0) text = applyEdits(text, [insertion(at, "\n")]);
    }
    text = language.tidy?.(parse(start), parse(text)) ?? text;
    return `${probing && probe.unchecked ? `${probe.unchecked}\n` : ""}${text}${
      base?.trim() && text.endsWith("\n") ? "" : "\n"
    }`;
  }

  /** What these imports bring, as the test file would write them. */
  #offered(statements: readonly string[]): Binding[] {
    const { language, tests } = this.kit;
    return statements.flatMap((statement) =>
      language.bindings(tests.restyle?.(statement, this.style.sample) ?? statement)
    );
  }

  #suiteLines(): string[] {
    const { tests, item } = this.kit;
    const lines = tests.suiteLines?.(item.path, this.style.suite ?? "") ?? ["", ""];
    return lines.map((line) => tests.restyle?.(line, this.style.sample) ?? line);
  }

  /** The group that the tests belong in: one that tests the function already, or has the name that a new one would. */
  #home(root: Node): Node | undefined {
    const { tests, item, desk } = this.kit;
    const holders = findAll(root, tests.test).flatMap(([test]) =>
      lineage(test).find((node) => tests.suite(node)) ?? []
    );
    const title = leadingWords(this.#suiteLines()[0]!.split("\n").at(-1)!);
    return root.namedChildren.find((node) =>
      tests.suite(node) && leadingWords(node.text.slice(0, 200)) === title
    ) ??
      holders.findLast((suite) =>
        desk.into === desk.source || item.path.every((name) => mentions(suite.text, name))
      );
  }

  #insertions(text: string, written: string[], helpers: string[]): Edit[] {
    const { language, tests, parseTree } = this.kit;
    const { suite, indent } = this.style;
    const gap = "\n".repeat(language.gap + 1);
    using tree = parseTree(text);
    const root = tree!.rootNode;
    const home = suite === undefined ? undefined : this.#home(root);
    const isNested = suite !== undefined && language.block !== "indent";
    const lacksImport = tests.suiteImport && !home?.text.includes(tests.suiteImport);
    const members = [...lacksImport ? [tests.suiteImport!] : [], ...isNested ? helpers : [], ...written].join(
      "\n\n",
    );
    const above = isNested ? [] : helpers;
    if (home) {
      const holder = tests.suite(home)!;
      const last = codeChildren(holder).at(-1);
      const margin = (last && indentBefore(text, last.startIndex)) ?? indent;
      const end = Math.min(
        lineEnd(text, last?.endIndex ?? holder.startIndex),
        holder.endIndex - (isNested ? 1 : -1e9),
      );
      const top = lineage(home).at(-2)!;
      return [
        ...above.map((helper) => insertion(top.startIndex, helper + gap)),
        insertion(end, `${last ? "\n" : ""}\n${indented(members, margin)}${text[end] === "}" ? "\n" : ""}`),
      ];
    }
    const [head, tail] = this.#suiteLines();
    const blocks = suite === undefined
      ? written
      : [[head, indented(members, indent), tail].filter(Boolean).join("\n")];
    const closing = root.namedChildren.find((node) => tests.closing?.test(node.text));
    const end = skipSpaceBack(text, closing?.startIndex ?? text.length);
    return [insertion(end, (end > 0 ? gap : "") + [...above, ...blocks].join(gap))];
  }
}
