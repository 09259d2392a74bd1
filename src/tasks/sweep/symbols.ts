import type { Node } from "web-tree-sitter";
import { nodeAt } from "../../syntax/nodes.ts";
import { type Item, type Outline, symbolOf } from "../../syntax/outline.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { lineEnd } from "../../text/spans.ts";
import type { Hunt, SiteQuestion, SiteScene } from "../sites/hunt.ts";
import type { Site } from "../sites/site.ts";
import type { Match, Matcher } from "./matcher.ts";
import type { Search } from "./search.ts";

export interface ParsedFile {
  outline: Outline;
  root: Node;
}

/** One meaning of `each_symbol`. */
export interface SymbolKind {
  /** The definitions that are sites. Undefined where the language has no such thing. */
  choose(file: ParsedFile): Item[] | undefined;
  question(scene: SiteScene, item: Item, file: ParsedFile): Promise<SiteQuestion>;
  /** What a site that outlived its edit is told. Without it, one edit is all that a definition gets. */
  remains?: string;
}

interface SymbolMatch extends Match {
  symbol: string;
}

export const nodeOf = ({ root }: ParsedFile, item: Item): Node => nodeAt(root, item.code);

/** Gives undefined for a file that lex cannot parse. */
export async function withParsed<T>(
  syntax: Syntax,
  file: { path: string; text: string },
  work: (file: ParsedFile) => T | Promise<T>,
): Promise<T | undefined> {
  const outline = await syntax.outline(file);
  using tree = outline?.language.isCode ? (await syntax.treesFor(file))?.(file.text) : undefined;
  return tree && await work({ outline: outline!, root: tree.rootNode });
}

export const symbolMatcher = (kind: SymbolKind, syntax: Syntax): Matcher<SymbolMatch> => ({
  matchesIn: (file) =>
    withParsed(syntax, file, (parsed) =>
      kind.choose(parsed)?.map((item) => ({
        start: item.code.start,
        end: Math.min(item.code.end, lineEnd(file.text, item.code.start)),
        symbol: symbolOf(item),
      }))),
});

export function symbolHunt(kind: SymbolKind, search: Search<SymbolMatch>): Hunt {
  /** By file, the symbols that were sites at first. A helper that the model adds is none. */
  const originals = new Map<string, Set<string>>();
  return {
    isSearch: true,
    replays: false,
    remains: kind.remains ?? "",
    async find(files) {
      const sites: Site[] = [];
      for await (const [file, matches] of search.again(files)) {
        const { path } = file;
        if (!originals.has(path)) originals.set(path, new Set(matches.map(({ symbol }) => symbol)));
        const edited = kind.remains
          ? []
          : files.steps.flatMap((step) => step.path === path ? step.sites as SymbolSite[] : []);
        const seen = new Map<string, number>();
        for (const { symbol, ...span } of matches.filter(({ symbol }) => originals.get(path)!.has(symbol))) {
          const namesake = seen.set(symbol, (seen.get(symbol) ?? 0) + 1).get(symbol)!;
          if (edited.some((site) => site.message === symbol && site.namesake === namesake)) continue;
          const site: SymbolSite = {
            path,
            line: file.indexAt(span.start) + 1,
            span,
            rule: "",
            message: symbol,
            namesake,
          };
          sites.push(site);
        }
      }
      return sites;
    },
    question: async (scene) =>
      (await withParsed(scene.syntax, scene.file, (parsed) => {
        const item = kind.choose(parsed)!.find(({ code }) => code.start === scene.site.span!.start)!;
        return kind.question(scene, item, parsed);
      }))!,
  };
}

interface SymbolSite extends Site {
  /** Its place among the definitions of that name, counted from 1. */
  namesake: number;
}
