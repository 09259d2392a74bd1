import { Language as Grammar, Parser } from "web-tree-sitter";
import type { Language } from "./language.ts";
import { languageOf, TREE_SITTER } from "./languages/registry.ts";
import type { Outline, Parse } from "./outline.ts";
import { readTree } from "./read_tree.ts";

/** Recovery from errors can take tree-sitter quadratic time; a text that takes this long counts as faulty. */
const PARSE_LIMIT_MS = 60_000;
const REMEMBERED_OUTLINES = 6;

/** The parsers, each loaded when first needed. `readGrammar` is also asked for tree-sitter itself. */
export class Syntax {
  readonly #parsers = new Map<Language, Promise<Parse | undefined>>();
  #runtime?: Promise<void>;

  constructor(private readonly readGrammar: (name: string) => Promise<Uint8Array>) {}

  /** The parser for a file, or undefined when it has no grammar or that fails to load. */
  parserFor(file: { path: string; text: string | null }): Promise<Parse | undefined> {
    const language = languageOf(file.path, file.text);
    if (!language.grammar) return Promise.resolve(undefined);
    return this.#parsers.getOrInsertComputed(language, () => this.#load(language).catch(() => undefined));
  }

  async outline(file: { path: string; text: string | null }): Promise<Outline | undefined> {
    return (await this.parserFor(file))?.(file.text ?? "");
  }

  async #load(language: Language): Promise<Parse> {
    this.#runtime ??= this.readGrammar(TREE_SITTER).then((wasmBinary) => Parser.init({ wasmBinary }));
    await this.#runtime;
    const parser = new Parser().setLanguage(await Grammar.load(await this.readGrammar(language.grammar!)));
    let recent: Outline[] = [];
    return (text) => {
      const outline = recent.find((known) => known.text === text) ?? parse(parser, text, language);
      recent = [outline, ...recent.filter((known) => known !== outline)].slice(0, REMEMBERED_OUTLINES);
      return outline;
    };
  }
}

function parse(parser: Parser, text: string, language: Language): Outline {
  const deadline = performance.now() + PARSE_LIMIT_MS;
  const readable = language.ease?.(text) ?? text;
  // Several grammars need the last line to be ended.
  const tree = parser.parse(`${readable}\n`, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    parser.reset();
    return { text, language, items: [], faults: [{ line: 1, text: "" }], strings: [] };
  }
  try {
    return readTree(tree.rootNode, text, language);
  } finally {
    tree.delete();
  }
}
