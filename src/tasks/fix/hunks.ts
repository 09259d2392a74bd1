import { bindingsIn, importsIn, newBindings } from "../../edit/code/imports.ts";
import type { Parse } from "../../syntax/outline.ts";
import { diffLines, type LineChange } from "../../text/line_diff.ts";
import { type Edit, wordsOf } from "../../text/spans.ts";
import type { Site, SiteEdit } from "../sites/site.ts";
import type { WovenFile } from "../sites/weave.ts";

interface Group {
  hunks: LineChange[];
  sites: Set<Site>;
}

/** How many lines lie between a hunk and a site. */
function gap({ from, to }: LineChange, { line, span }: Site, file: WovenFile): number {
  const last = span ? file.indexAt(span.end) : line - 1;
  return Math.max(0, line - to, from - last);
}

/** Fixes on neighbouring lines make one hunk. If each of its lines has a site and keeps its place, they are parted. */
function parted(hunk: LineChange, siteLines: ReadonlySet<number>): LineChange[] {
  const { from, to, newFrom, newTo } = hunk;
  const lines = Array.from({ length: to - from }, (_, index) => (
    { from: from + index, to: from + index + 1, newFrom: newFrom + index, newTo: newFrom + index + 1 }
  ));
  return lines.length === newTo - newFrom && lines.every(({ to }) => siteLines.has(to)) ? lines : [hunk];
}

/** Hunks that share a site are one edit. A hunk on no site's lines serves the nearest. */
function grouped(hunks: readonly LineChange[], sites: readonly Site[], file: WovenFile): Group[] {
  const groupOf = new Map<Site, Group>();
  for (const hunk of hunks) {
    const gaps = sites.map((site) => gap(hunk, site, file));
    const least = gaps.reduce((a, b) => Math.min(a, b), Infinity);
    const own = sites.filter((_, index) => gaps[index] === least);
    const joined = [...new Set(own.flatMap((site) => groupOf.get(site) ?? []))];
    const group = {
      hunks: [...joined.flatMap(({ hunks }) => hunks), hunk],
      sites: new Set([...joined.flatMap(({ sites }) => [...sites]), ...own]),
    };
    for (const site of group.sites) groupOf.set(site, group);
  }
  return [...new Set(groupOf.values())];
}

/** A fixer's new text for a file as separate edits, so that one which breaks a test does not cost the others. */
export function fixerEdits(
  file: WovenFile,
  fixed: string,
  sites: readonly Site[],
  parse: Parse | undefined,
): SiteEdit[] {
  const [oldLines, newLines] = [file.text.split("\n"), fixed.split("\n")];
  const [before, after] = [parse?.(file.text), parse?.(fixed)];
  const importLines = (outline: typeof before): Set<string> =>
    new Set([
      "",
      ...importsIn(outline?.items ?? []).flatMap(({ start, end }) =>
        outline!.text.slice(start, end).split("\n")
      ),
    ]);
  const [oldImports, newImports] = [importLines(before), importLines(after)];
  const isOfImports = ({ from, to, newFrom, newTo }: LineChange): boolean => {
    const [removed, added] = [oldLines.slice(from, to), newLines.slice(newFrom, newTo)];
    return [...removed, ...added].some(Boolean) && removed.every((line) => oldImports.has(line)) &&
      added.every((line) => newImports.has(line));
  };
  const hunks = Map.groupBy(diffLines(oldLines, newLines), isOfImports);
  const places = Map.groupBy(
    sites,
    ({ line }) => !!oldLines[line - 1] && oldImports.has(oldLines[line - 1]!),
  );
  const editOf = ({ hunks, sites }: Group): SiteEdit => (
    { path: file.path, sites: [...sites], edits: hunks.map((hunk) => textEdit(file, hunk, newLines)) }
  );

  // The engine keeps imports in line with the code, so hunks that only do that are left to it.
  const imports = before && after ? newBindings(before, after).map(({ statement }) => statement) : [];
  const [codeHunks = [], importHunks = []] = [hunks.get(false), hunks.get(true)];
  const [codeSites = [], importSites = []] = [places.get(false), places.get(true)];
  const siteLines = new Set(codeSites.map(({ line }) => line));
  const code = grouped(
    codeSites.length > 0 ? codeHunks.flatMap((hunk) => parted(hunk, siteLines)) : [],
    codeSites,
    file,
  )
    .map((group) => ({ ...editOf(group), imports }));
  if (importSites.length === 0) {
    return code.length > 0 ? code : [editOf({ hunks: importHunks, sites: new Set(sites) })];
  }

  // A line that moves is taken out in one hunk and put in by another.
  const own = codeSites.length > 0 ? importHunks : [...importHunks, ...codeHunks];
  const onlyRemoves = imports.length === 0 &&
    own.every(({ from, to, newFrom, newTo }) =>
      wordsOf(newLines.slice(newFrom, newTo).join("\n")).isSubsetOf(
        wordsOf(oldLines.slice(from, to).join("\n")),
      )
    );
  const groups = onlyRemoves
    ? grouped(own, importSites, file)
    : [{ hunks: own, sites: new Set(importSites) }];
  const kept = new Set(after ? bindingsIn(after).map(({ name }) => name) : []);
  const gone = new Set(
    before ? bindingsIn(before).flatMap(({ name }) => name && !kept.has(name) ? name : []) : [],
  );
  const namesIn = ({ edits }: SiteEdit): Set<string> =>
    wordsOf(edits.map(({ start, end }) => file.text.slice(start, end)).join("\n")).intersection(gone);
  return [
    ...code,
    ...groups.map(editOf).map((edit) => {
      const removed = namesIn(edit);
      return { ...edit, needs: code.filter((other) => !namesIn(other).isDisjointFrom(removed)) };
    }),
  ];
}

function textEdit(
  file: WovenFile,
  { from, to, newFrom, newTo }: LineChange,
  newLines: readonly string[],
): Edit {
  const added = newLines.slice(newFrom, newTo);
  // The last line has no line break of its own, so there the one before it is taken.
  return to < file.lines.length
    ? { start: file.startOf(from), end: file.startOf(to), text: added.map((line) => `${line}\n`).join("") }
    : {
      start: Math.max(0, file.startOf(from) - 1),
      end: file.text.length,
      text: (from > 0 ? ["", ...added] : added).join("\n"),
    };
}
