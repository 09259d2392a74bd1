import { Language as Grammar, Parser, type Tree } from "web-tree-sitter";
import type { Language } from "./language.ts";
import { languageOf, TREE_SITTER } from "./languages/registry.ts";
import type { Outline, Parse } from "./outline.ts";
import { readTree } from "./read_tree.ts";

/** Recovery from errors can take tree-sitter quadratic time; a text that takes this long counts as faulty. */
const PARSE_LIMIT_MS = 60_000;
const REMEMBERED_OUTLINES = 6;

/** Gives a syntax tree, which must be disposed of. Undefined when the text takes too long. */
export type ParseTree = (text: string) => (Tree & Disposable) | undefined;

/** The parsers, each loaded when first needed. `readGrammar` is also asked for tree-sitter itself. */
export class Syntax {
  readonly #parsers = new Map<Language, Promise<{ parse: Parse; parseTree: ParseTree } | undefined>>();
  #runtime?: Promise<void>;

  constructor(private readonly readGrammar: (name: string) => Promise<Uint8Array>) {}

  /** The parser for a file, or undefined when it has no grammar or that fails to load. */
  async parserFor(file: { path: string; text: string | null }): Promise<Parse | undefined> {
    return (await this.#parsersOf(languageOf(file.path, file.text)))?.parse;
  }

  /** The same, for work that needs more than an outline. */
  async treesFor(file: { path: string; text: string | null }): Promise<ParseTree | undefined> {
    return (await this.#parsersOf(languageOf(file.path, file.text)))?.parseTree;
  }

  async outline(file: { path: string; text: string | null }): Promise<Outline | undefined> {
    return (await this.parserFor(file))?.(file.text ?? "");
  }

  #parsersOf(language: Language): Promise<{ parse: Parse; parseTree: ParseTree } | undefined> | undefined {
    if (language.grammar && !this.#parsers.has(language)) {
      this.#parsers.set(language, this.#load(language).catch(() => undefined));
    }
    return this.#parsers.get(language);
  }

  async #load(language: Language): Promise<{ parse: Parse; parseTree: ParseTree }> {
    await (this.#runtime ??= this.readGrammar(TREE_SITTER).then((wasmBinary) => Parser.init({ wasmBinary })));
    const parser = new Parser().setLanguage(await Grammar.load(await this.readGrammar(language.grammar!)));
    const parseTree: ParseTree = (text) => treeOf(parser, language.ease?.(text) ?? text);
    let recent: Outline[] = [];
    const parse: Parse = (text) => {
      const outline = recent.find((known) => known.text === text) ?? outlineOf(parseTree, text, language);
      recent = [outline, ...recent.filter((known) => known !== outline)].slice(0, REMEMBERED_OUTLINES);
      return outline;
    };
    return { parse, parseTree };
  }
}

function treeOf(parser: Parser, text: string): ReturnType<ParseTree> {
  const deadline = performance.now() + PARSE_LIMIT_MS;
  // Several grammars need the last line to be ended.
  const tree = parser.parse(`${text}\n`, null, { progressCallback: () => performance.now() > deadline });
  if (tree) return Object.assign(tree, { [Symbol.dispose]: () => tree.delete() });
  parser.reset();
}

function outlineOf(parseTree: ParseTree, text: string, language: Language): Outline {
  using tree = parseTree(text);
  return tree
    ? readTree(tree.rootNode, text, language)
    : { text, language, items: [], faults: [{ line: 1, text: "" }], strings: [] };
}
