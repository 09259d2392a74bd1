import { invalid } from "../core/errors.ts";
import { estimateTokens, plural } from "../core/text.ts";
import { Excerpt, flushLeft } from "./excerpt.ts";
import {
  allItems,
  ancestorsOf,
  codeOf,
  definitionsOf,
  findSymbol,
  fullPathOf,
  isDefinition,
  type Item,
  namesOf,
  type Outline,
  ownerOf,
  splitSymbol,
  symbolOf,
  throughNamespaces,
} from "./outline.ts";
import { embeddedTests } from "./protect_tests.ts";
import { rangesOf, type Scope, scopeOf, type SourceFile } from "./source_file.ts";
import { applyEdits, contains, removal, slice, wordsOf } from "./spans.ts";
import type { Syntax } from "./syntax.ts";
import { fits, relevantLines, termsOf, withGaps } from "./view_lines.ts";

export interface View {
  /** Read-only: imports, what the target refers to, and an outline. */
  context: string;
  /** The text to change. Empty where the target is yet to be written. */
  editable: string;
  /** What the model is asked for: the file, some definitions, the new lines, or search-and-replace blocks. */
  form: "new" | "whole" | "definitions" | "lines" | "replace";
  /** The target's definitions. */
  names: string[];
}

/** Up to this size a file is simply retyped. */
const SMALL_FILE_TOKENS = 350;
/** Past this size it never is. */
const RETYPE_LIMIT_TOKENS = 1500;
const CONTEXT_TOKENS = 450;
const SHORT_DEFINITION_TOKENS = 110;
const OUTLINED_NEIGHBOURS = 6;
const CONTEXT_LINES = 8;

const CONSTRUCTORS = /^(__init__|constructor|initialize|__construct|new)$/;
const FILE_WIDE = /\b(every(where)?|all|each|throughout|whole|entire|rename)\b/i;

