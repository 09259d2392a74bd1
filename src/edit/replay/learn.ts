import type { Node } from "web-tree-sitter";
import {
  fieldOf,
  isComment,
  isList,
  isName,
  lineage,
  nodeAt,
  nodesIn,
  spanOf,
  withUse,
} from "../../syntax/nodes.ts";
import { encloses, indentOf, lineStart, slice, type Span } from "../../text/spans.ts";
import {
  declares,
  isInProse,
  LOOSE,
  partsOf,
  type Pattern,
  type Rewrite,
  type Template,
  type TextTree,
  wordsAt,
} from "./rewrite.ts";

/** A shape this big is never met twice. */
const MAX_PATTERN_CHARS = 2000;
/** The parts that say which function or member is meant. An edit of one says nothing about another. */
const NAMING = /^(?:function|attribute|property|field|name|method|constructor|macro|key)$/;

/** One node of the old tree, and the nodes that stand in its place in the new one. */
interface Change {
  old: Node;
  fresh: Node[];
}

/** The smallest nodes that differ, found by walking both trees in step. */
function changesIn(old: Node, fresh: Node): Change[] {
  if (old.text === fresh.text) return [];
  const [was, is] = [partsOf(old), partsOf(fresh)];
  const whole = [{ old, fresh: [fresh] }];
  if (old.type !== fresh.type || was.length === 0 || old.type.includes("string")) return whole;
  if (was.length === is.length) return was.flatMap((child, index) => changesIn(child, is[index]!));
  const most = Math.min(was.length, is.length);
  let [head, tail] = [0, 0];
  while (head < most && was[head]!.text === is[head]!.text) head++;
  while (head + tail < most && was.at(-1 - tail)!.text === is.at(-1 - tail)!.text) tail++;
  // An insertion is taken as a change to the node before it.
  if (head + tail === was.length && head > 0) head--;
  const added = is.slice(head, is.length - tail);
  return was.length - head - tail === 1 && added.length > 0 ? [{ old: was[head]!, fresh: added }] : whole;
}

const covering = (root: Node, spans: readonly Span[]): Node =>
  nodeAt(root, {
    start: Math.min(...spans.map(({ start }) => start)),
    end: Math.max(...spans.map(({ end }) => end)),
  });

function treeRewrite(text: string, after: string, root: Node, changes: readonly Change[]): Rewrite {
  const mayBeHole = (node: Node): boolean =>
    node.isNamed && !isComment(node) && !isList(node) && !NAMING.test(fieldOf(node)) &&
    !/^string_/.test(node.type.replace("string_literal", ""));
  const freshNodes = changes.flatMap(({ fresh }) => fresh.flatMap(nodesIn));
  const count = (nodes: readonly Node[], { text, type }: Node): number =>
    nodes.filter((node) => node.text === text && node.type === type && mayBeHole(node)).length;
  // A constant that the new code has more often than the old may be there by chance, as in `old(0)`, `new(0, from=0)`.
  const isCarried = (node: Node): boolean =>
    count(freshNodes, node) > 0 && (isName(node) || count(freshNodes, node) <= count(nodesIn(root), node));
  const holes = new Set<string>();
  const changed = new Map<Pattern, Change>();

  function patternOf(node: Node, isInChange: boolean): Pattern {
    const change = changes.find(({ old }) => old.id === node.id);
    const holdsChange = !change &&
      changes.some(({ old }) => encloses(spanOf(node), spanOf(old)) && !isInChange);
    const isFree = node.id !== root.id && !holdsChange && mayBeHole(node);
    const parts = node.type.includes("string") ? [] : partsOf(node);
    let pattern: Pattern;
    if (isFree && isCarried(node)) pattern = { hole: node.text };
    else if (isFree && !change && !isInChange && !freshNodes.some(({ text }) => text === node.text)) {
      pattern = {};
    } else if (parts.length === 0) pattern = { type: node.type, text: node.text };
    else {pattern = {
        type: node.type,
        children: parts.map((part) => patternOf(part, isInChange || !!change)),
      };}
    if (pattern.hole) holes.add(pattern.hole);
    if (change) changed.set(pattern, change);
    return pattern;
  }

  const pattern = patternOf(root, false);
  const written: Node[] = [];
  for (const [own, { fresh }] of changed) {
    const template: Template = [];
    let at = fresh[0]!.startIndex;
    const visit = (node: Node): void => {
      if (holes.has(node.text) && mayBeHole(node)) {
        template.push(after.slice(at, node.startIndex), { hole: node.text });
        at = node.endIndex;
      } else if (isName(node) && mayBeHole(node)) written.push(node);
      else node.children.forEach(visit);
    };
    fresh.forEach(visit);
    own.becomes = [...template, after.slice(at, fresh.at(-1)!.endIndex)];
  }
  const scopes = lineage(root).slice(1, -1);
  const locals = [...new Set(written.map(({ text }) => text))].flatMap((name) => {
    const scope = scopes.find((node) => declares(text, node, name, root.startIndex));
    return scope ? [{ name, within: scope.type }] : [];
  });
  const becomes = changed.get(pattern)?.fresh[0];
  const parent = becomes && LOOSE.test(becomes.type) ? root.parent?.type : undefined;
  const indent = indentOf(text.slice(lineStart(text, root.startIndex), root.startIndex));
  return { kind: "tree", pattern, indent, parent, locals };
}

/** An edit that changed the words at a site, and no others unless they touch those. */
function wordsRewrite(before: string, after: string, site: Span): Rewrite | undefined {
  const words = wordsAt(before, site);
  let { start, end } = words;
  const keepsTheRest = (): boolean =>
    start + before.length - end <= after.length && after.startsWith(before.slice(0, start)) &&
    after.endsWith(before.slice(end));
  if (!keepsTheRest()) {
    while (/\S/.test(before[start - 1] ?? "")) start--;
    while (/\S/.test(before[end] ?? "")) end++;
  }
  const fresh = after.slice(start, after.length - (before.length - end));
  if (!keepsTheRest() || fresh.includes("\n")) return undefined;
  return { kind: "words", before: slice(before, { start, end }), after: fresh, offset: words.start - start };
}

/** What an edit of a file did at each of its sites, as far as that can be done again elsewhere. */
export function learnRewrites(
  before: TextTree,
  after: TextTree,
  sites: readonly Span[],
): (Rewrite | undefined)[] {
  const { root } = before;
  const changes = root && after.root ? changesIn(root, after.root) : [];
  const sizeWith = (site: Span, { old }: Change): number => covering(root!, [site, spanOf(old)]).text.length;
  // Each change belongs to the site that is nearest to it in the tree, and a site inside a change shares it.
  const nearest = changes.map((change) =>
    sites.reduce((a, b) => sizeWith(b, change) < sizeWith(a, change) ? b : a)
  );
  return sites.map((site) => {
    if (isInProse(before, site)) return wordsRewrite(before.text, after.text, site);
    const own = changes.filter((_, index) => nearest[index] === site);
    if (own.length === 0) return undefined;
    const covered = covering(root!, [site, ...own.map(({ old }) => spanOf(old))]);
    // Several nodes can cover the same text, and the change may be to the outermost.
    const outer = lineage(covered).findLast(({ id }) => own.some(({ old }) => old.id === id));
    const top = withUse(outer ?? covered);
    return top.text.length > MAX_PATTERN_CHARS ? undefined : treeRewrite(before.text, after.text, top, own);
  });
}
