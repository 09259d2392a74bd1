import { clip } from "../../core/text.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { decodeSource } from "../../text/encoding.ts";
import type { Reach } from "../sites/reach.ts";
import type { SiteStep, WovenFile } from "../sites/weave.ts";
import type { Working } from "../sites/working.ts";
import type { Match, Matcher } from "./matcher.ts";

/** One search over a project, which is run again only on the files that have changed. */
export class Search<M extends Match = Match> {
  filesRead = 0;
  /** For the receipt, by subject. */
  readonly notes = new Map<"unread" | "scope" | "echoes", string>();
  /** The files that matched at first: their text as last searched, and what it held. */
  readonly #known = new Map<string, { text: string; matches: M[] }>();

  private constructor(private readonly matcher: Matcher<M>) {}

  static async over<M extends Match>(
    reach: Reach,
    matcher: Matcher<M>,
    signal: AbortSignal,
  ): Promise<Search<M>> {
    const search = new Search(matcher);
    const unread: string[] = [];
    for (const path of reach.paths) {
      signal.throwIfAborted();
      const bytes = await reach.read(path);
      // A big picture is no news, but a source file that was passed over may hide sites.
      if (!bytes && languageOf(path).isCode && !await reach.files.bytes(path)) unread.push(path);
      const text = bytes && decodeSource(bytes, path);
      const matches = text !== null && await matcher.matchesIn({ path, text });
      if (matches) search.filesRead++;
      if (matches && matches.length > 0) search.#known.set(path, { text, matches });
    }
    if (unread.length > 0) {
      search.notes.set(
        "unread",
        `Not searched, being over 4 MB or unreadable: ${clip(unread.join(", "), 200)}.`,
      );
    }
    search.notes.set("scope", matcher.review?.(search.#known.size > 0) ?? "");
    return search;
  }

  /** The matches in each file as it now stands, or as it would without some steps. */
  async *again(
    files: Working,
    without: readonly SiteStep[] = [],
  ): AsyncGenerator<[file: WovenFile, matches: M[], text: string]> {
    for (const [path, last] of this.#known) {
      const file = await files.open(path);
      if (!file) continue;
      const text = without.some((step) => step.path === path)
        ? file.textWithout(new Set(without))
        : file.text;
      if (text !== last.text) {
        Object.assign(last, { text, matches: await this.matcher.matchesIn({ path, text }) ?? [] });
      }
      yield [file, last.matches, text];
    }
  }
}
