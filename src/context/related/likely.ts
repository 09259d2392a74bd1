import { embeddedTests } from "../../syntax/inline_tests.ts";
import { allItems, codeOf, type Item } from "../../syntax/outline.ts";
import { applyEdits, encloses, type Span, wordsOf } from "../../text/spans.ts";
import { termsOf } from "../view_lines.ts";
import type { CodeIndex, Definition } from "./code_index.ts";
import { referencesInCode } from "./references.ts";
import { definitionsUsed, isConstructor, typeMembers, typesInPlay, withBases } from "./uses.ts";

const MAX_IMPORTED_NAMES = 100;
const MAX_MODELS = 8;
const MIN_SCORE = 0.5;

/** Code that is yet to be written. */
export interface Blank {
  path: string;
  /** The definitions that it will replace, if any stand there. */
  items: Item[];
  names: string[];
  /** The goal, and its documentation. */
  about: string;
  /** The types that it belongs to, and those that its signature names. */
  types: Definition[];
}

type Scores = Map<Definition, number>;

const isAlike = (a: string, b: string): boolean =>
  a === b || (Math.min(a.length, b.length) >= 4 && a.startsWith(b.slice(0, 4)));

/** The share of a name's words that stand in `terms`, whatever their endings. */
function overlap(name: string, terms: readonly string[]): number {
  const own = [...termsOf(name)];
  return own.filter((word) => terms.some((term) => isAlike(word, term))).length / Math.max(1, own.length);
}

/** The file's other functions, those most like the blank first: by name, by parameters and by place. */
export async function lookAlikes(codebase: CodeIndex, { path, items, names }: Blank): Promise<Definition[]> {
  const outline = await codebase.outline(path);
  const hidden = [...items, ...outline ? embeddedTests(outline, path) : []];
  const at = items[0]?.start ?? outline?.text.length ?? 0;
  const [name, parameters] = [names[0]?.split(".").at(-1) ?? "", items[0]?.parameters.join()];
  const likeness = ({ item }: Definition, distance: number): number =>
    overlap(name, [...termsOf(item.name)]) + (item.name.slice(-3) === name.slice(-3) ? 0.3 : 0) +
    (item.parameters.join() === parameters ? 0.5 : 0) + (item.parent === items[0]?.parent ? 0.3 : 0) +
    1 / (2 + distance);
  return (await codebase.definitionsIn(path))
    .filter(({ item }) => item.kind === "function" && !hidden.some((each) => encloses(each, item)))
    .sort((a, b) => Math.abs(a.item.start - at) - Math.abs(b.item.start - at))
    .map((each, distance) => ({ each, score: likeness(each, distance) }))
    .sort((a, b) => b.score - a.score).slice(0, MAX_MODELS).map(({ each }) => each);
}

/** What the file takes by name from the project's other files, and what the modules that it imports offer. */
export async function importedBy(
  codebase: CodeIndex,
  path: string,
): Promise<Record<"taken" | "offered", Definition[]>> {
  const [taken, offered]: [Definition[], Definition[]] = [[], []];
  for (const { name, places } of (await codebase.origins(path)).slice(0, MAX_IMPORTED_NAMES)) {
    const meaning = name === undefined ? undefined : await codebase.meaningAt(path, name);
    taken.push(...meaning?.definitions ?? []);
    const module = meaning?.module ??
      (await Promise.all(places.map((place) => codebase.filesAt(place, path)))).find((files) => files[0]);
    offered.push(...await codebase.topLevel(module ?? []));
  }
  return { taken, offered };
}

/** How often these files hold each word, outside their imports, comment lines and docstrings. */
export async function countNames(
  codebase: CodeIndex,
  paths: readonly string[],
): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const path of paths) {
    const outline = await codebase.outline(path);
    const skipped = allItems(outline?.items ?? []).flatMap((item): Span[] =>
      item.kind === "import" || item.kind === "comment"
        ? [item]
        : [...item.leads.filter(({ kind }) => kind === "comment"), ...item.docstring ? [item.docstring] : []]
    );
    const code = applyEdits(outline?.text ?? "", skipped.map(({ start, end }) => ({ start, end, text: "" })));
    for (const word of code.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? []) {
      counts.set(word, (counts.get(word) ?? 0) + 1);
    }
  }
  return counts;
}

/**
 * What the file's functions that are most like the blank use, with more weight for the more alike. A member of a value
 * whose type is not declared is looked for among the types that the file can name.
 */
