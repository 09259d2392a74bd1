import { embeddedTests } from "../../syntax/inline_tests.ts";
import { allItems, type Item } from "../../syntax/outline.ts";
import { applyEdits, encloses, type Span } from "../../text/spans.ts";
import { termsOf } from "../view_lines.ts";
import type { CodeIndex, Definition } from "./code_index.ts";
import { referencesInCode } from "./references.ts";
import { typeMembers } from "./uses.ts";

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

/** The share of a name's words that stand in `terms`, whatever their endings. */
function overlap(name: string, terms: readonly string[]): number {
  const own = [...termsOf(name)];
  const isAlike = (a: string, b: string): boolean =>
    a === b || (Math.min(a.length, b.length) >= 4 && a.slice(0, 5).startsWith(b.slice(0, 4)));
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
 * What unwritten code will probably use, the likeliest first: what its description speaks of, what its look-alikes
 * use, and what is imported or defined for it and used by nothing yet.
 */
export async function likelyUses(codebase: CodeIndex, blank: Blank): Promise<Definition[]> {
  const { path, about, types } = blank;
  const own = await codebase.packageOf(path);
  const local = await codebase.topLevel(own);
  const members = await typeMembers(codebase, ...types);
  const { taken, offered } = await importedBy(codebase, path);
  const scores = new Map<Definition, number>();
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
  taken.forEach((each) => add(each, 0.5));
  members.forEach((each) => add(each, each.item.path[0] === types[0]?.item.name ? 0.4 : 0.2));

  const models = await Promise.all((await lookAlikes(codebase, blank)).map(async ({ outline, item }) => {
    const body = outline.text.slice(item.body?.start ?? item.code.start, item.code.end);
    return new Set((await referencesInCode(codebase.syntax, path, body)).map(({ name }) => name));
  }));
  const terms = [...termsOf(`${blank.names.join(" ")} ${about}`)];
  for (const each of new Set([...local, ...members, ...taken, ...offered])) {
    const { name } = each.item;
    // A name of one word turns up in any description.
    const weight = termsOf(name).size > 1 ? 1.4 : 0.7;
    add(each, weight * overlap(name, terms) ** 2 + (each.path === path ? 0.1 : 0));
    models.forEach((names, rank) => add(each, names.has(name) ? 1 / (1 + rank) ** 0.7 : 0));
  }
  return [...scores].filter(([{ item }, score]) => score >= MIN_SCORE && !item.name.startsWith("__"))
    .sort((a, b) => b[1] - a[1]).map(([each]) => each);
}
