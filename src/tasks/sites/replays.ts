import type { Node } from "web-tree-sitter";
import { learnRewrites } from "../../edit/replay/learn.ts";
import { replayAt, type StaysWhole } from "../../edit/replay/replay.ts";
import type { Rewrite } from "../../edit/replay/rewrite.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { nodeAt } from "../../syntax/nodes.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { applyEdits, type Span } from "../../text/spans.ts";
import { flaggedSpan, withoutComment } from "./excerpt.ts";
import type { Site, SiteEdit } from "./site.ts";
import type { WovenFile } from "./weave.ts";

/** What one edit of the model's teaches. */
export interface Lesson {
  kin: string;
  site: Site;
  rewrites: { rewrite: Rewrite; message: string }[];
  imports?: string[];
}

const codeAt = (site: Site, file: WovenFile, root: Node | undefined): Span =>
  root ? withoutComment(flaggedSpan(site, file), file, root) : flaggedSpan(site, file);

export async function lessonOf(
  syntax: Syntax,
  file: WovenFile,
  edit: SiteEdit,
  sites: readonly Site[],
): Promise<Lesson> {
  const text = applyEdits(file.text, edit.edits);
  const parse = await syntax.treesFor(file);
  using before = parse?.(file.text);
  using after = parse?.(text);
  const spans = sites.map((site) => codeAt(site, file, before?.rootNode));
  const rewrites = learnRewrites(
    { text: file.text, root: before?.rootNode },
    { text, root: after?.rootNode },
    spans,
  )
    .flatMap((rewrite, index) =>
      rewrite && sites[index]!.rule === edit.sites[0]!.rule
        ? [{ rewrite, message: sites[index]!.message }]
        : []
    );
  return { kin: edit.kin!, site: edit.sites[0]!, rewrites, imports: edit.imports };
}

export const isAkin = (a: Site, b: Site): boolean =>
  a.rule === b.rule && languageOf(a.path).fence === languageOf(b.path).fence;

/** A tool's message says what is wrong, so it must be the same but for the names and values in the holes. */
function saysTheSame(learnt: string, { rule, message }: Site, holes: ReadonlyMap<string, string>): boolean {
  if (!rule) return true;
  const blanked = (text: string, values: Iterable<string>): string =>
    [...values].reduce(
      (rest, value) => rest.split(new RegExp(`(?<!\\w)${RegExp.escape(value)}(?!\\w)`)).join("…"),
      text,
    );
  return learnt === message || blanked(learnt, holes.keys()) === blanked(message, holes.values());
}

/** For each of a file's sites that has the shape of a lesson, the same edit. `misfits` were tried there before. */
export async function replaysIn(
  syntax: Syntax,
  file: WovenFile,
  sites: readonly Site[],
  lessonsFor: (site: Site) => readonly Lesson[],
): Promise<SiteEdit[]> {
  const wanted = sites.map((site) => ({ site, lessons: lessonsFor(site) })).filter(({ lessons }) =>
    lessons.length > 0
  );
  if (wanted.length === 0) return [];
  const parse = await syntax.treesFor(file);
  using tree = parse?.(file.text);
  const staysWhole: StaysWhole = (code, span) => {
    using own = parse?.(code);
    const node = own && nodeAt(own.rootNode, span);
    return node?.startIndex === span.start && node.endIndex === span.end;
  };
  const parsed = { text: file.text, root: tree?.rootNode };
  return wanted.flatMap(({ site, lessons }) => {
    for (const { rewrites, kin, imports } of lessons) {
      for (const { rewrite, message } of rewrites) {
        const made = replayAt(rewrite, parsed, codeAt(site, file, parsed.root), staysWhole);
        if (made && saysTheSame(message, site, made.holes)) {
          return [{ path: file.path, edits: made.edits, sites: [site], kin, imports }];
        }
      }
    }
    return [];
  });
}