async function usedByLookAlikes(codebase: CodeIndex, blank: Blank, nameable: Definition[]): Promise<Scores> {
  const scores: Scores = new Map();
  const members = Map.groupBy(await typeMembers(codebase, ...nameable), ({ item }) => item.name);
  for (const [rank, { outline, item }] of (await lookAlikes(codebase, blank)).entries()) {
    const references = await referencesInCode(codebase.syntax, blank.path, codeOf(outline, item));
    const used = await definitionsUsed(codebase, blank.path, references, item.path.slice(-2, -1));
    const untyped = references.filter(({ name, after }) =>
      after !== undefined && members.get(name)?.length === 1 && !used.some((each) => each.item.name === name)
    );
    for (const each of new Set([...used, ...untyped.flatMap(({ name }) => members.get(name)!)])) {
      scores.set(each, (scores.get(each) ?? 0) + 1 / (1 + rank) ** 0.7);
    }
  }
  return scores;
}

/** How well each name matches the blank's name and description. A word that many of the names hold says little. */
function spokenOf(candidates: readonly Definition[], { names, about }: Blank): Scores {
  const holders = Map.groupBy(candidates.flatMap(({ item }) => [...termsOf(item.name)]), (term) => term);
  const [own, terms] = [[...termsOf(names[0]?.split(".").at(-1) ?? "")], [...termsOf(about)]];
  const quoted = wordsOf(about);
  return new Map(candidates.map((each) => {
    const { name } = each.item;
    const words = termsOf(name);
    let [matched, all] = [0, 0];
    for (const word of words) {
      const weight = 1 / Math.sqrt(holders.get(word)!.length);
      const isIn = (list: string[]): boolean => list.some((other) => isAlike(word, other));
      matched += weight * (isIn(own) ? 1.3 : isIn(terms) ? 1 : 0);
      all += weight;
    }
    const share = matched / (all || 1);
    // A name of one word turns up in any description.
    return [each, words.size > 1 ? 1.4 * share ** 2 + (quoted.has(name) ? 1 : 0) : 0.7 * share ** 2];
  }));
}

/**
 * What unwritten code will probably use, the likeliest first: what its description speaks of, what its look-alikes
 * use, and what is imported or defined for it and used by nothing yet.
 */
export async function likelyUses(codebase: CodeIndex, blank: Blank): Promise<Definition[]> {
  const { path, types } = blank;
  const own = await codebase.packageOf(path);
  const local = await codebase.topLevel(own);
  const members = await typeMembers(codebase, ...await withBases(codebase, types));
  const held = await typeMembers(codebase, ...await typesInPlay(codebase, types));
  const { taken, offered } = await importedBy(codebase, path);
  const scores: Scores = new Map();
  const add = (each: Definition, score: number): void =>
    void scores.set(each, (scores.get(each) ?? 0) + score);

  const counts = await countNames(codebase, own);
  const unused = (all: Definition[], times: number): Definition[] =>
    all.filter(({ item }) => (counts.get(item.name) ?? 0) === times);
  // Where many go unused, as the functions of a library do, that says little of any.
  const idle = Map.groupBy(
    unused([...local, ...members], 1),
    ({ item }) => `${item.path.length} ${/^_/.test(item.name)} ${/^\p{Lu}/u.test(item.name)}`,
  );
  for (const group of idle.values()) group.forEach((each) => add(each, 2 / group.length));
  unused(taken, 0).forEach((each) => add(each, 3));
  taken.forEach((each) => add(each, 0.25));
  members.forEach((each) => add(each, each.item.path[0] === types[0]?.item.name ? 0.4 : 0.25));

  const nameable = [...new Set([...local, ...taken, ...offered])];
  const nameableTypes = nameable.filter(({ item }) => item.kind === "type").slice(0, MAX_IMPORTED_NAMES);
  for (const [each, score] of await usedByLookAlikes(codebase, blank, nameableTypes)) add(each, score);
  for (const [each, score] of spokenOf([...new Set([...nameable, ...members, ...held])], blank)) {
    add(each, score + (each.path === path ? 0.1 : 0));
  }
  const isGuess = ({ item }: Definition): boolean => isConstructor(item) || !item.name.startsWith("__");
  return [...scores].filter(([each, score]) => score >= MIN_SCORE && isGuess(each))
    .sort((a, b) => b[1] - a[1]).map(([each]) => each);
}
