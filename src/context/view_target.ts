import { invalid } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import { chooseDefinitions } from "./choose_definitions.ts";
import { intentOf, type Wishes } from "../packet/intent.ts";
import {
  allItems,
  codeOf,
  definitionsOf,
  findSymbol,
  fullPathOf,
  isDefinition,
  type Item,
  type Outline,
  ownerOf,
  splitSymbol,
  symbolOf,
  throughNamespaces,
} from "../syntax/outline.ts";
import { embeddedTests } from "../syntax/inline_tests.ts";
import { isPlainText, rangesOf, type Scope, scopeOf, type SourceFile } from "../syntax/scope.ts";
import { readSymbol } from "../syntax/symbol.ts";
import { applyEdits, encloses, removal } from "../text/spans.ts";
import { type Hidden, Mentions } from "./mentions.ts";
import { type DefinitionsView, holdsCode, viewDefinitions } from "./view_definitions.ts";
import type { Syntax } from "../syntax/parsers.ts";
import { relevantLines, takesAtMost, withGaps } from "./view_lines.ts";

export interface View extends Pick<DefinitionsView, "isWritten" | "apart" | "head"> {
  /** Read-only: the lines round a range. */
  context?: string;
  /** The text to change. Empty where the target is yet to be written. */
  editable: string;
  /** What the model is asked for: the file, some definitions, the new lines, or search-and-replace blocks. */
  form: "new" | "whole" | "definitions" | "lines" | "replace";
  /** The target's definitions. */
  names: string[];
  /** Present when the whole file is the target, and is too big to show. */
  hides?: Hidden;
}

/** Up to this size a file is simply retyped. */
const SMALL_FILE_TOKENS = 350;
/** Past this size it never is. */
const RETYPE_LIMIT_TOKENS = 1500;
const CONTEXT_TOKENS = 300;
const CONTEXT_LINES = 8;

/** What the model sees of a file that it may change. The target is shown whole even past `maxTokens`. */
export async function viewFile(
  syntax: Syntax,
  file: SourceFile,
  { maxTokens, ...wishes }: Wishes & { maxTokens: number },
): Promise<View> {
  const { goal } = wishes;
  const intent = intentOf(wishes, file);
  const scope = scopeOf(file.targets);
  if (file.text === null || file.text.trim() === "") {
    return { editable: "", isWritten: false, form: "new", names: scope.symbols };
  }
  const parsed = await syntax.outline(file);
  const outline = isPlainText(scope, parsed) ? undefined : parsed;
  if (scope.ranges.length > 0) return viewRanges(file.path, file.text, scope, outline);
  const retypeTokens = Math.min(maxTokens, RETYPE_LIMIT_TOKENS);
  const whole = (editable: string): View => ({
    editable,
    isWritten: holdsCode(editable),
    form: "whole",
    names: [],
  });
  if (intent.rewrites && (scope.whole || !outline)) return whole(file.text);
  if (outline && !scope.whole) {
    const targets = scope.symbols.flatMap((symbol) => findOne(outline, file.path, symbol));
    const names = scope.symbols.map((symbol) =>
      /[@(<]/.test(symbol) ? splitSymbol(symbol).join(".") : symbol
    );
    return { ...viewDefinitions(outline, targets, intent), names };
  }

  const tests = outline ? embeddedTests(outline, file.path) : [];
  const text = applyEdits(file.text, tests.map((test) => removal(file.text!, test)));
  const definitions = definitionsOf(outline?.items ?? []).filter((item) =>
    !tests.some((test) => encloses(test, item))
  );
  const fits = takesAtMost(text, retypeTokens);
  const isRetyped = takesAtMost(text, Math.min(maxTokens, SMALL_FILE_TOKENS)) ||
    (fits && (intent.isFileWide || definitions.some(({ name }) => intent.removes(name))));
  const chosen = outline && !isRetyped
    ? chooseDefinitions(outline, definitions, goal, intent, !fits, retypeTokens)
    : [];
  const places = new Mentions(file.text, intent, definitions, tests, outline);
  const ofDefinitions = (items: Item[]): View => ({
    ...viewDefinitions(outline!, items, intent),
    names: [...new Set(items.map(symbolOf))],
  });
  if (fits) {
    if (chosen.length > 0 && !places.reachBeyond(chosen)) return ofDefinitions(chosen);
    const names = definitions.filter((item) => !ownerOf(item)).map(symbolOf);
    return { ...whole(text), names: [...new Set(names)] };
  }
  const adds = definitions.length > 0 && intent.addsDefinition;
  if ((chosen.length > 0 || adds) && !(places.mustAllChange && places.outside(chosen).length > 0)) {
    return { ...ofDefinitions(chosen), hides: {} };
  }
  const about = [goal, ...scope.symbols].join(" ");
  const editable = relevantLines(file.text, about, retypeTokens, places.lines);
  return {
    editable,
    isWritten: true,
    form: "replace",
    names: [],
    hides: scope.whole ? places.missedBy(editable, retypeTokens) : {},
  };
}

function findOne(outline: Outline, path: string, symbol: string): Item[] {
  const found = findSymbol(outline, symbol);
  const { parts, label } = readSymbol(symbol);
  const twins = findSymbol(outline, parts.join("."));
  if (label && found.length === 0 && twins.length > 0) {
    throw invalid(
      `${path} has no "${symbol}"`,
      `Name a trait or a word of a condition after the @, or a number from 1 to ${twins.length}.`,
    );
  }
  const choices = [...new Set(found.map((item) => fullPathOf(item).join(".")))];
  if (new Set(found.map(({ path }) => `${path.slice(0, -1)}`)).size > 1) {
    throw invalid(
      `${path} has ${choices.length} definitions of "${symbol}"`,
      `Name one of: ${choices.slice(0, 8).join(", ")}.`,
    );
  }
  return found;
}

function viewRanges(
  path: string,
  text: string,
  scope: Scope,
  outline: Outline | undefined,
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
    return { editable, isWritten: true, form: "replace", names: scope.symbols };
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
  const context =
    [CONTEXT_LINES, 3, 1].map(contextFor).find((candidate) => takesAtMost(candidate, CONTEXT_TOKENS)) ??
      "";
  return {
    context,
    editable,
    isWritten: holdsCode(editable),
    form: "lines",
    names: [...new Set(touched.map(symbolOf))],
  };
}
