import type * as AstGrep from "@ast-grep/wasm";
// @ts-ignore The package has types only for its entry, which loads the WebAssembly from a path of its own.
import * as glue from "@ast-grep/wasm/wasm_bg.js";
import type { Span } from "../text/spans.ts";
import type { Language } from "./language.ts";
import { AST_GREP } from "./languages/registry.ts";
import { nodeAt } from "./nodes.ts";
import type { ParseTree } from "./parsers.ts";
import type { GrammarHost } from "./worker_syntax.ts";

export interface PatternMatch extends Span {
  /** What each `$NAME` stands for. One that is a list of nothing is missing. */
  holes: Map<string, Span>;
}

/** `$A` is one node, `$$A` may be an operator too, and `$$$A` is any number of them. */
export const HOLE = /(\${1,3})([A-Z_][A-Z\d_]*)(?!\w)|\$\$\$/g;

/** Stands for `$`, which most languages do not allow in a name. */
const EXPANDO = "µ";

/** ast-grep counts characters where tree-sitter counts UTF-16 units, so each half of an emoji becomes a letter. */
const withoutSurrogates = (text: string): string =>
  text.replace(/[\ud800-\udfff]/g, (half) => String.fromCharCode(half.charCodeAt(0) - 0xd800 + 0x3400));

const api = glue as unknown as typeof AstGrep & { __wbg_set_wasm(exports: WebAssembly.Exports): void };

/** Searches by syntax. ast-grep does the matching, on trees from lex's own parsers. */
export class PatternSearch {
  static #opened?: Promise<PatternSearch>;
  #parseTree!: ParseTree;
  /** ast-grep never frees a tree. */
  #trees = new DisposableStack();
  readonly #registered = new Set<Language>();

  /** The glue code holds one instance of the WebAssembly, so a thread has one of these. */
  static open(host: GrammarHost): Promise<PatternSearch> {
    return PatternSearch.#opened ??= host.readGrammar(AST_GREP).then(PatternSearch.#instantiate);
  }

  static async #instantiate(wasm: Uint8Array): Promise<PatternSearch> {
    const search = new PatternSearch();
    const parser = {
      setLanguage: (language: unknown): unknown => Object.assign(parser, { language }),
      parse: (text: string) => search.#parse(text),
    };
    // Left alone, it would read grammars by path, which the Worker may not do.
    const ours: Record<string, () => unknown> = {
      __wbg___new: () => parser,
      __wbg_init: () => Promise.resolve(),
      __wbg_load: () => Promise.resolve(search.#parse("")!.language),
    };
    const imports = Object.entries(glue).map((
      [name, own],
    ) => [name, ours[name.replace(/_\w{16}$/, "")] ?? own]);
    const { instance } = await WebAssembly.instantiate(wasm as BufferSource, {
      "./wasm_bg.js": Object.fromEntries(imports),
    });
    api.__wbg_set_wasm(instance.exports);
    (instance.exports.__wbindgen_start as () => void)();
    await api.initializeTreeSitter();
    return search;
  }

  #parse(text: string): ReturnType<ParseTree> {
    return this.#trees.use(this.#parseTree(text));
  }

  #using(parseTree: ParseTree): Disposable {
    this.#parseTree = parseTree;
    return this.#trees = new DisposableStack();
  }

  /** Gives what finds a pattern in texts of one language, or undefined if it is not one piece of code in that. */
  async compile(
    pattern: string,
    language: Language,
    parseTree: ParseTree,
  ): Promise<((text: string) => PatternMatch[]) | undefined> {
    using _trees = this.#using(parseTree);
    if (!this.#registered.has(language)) {
      await api.registerDynamicLanguage({ [language.fence]: { libraryPath: "", expandoChar: EXPANDO } });
      this.#registered.add(language);
    }
    const code = withoutSurrogates(pattern.trim()).replace(HOLE, (hole) => hole.replaceAll("$", EXPANDO));
    const holes = new Map(
      [...pattern.matchAll(HOLE)].flatMap(([, marks, name]) => name ? [[name, marks!]] : []),
    );
    for (const host of language.patternHosts ?? ["…"]) {
      const [context, start] = [host.replace("…", () => code), host.indexOf("…")];
      const root = this.#parse(context)?.rootNode;
      const node = root && !root.hasError && nodeAt(root, { start, end: start + code.length });
      if (!node || !node.parent || node.text !== code) continue;
      const rule = { rule: { pattern: { context, selector: node.type } } };
      return (text) => {
        using _trees = this.#using(parseTree);
        using parsed = api.parse(language.fence, withoutSurrogates(text));
        using top = parsed.root();
        return top.findAll(rule).map((match) => readMatch(match, holes));
      };
    }
  }
}

/** Frees the nodes that it is given. */
function spanOver(nodes: AstGrep.SgNode[]): Span {
  using held = new DisposableStack();
  const ranges = nodes.map((node) => held.use(held.use(node).range()));
  return { start: held.use(ranges[0]!.start).index, end: held.use(ranges.at(-1)!.end).index };
}

function readMatch(match: AstGrep.SgNode, holes: ReadonlyMap<string, string>): PatternMatch {
  const filled = [...holes].flatMap(([name, marks]): [string, Span][] => {
    const nodes = marks === "$$$" ? match.getMultipleMatches(name) : [match.getMatch(name) ?? []].flat();
    return nodes.length > 0 ? [[name, spanOver(nodes)]] : [];
  });
  return { ...spanOver([match]), holes: new Map(filled) };
}