/** What the model sees of a file that it may change. The target is shown whole even past `maxTokens`. */
export async function viewFile(
  syntax: Syntax,
  file: SourceFile,
  { goal, maxTokens }: { goal: string; maxTokens: number },
): Promise<View> {
  const scope = scopeOf(file.targets);
  if (file.text === null || file.text.trim() === "") {
    return { context: "", editable: "", form: "new", names: scope.symbols };
  }
  const outline = await syntax.outline(file);
  if (scope.ranges.length > 0) return viewRanges(file.path, file.text, scope, outline, maxTokens);
  const about = [goal, ...scope.symbols].join(" ");
  const canRetype = (text: string): boolean => fits(text, Math.min(maxTokens, RETYPE_LIMIT_TOKENS));
  const excerpt = (names: string[]): View => {
    const editable = relevantLines(file.text!, about, Math.min(maxTokens, RETYPE_LIMIT_TOKENS));
    return { context: "", editable, form: "replace", names };
  };
  if (!outline) {
    return canRetype(file.text)
      ? { context: "", editable: file.text, form: "whole", names: [] }
      : excerpt([]);
  }
  if (!scope.whole) {
    const targets = scope.symbols.flatMap((symbol) => findOne(outline, file.path, symbol));
    return viewDefinitions(outline, targets, scope.symbols, goal, maxTokens);
  }

  const tests = embeddedTests(outline, file.path);
  const text = applyEdits(file.text, tests.map((test) => removal(file.text!, test)));
  const definitions = definitionsOf(outline.items).filter((item) =>
    !tests.some((test) => contains(test, item))
  );
  const chosen =
    fits(text, Math.min(maxTokens, SMALL_FILE_TOKENS)) || (canRetype(text) && FILE_WIDE.test(goal))
      ? []
      : chooseDefinitions(
        outline,
        definitions,
        goal,
        !canRetype(text),
        Math.min(maxTokens, RETYPE_LIMIT_TOKENS),
      );
  if (chosen.length > 0) {
    return viewDefinitions(outline, chosen, [...new Set(chosen.map(symbolOf))], goal, maxTokens);
  }
  if (canRetype(text)) {
    const names = definitions.filter((item) => !ownerOf(item)).map(symbolOf);
    return { context: "", editable: text, form: "whole", names: [...new Set(names)] };
  }
  const adds = /\b(add|create|write|implement)\b.*\b(function|method|class|helper|type|struct|\w+\()/i;
  return definitions.length > 0 && adds.test(goal.slice(0, 500))
    ? viewDefinitions(outline, [], [], goal, maxTokens)
    : excerpt([]);
}

function findOne(outline: Outline, path: string, symbol: string): Item[] {
  const found = findSymbol(outline, symbol);
  const choices = [...new Set(found.map((item) => fullPathOf(item).join(".")))];
  if (new Set(found.map(symbolOf)).size > 1) {
    throw invalid(
      `${path} has ${choices.length} definitions of "${symbol}"`,
      `Name one of: ${choices.slice(0, 8).join(", ")}.`,
    );
  }
  return found;
}

/** The definitions that the goal names; failing that, and if `guess`, those whose names are nearest to its words. */
function chooseDefinitions(
  outline: Outline,
  all: Item[],
  goal: string,
  guess: boolean,
  maxTokens: number,
): Item[] {
  const words = wordsOf(goal);
  const asCode = wordsOf(
    goal.match(/`[^`\n]+`|\b\w+(?=\()|\b\w+\.\w+|\b\w*(_|[a-z][A-Z])\w*/g)?.join(" ") ?? "",
  );
  const named = all.filter((item) => words.has(item.name));
  const plain = named.filter((item) => asCode.has(item.name));
  let chosen = plain.length > 0 ? plain : named;
  const owned = new Set(chosen.filter((item) => words.has(item.path.at(-2) ?? "")).map(({ name }) => name));
  chosen = chosen.filter((item) => !owned.has(item.name) || words.has(item.path.at(-2) ?? ""));
  const owners = new Set(chosen.flatMap(ancestorsOf));
  chosen = chosen.filter((item) => !owners.has(item));
  if (/\b(rename|callers?|call sites?)\b/i.test(goal)) {
    const names = new Set(chosen.map(({ name }) => name));
    const uses = (item: Item): boolean => !wordsOf(codeOf(outline, item)).isDisjointFrom(names);
    chosen = [...new Set([...chosen, ...all.filter((item) => item.kind !== "type" && uses(item))])];
  }
  if (chosen.length === 0 && guess) {
    const terms = termsOf(goal);
    chosen = all.filter((item) => {
      const own = termsOf(item.name);
      return item.kind === "function" && own.size > 1 && own.isSubsetOf(terms);
    }).slice(0, 3);
  }
  let tokensLeft = maxTokens;
  return chosen.filter((item) => {
    const text = slice(outline.text, item);
    return fits(text, tokensLeft) && (tokensLeft -= estimateTokens(text)) >= 0;
  });
}

function viewDefinitions(
  outline: Outline,
  found: Item[],
  names: string[],
  goal: string,
  maxTokens: number,
): View {
  const targets = [...new Set(found)]
    .filter((item) => !ancestorsOf(item).some((owner) => found.includes(owner)))
    .sort((a, b) => a.start - b.start);
  const severalOwners = new Set(targets.map(ownerOf)).size > 1;
  const shells = new Excerpt(outline, Infinity);
  if (severalOwners) targets.forEach((item) => shells.addFull(item));
  const editable = severalOwners ? `${shells}` : targets.map((item) => flushLeft(outline, item)).join("\n\n");
  const owners = names.flatMap((name) => {
    const owner = splitSymbol(name).slice(0, -1).join(".");
    return owner ? findSymbol(outline, owner) : [];
  });
  const budget = Math.min(CONTEXT_TOKENS, maxTokens - estimateTokens(editable));
  const context = contextOf(outline, targets, owners, `${editable}\n${goal}`, budget);
  return { context, editable, form: "definitions", names };
}

/** Imports, then what `about` refers to, then a short neighbour or two in full, then an outline of the nearest. */
function contextOf(
  outline: Outline,
  targets: Item[],
  namedOwners: Item[],
  about: string,
  maxTokens: number,
): string {
  const excerpt = new Excerpt(outline, maxTokens);
  const words = wordsOf(about);
  const owners = new Set([...namedOwners, ...targets.flatMap((item) => ownerOf(item) ?? [])]);
  const ownerNames = new Set(
    [...owners].map(({ name }) => name).concat(targets.flatMap(({ path }) => path.slice(0, -1))),
  );
  const hidden = [...targets, ...embeddedTests(outline, "")];
  const near = targets[0]?.start ?? namedOwners.at(-1)?.end ?? outline.text.length;
  const others = definitionsOf(outline.items)
    .filter((item) => !hidden.some((target) => contains(target, item) || contains(item, target)))
    .filter((item) => !(owners.has(item) && item.kind === "type"))
    .sort((a, b) => Math.abs(a.start - near) - Math.abs(b.start - near));
  const isSibling = (item: Item): boolean => owners.size === 0 ? !ownerOf(item) : owners.has(ownerOf(item)!);
  const show = (item: Item): boolean =>
    excerpt.addFull(item, SHORT_DEFINITION_TOKENS) || excerpt.addStub(item);

  if (maxTokens > 0) targets.forEach((item) => excerpt.openAround(item));
  const imports = throughNamespaces(outline.items).filter(({ kind }) => kind === "import");
  const used = imports.filter((item) =>
    [...wordsOf(codeOf(outline, item))].slice(-20).some((word) =>
      words.has(word) && !/^(import|from|as|use|using|const|require|include|type)$/.test(word)
    )
  );
  for (const item of [...used, ...imports.slice(0, 10)]) excerpt.addFull(item, maxTokens / 3);

  const state = others.filter((item) =>
    (ownerNames.has(item.name) && item.kind !== "type") ||
    (ownerNames.has(item.path.at(-2) ?? "") && (item.kind === "value" || CONSTRUCTORS.test(item.name)))
  );
  const referred = others.filter((item) =>
    namesOf(item).some((name) => words.has(name)) &&
    (item.path.length === 1 || ownerNames.has(item.path.at(-2)!) || words.has(item.path.at(-2)!))
  );
  for (const item of referred.slice(0, 30)) {
    if (item.kind === "type" && !excerpt.addFull(item, SHORT_DEFINITION_TOKENS)) {
      item.children.filter(isDefinition).slice(0, OUTLINED_NEIGHBOURS).forEach((member) =>
        excerpt.addStub(member)
      );
    }
    show(item);
  }
  state.slice(0, 12).forEach(show);
  const siblings = others.filter((item) => isSibling(item) && !excerpt.has(item)).slice(
    0,
    OUTLINED_NEIGHBOURS,
  );
  let examples = 0;
  for (const item of siblings) {
    if (examples < 2 && item.kind === "function" && excerpt.addFull(item, SHORT_DEFINITION_TOKENS)) {
      examples++;
    } else excerpt.addStub(item);
  }
  return `${excerpt}`;
}

function viewRanges(
  path: string,
  text: string,
  scope: Scope,
  outline: Outline | undefined,
  maxTokens: number,
): View {
  const lines = text.replace(/\n$/, "").split("\n");
  const beyond = scope.ranges.find(([first]) => first > lines.length);
  if (beyond) {
    throw invalid(
      `${path} has ${plural(lines.length, "line")}, so line ${beyond[0]} is past its end`,
      "Name lines that it has.",
    );
  }
  const ranges = rangesOf(scope, outline);
  const indexes = (from: number, to: number): number[] => [...lines.keys()].slice(Math.max(0, from), to);
  if (ranges.length > 1) {
    const editable = withGaps(lines, new Set(ranges.flatMap(([first, last]) => indexes(first - 1, last))));
    return { context: "", editable, form: "replace", names: scope.symbols };
  }
  const [first, last] = ranges[0]!;
  const editable = lines.slice(first - 1, last).join("\n");
  const start = lines.slice(0, first - 1).reduce((sum, line) => sum + line.length + 1, 0);
  const touched = allItems(outline?.items ?? []).filter((item) =>
    isDefinition(item) && item.start < start + editable.length && item.end > start
  );
  const imports = throughNamespaces(outline?.items ?? []).filter((item) =>
    item.kind === "import" && item.end < start
  );
  const contextFor = (count: number): string => {
    const before = lines.slice(Math.max(0, first - 1 - count), first - 1).join("\n");
    const opening = [...imports.slice(0, count), ...touched].filter((item) =>
      item.code.start < start - before.length - 1
    );
    const heads = opening.map((item) =>
      codeOf(outline!, item).split("\n", item.kind === "import" ? 10 : 1).join("\n")
    );
    const after = lines.slice(last, last + count).join("\n");
    return [...heads, heads.length > 0 ? "[...]" : "", before, `[lines ${first}-${last} go here]`, after]
      .filter(Boolean).join("\n");
  };
  const budget = Math.min(CONTEXT_TOKENS, maxTokens - estimateTokens(editable));
  const context = [CONTEXT_LINES, 3, 1].map(contextFor).find((candidate) => fits(candidate, budget)) ?? "";
  return { context, editable, form: "lines", names: [...new Set(touched.map(symbolOf))] };
}

/** What the model sees of a read-only file: its targets, or all of a small one, or what bears on `names`. */
export async function viewContext(
  syntax: Syntax,
  file: SourceFile,
  { names, maxTokens }: { names: string[]; maxTokens: number },
): Promise<string> {
  const text = file.text ?? "";
  const scope = scopeOf(file.targets);
  if (scope.whole && fits(text, maxTokens)) return text;
  const outline = await syntax.outline(file);
  if (!scope.whole && (outline || scope.symbols.length === 0)) {
    const missing = scope.symbols.find((symbol) => findSymbol(outline!, symbol).length === 0);
    if (missing) throw invalid(`${file.path} has no definition "${missing}"`, "Check the name under `read`.");
    const lines = text.split("\n");
    const parts = rangesOf(scope, outline).map(([first, last]) => lines.slice(first - 1, last).join("\n"));
    if (scope.ranges.length > 0) return parts.join("\n[...]\n");
    const excerpt = new Excerpt(outline!, Infinity);
    for (const symbol of scope.symbols) findSymbol(outline!, symbol).forEach((item) => excerpt.addFull(item));
    return `${excerpt}`;
  }
  const definitions = definitionsOf(outline?.items ?? []);
  if (!outline || definitions.length === 0) {
    return relevantLines(text, [...scope.symbols, ...names].join(" "), maxTokens);
  }
  const excerpt = new Excerpt(outline, maxTokens);
  const wanted = new Set(names.flatMap(splitSymbol));
  for (const item of definitions.filter(({ name }) => wanted.has(name))) excerpt.addFull(item, maxTokens / 2);
  definitions.filter((item) => item.kind !== "type" || item.children.length === 0).every((item) =>
    excerpt.addStub(item)
  );
  return `${excerpt}`;
}
