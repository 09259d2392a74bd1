import type { Target } from "../../../packet/packet.ts";
import { embeddedTests } from "../../../syntax/inline_tests.ts";
import { isStatement, lineage, nodeAt, spanOf } from "../../../syntax/nodes.ts";
import { definitionsOf, isDefinition, type Item, type Outline, symbolOf } from "../../../syntax/outline.ts";
import type { Syntax } from "../../../syntax/parsers.ts";
import { countNewlines, encloses, firstPast, skipSpace, slice, type Span } from "../../../text/spans.ts";
import type { CodeFile } from "../../../verify/coverage/plant.ts";

/** A longer function gives way to the functions inside it, and longer code without a name to its statements. */
const MAX_LINES = 60;

/** A definition that the model can be asked to write again, or a statement that no definition holds. */
export interface CodePlace {
  path: string;
  symbol?: string;
  lines: [first: number, last: number];
  code: string;
  isValue: boolean;
}

export const targetOf = ({ path, symbol, lines }: CodePlace): Target =>
  symbol ? { path, symbol } : { path, lines };

/** The places of one file. Each is made once, so they can be compared and used as keys. */
export class FilePlaces {
  readonly #made = new Map<number, CodePlace>();
  readonly #starts: number[];
  readonly #tests: Item[];

  private constructor(
    private readonly syntax: Syntax,
    private readonly file: CodeFile,
    private readonly outline: Outline,
  ) {
    this.#starts = [0, ...file.text.matchAll(/\n/g).map(({ index }) => index + 1)];
    this.#tests = embeddedTests(outline, file.path);
  }

  static async of(syntax: Syntax, file: CodeFile): Promise<FilePlaces | undefined> {
    const outline = await syntax.outline(file);
    return outline && new FilePlaces(syntax, file, outline);
  }

  /** The functions and values that no function holds. */
  get definitions(): CodePlace[] {
    return definitionsOf(this.outline.items)
      .filter((item) => item.kind !== "type" && !this.#tests.some((test) => encloses(test, item)))
      .map((item) => this.#place(item.code, item));
  }

  atLine(line: number): Promise<CodePlace | undefined> {
    return this.at(skipSpace(this.file.text, this.#starts[line - 1] ?? this.file.text.length));
  }

  /** Undefined between definitions, in an import, and in a test that lives in a source file. */
  async at(offset: number): Promise<CodePlace | undefined> {
    const point = { start: offset, end: offset + 1 };
    if (this.#tests.some((test) => encloses(test, point))) return undefined;
    const holders = (items: readonly Item[]): Item[] =>
      items.filter((item) => encloses(item, point)).flatMap((item) => [item, ...holders(item.children)]);
    const isShort = (span: Span): boolean => countNewlines(slice(this.file.text, span)) < MAX_LINES;
    const chain = holders(this.outline.items);
    const functions = chain.filter(({ kind }) => kind === "function");
    const item = functions.find(({ code }) => isShort(code)) ?? functions.at(-1) ?? chain.at(-1);
    if (!item || !(isDefinition(item) || item.kind === "statement")) return undefined;
    if (item.kind === "function" || isShort(item.code)) return this.#place(item.code, item);
    using tree = (await this.syntax.treesFor(this.file))?.(this.file.text);
    const statement = tree &&
      lineage(nodeAt(tree.rootNode, point)).filter(isStatement).map(spanOf).findLast(isShort);
    return statement ? this.#place(statement) : this.#place(item.code, item);
  }

  #place(span: Span, item?: Item): CodePlace {
    const lineOf = (at: number): number => firstPast(this.#starts, (start) => start > at);
    return this.#made.getOrInsertComputed(span.start, () => ({
      path: this.file.path,
      symbol: item && isDefinition(item) ? symbolOf(item) : undefined,
      lines: [lineOf(span.start), lineOf(span.end - 1)],
      code: slice(this.file.text, span),
      isValue: item?.kind === "value",
    }));
  }
}
