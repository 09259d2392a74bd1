import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { nearest } from "../../core/nearest.ts";
import type { CoverOrder, Target } from "../../packet/packet.ts";
import { targetText } from "../../packet/target.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { codeOf, findSymbol, type Item, outermost, type Outline, symbolOf } from "../../syntax/outline.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { decodeSource } from "../../text/encoding.ts";
import { wordsOf } from "../../text/spans.ts";
import {
  functionsChanged,
  functionsOf,
  linesOfItem,
  ownFunctions,
  textsAtHead,
} from "../../verify/since_head.ts";
import { concernsTests, mentions } from "../../verify/tests/test_paths.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";

/** A function to write tests for. */
export interface CoverSubject {
  path: string;
  symbol: string;
  /** Tells it from its namesakes. */
  place: number;
  /** It changed since HEAD. */
  isChanged: boolean;
  cases: string[];
}

export interface Subjects {
  subjects: CoverSubject[];
  /** The changed source files as HEAD has them. */
  head: Map<string, string | null>;
  warnings: string[];
}

const namesakes = (outline: Outline, symbol: string): Item[] =>
  functionsOf(outline).filter((item) => symbolOf(item) === symbol);

export const itemOf = (outline: Outline, { symbol, place }: CoverSubject): Item =>
  namesakes(outline, symbol)[place]!;

function visibilityOf(outline: Outline, item: Item): "public" | "private" | "hidden" {
  const { visibility } = outline.language.tests!;
  const top = outermost(item);
  const own = visibility?.(top.path[0]!, codeOf(outline, top), outline.text) ?? "public";
  return own === "public" && /^#|^_(?!_\w+__$)/.test(item.name) && visibility ? "private" : own;
}

function functionsNamed(outline: Outline, target: Target): Item[] {
  const { path, symbol, lines } = target;
  const all = ownFunctions(outline, path);
  const named = symbol === undefined ? undefined : findSymbol(outline, symbol);
  if (named?.length === 0) {
    const near = nearest(symbol!, all.map(symbolOf));
    throw invalid(
      `${path} does not define ${symbol}`,
      near ? `Did you mean ${near}?` : "Name one of its functions.",
    );
  }
  const direct = all.filter((item) => {
    const [first, last] = linesOfItem(outline, item);
    return lines ? first <= lines[1] && lines[0] <= last : named?.includes(item);
  });
  const hidden = direct.find((item) => visibilityOf(outline, item) === "hidden");
  if (hidden) {
    throw invalid(
      `${path} does not export ${hidden.path[0]}, so no test can call it`,
      "Export it, or cover a function that calls it.",
    );
  }
  const members = lines || direct.length > 0
    ? direct
    : all.filter((item) =>
      visibilityOf(outline, item) === "public" && item.name !== outline.language.entryPoint &&
      (!named || named.some(({ name }) => item.path.slice(0, -1).includes(name)))
    );
  if (members.length > 0) return members;
  throw invalid(
    `${targetText(target)} holds no function that a test can call`,
    "Name a function, a class or their file.",
  );
}

/** A case belongs to the function that it names, or else to the one with which it shares most words. */
function closest<T extends { subject: CoverSubject; code: string }>(found: readonly T[], text: string): T {
  const words = wordsOf(text.toLowerCase());
  const score = ({ subject, code }: T): number =>
    (mentions(text, subject.symbol.split(".").at(-1)!) ? 1000 : 0) +
    wordsOf(code.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase()).intersection(words).size;
  return found.reduce((best, each) => score(each) > score(best) ? each : best);
}

/** The functions that an order stands for. Throws for a target that cannot be covered. */
export async function findSubjects(
  job: Job,
  order: CoverOrder,
  files: Snapshot,
  syntax: Syntax,
): Promise<Subjects> {
  const found = new Map<string, { subject: CoverSubject; code: string }>();
  const warnings: string[] = [];
  const outlineOf = async (path: string): Promise<Outline> => {
    const bytes = await files.read(path);
    if (!bytes) throw invalid(`cover: ${path} does not exist`, "Write the path from the repository's root.");
    const outline = await syntax.outline({ path, text: decodeSource(bytes, path) });
    if (outline?.language.tests) return outline;
    throw invalid(
      `lex cover cannot write tests for ${path}`,
      "It reads Python, JavaScript, TypeScript, Go and Rust. For another language, use `lex exec`.",
    );
  };
  const add = (path: string, outline: Outline, items: Item[], isChanged: boolean): void => {
    for (const item of items) {
      const [symbol, place] = [symbolOf(item), namesakes(outline, symbolOf(item)).indexOf(item)];
      const subject = { path, symbol, place, isChanged, cases: [] };
      found.set(`${path}#${symbol}#${place}`, { subject, code: codeOf(outline, item) });
    }
  };
  for (const target of order.subjects) {
    const outline = await outlineOf(target.path);
    add(target.path, outline, functionsNamed(outline, target), false);
  }
  const isCode = (path: string): boolean => !!languageOf(path).tests && !concernsTests(path);
  const head = order.diff ? await textsAtHead(job, isCode) : new Map<string, string | null>();
  for (const [path, before] of head) {
    if ((await files.lookUp(path))?.path !== path) {
      head.delete(path);
      continue;
    }
    const outline = await outlineOf(path);
    const changed = functionsChanged(outline, path, before ?? "");
    const { hidden = [], ...rest } = Object.groupBy(changed, (item) => visibilityOf(outline, item));
    add(path, outline, [...rest.public ?? [], ...rest.private ?? []], true);
    if (hidden.length > 0) {
      warnings.push(`Not exported, so not covered: ${path}#${hidden.map(symbolOf).join(", ")}.`);
    }
  }
  const all = [...found.values()];
  if (all.length === 0 && order.cases.length > 0) {
    throw invalid(
      "No function changed since HEAD, so the case has no subject",
      "Name the function: lex cover PATH#NAME.",
    );
  }
  for (const text of order.cases) closest(all, text).subject.cases.push(text);
  return { subjects: all.map(({ subject }) => subject), head, warnings };
}
