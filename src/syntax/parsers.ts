import { Language, Parser } from "web-tree-sitter";
import { languageOf } from "./languages/registry.ts";
import type { Outline, Parse } from "./outline.ts";
import { readTree } from "./read_tree.ts";

/** Recovery from errors can take tree-sitter quadratic time; a text that takes this long counts as faulty. */
const PARSE_LIMIT_MS = 60_000;
const REMEMBERED_OUTLINES = 6;

const blanked = (text: string): string => text.replace(/[^\n]/g, " ");

/** Hides what a grammar copes badly with, and keeps every offset. */
const EASED: Record<string, (text: string) => string> = {
  // `class LIB_API Name {` passes for a function.
  c: (text) =>
    text.replace(/(?<=\b(?:class|struct) )[A-Z\d]+_[A-Z\d_]+(?= [A-Z]\w*(?: final)?\s*[:{])/g, blanked),
  // Each comment line is scanned to the end of its run, so a long run is joined into one line.
  python: (text) =>
    text.replace(
      /(?:^[ \t]*#.*\n){200,}/gm,
      (run) => /"""|'''/.test(run) ? run : `${run.slice(0, -1).replaceAll("\n", " ")}\n`,
    ),
};

/** The parsers, each loaded when first needed. `readGrammar` is also asked for `runtime`, tree-sitter itself. */
export class Syntax {
  readonly #readGrammar: (name: string) => Promise<Uint8Array>;
  readonly #parsers = new Map<string, Promise<Parse | undefined>>();
  #runtime?: Promise<void>;

  constructor(readGrammar: (name: string) => Promise<Uint8Array>) {
    this.#readGrammar = readGrammar;
  }

  /** The parser for a file, or undefined when it has no grammar or that fails to load. */
  parserFor(file: { path: string; text: string | null }): Promise<Parse | undefined> {
    const { grammar, family } = languageOf(file.path, file.text);
    if (!grammar) return Promise.resolve(undefined);
    if (!this.#parsers.has(grammar)) {
      this.#parsers.set(
        grammar,
        this.#load(grammar, family).catch(() => undefined),
      );
    }
    return this.#parsers.get(grammar)!;
  }

  async outline(file: { path: string; text: string | null }): Promise<Outline | undefined> {
    return (await this.parserFor(file))?.(file.text ?? "");
  }

  async #load(grammar: string, family: string): Promise<Parse> {
    await (this.#runtime ??= this.#readGrammar("runtime").then((wasmBinary) => Parser.init({ wasmBinary })));
    const parser = new Parser().setLanguage(await Language.load(await this.#readGrammar(grammar)));
    let recent: Outline[] = [];
    return (text) => {
      const outline = recent.find((known) => known.text === text) ?? parse(parser, text, family);
      recent = [outline, ...recent.filter((known) => known !== outline)].slice(0, REMEMBERED_OUTLINES);
      return outline;
    };
  }
}

function parse(parser: Parser, text: string, family: string): Outline {
  const deadline = performance.now() + PARSE_LIMIT_MS;
  const readable = EASED[family]?.(text) ?? text;
  // Several grammars need the last line to be ended.
  const tree = parser.parse(`${readable}\n`, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    parser.reset();
    return { text, family, items: [], faults: [{ line: 1, text: "" }], strings: [] };
  }
  try {
    return readTree(tree.rootNode, text, family);
  } finally {
    tree.delete();
  }
}
