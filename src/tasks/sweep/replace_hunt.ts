import { clip, plural } from "../../core/text.ts";
import { slice, type Span } from "../../text/spans.ts";
import type { Hunt } from "../sites/hunt.ts";
import type { Site, SiteEdit } from "../sites/site.ts";
import type { Search } from "./search.ts";

interface ReplaceSite extends Site {
  span: Span;
  replacement: string;
  lastLine: number;
  /** The line that it stood on before any edit. */
  origin: number;
}

/** Sites that share a line make one edit. */
function editsFor(sites: readonly ReplaceSite[]): SiteEdit[] {
  const groups: ReplaceSite[][] = [];
  for (const site of sites) {
    const last = groups.at(-1)?.at(-1);
    if (last?.path === site.path && last.lastLine >= site.line) groups.at(-1)!.push(site);
    else groups.push([site]);
  }
  return groups.map((same) => ({
    path: same[0]!.path,
    sites: same,
    kin: "replace",
    edits: same.map(({ span, replacement }) => ({ ...span, text: replacement })),
  }));
}

/** Replaces each match once. A match that a replacement has made is no site, or the work would never end. */
export function replaceHunt(search: Search): Hunt<ReplaceSite> {
  const originals = new Map<string, Set<number>>();
  return {
    isSearch: true,
    replays: false,
    remains: "",
    async find(files) {
      const taken = Map.groupBy(
        files.steps.flatMap(({ sites }) => sites as ReplaceSite[]),
        ({ path }) => path,
      );
      const sites: ReplaceSite[] = [];
      let echoes = 0;
      for await (const [file, matches] of search.again(files)) {
        const { path, text, lines } = file;
        if (!originals.has(path)) {
          originals.set(
            path,
            new Set(matches.map(({ start }) => file.indexAt(start) + 1)),
          );
        }
        const done = new Set(taken.get(path)?.map(({ origin }) => origin));
        for (const { replacement, ...span } of matches) {
          if (replacement === slice(text, span)) continue;
          const index = file.indexAt(span.start);
          const { origin, addedBy } = lines[index]!;
          if (addedBy?.way === "rule" || done.has(origin) || !originals.get(path)!.has(origin)) echoes++;
          else {
            const [message, lastLine] = [clip(slice(text, span), 80), file.indexAt(span.end) + 1];
            sites.push({
              path,
              line: index + 1,
              lastLine,
              origin,
              span,
              replacement: replacement!,
              rule: "",
              message,
              fixable: true,
            });
          }
        }
      }
      const warning = `The new text matches the search too, in ${
        plural(echoes, "place")
      }: a second run would change it again.`;
      search.notes.set("echoes", echoes > 0 ? warning : "");
      return sites;
    },
    rules: (_, sites) => Promise.resolve(editsFor(sites)),
  };
}
