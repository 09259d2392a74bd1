import { Excerpt } from "../syntax/excerpt.ts";
import { isTestPath } from "../syntax/languages/registry.ts";
import {
  ancestorsOf,
  codeOf,
  type Item,
  namesOf,
  type Outline,
  splitSymbol,
  throughNamespaces,
} from "../syntax/outline.ts";
import { embeddedTests, isInlineTest } from "../syntax/inline_tests.ts";
import { countNewlines, indentOf, slice, type Span, wordsOf } from "../text/spans.ts";
import type { Syntax } from "../syntax/parsers.ts";
import { relevantLines, takesAtMost, withGaps } from "./view_lines.ts";

/** Up to this size, a test file is cheaper to show than to explain. */
const SMALL_FILE_TOKENS = 80;
const MAX_TESTS = 6;
const MAX_FAILING_PLACES = 2;
const MAX_LINES_AROUND = 10;
const FIXTURE = /^(set_?up\w*|before\w*|TestMain)$/i;
const FIXTURE_CODE = /^(before(Each|All)?\b|let[!(]|subject\b|@Before|\[SetUp|@pytest\.fixture\(.*autouse)/;

interface Wanted {
  names: string[];
  /** How the tests fail now. */
  failing: string;
  /** `failing` names every test that fails, so if it names any, the others are left out. */
  othersPass?: boolean;
  maxTokens: number;
}

/**
 * The tests that touch `names`, the failing ones first, with the imports and fixtures that they need.
 * Of a source file, only the tests that live in it.
 */
export async function viewTests(
  syntax: Syntax,
  file: { path: string; text: string },
  { names, failing, othersPass = false, maxTokens }: Wanted,
): Promise<string> {
  const outline = await syntax.outline(file);
  const embedded = outline ? embeddedTests(outline, file.path) : [];
  const wanted = new Set(names.flatMap((name) => splitSymbol(name).slice(-1)));
  if (embedded.length === 0 && takesAtMost(file.text, Math.min(maxTokens, SMALL_FILE_TOKENS))) {
    return file.text;
  }
  const entries = outline ? entriesOf(outline, embedded.length > 0 ? embedded : outline.items) : [];
  const tests = entries.filter((item) =>
    isInlineTest(outline!, item) ||
    (item.kind === "function" && /^test/i.test(item.name) && isTestPath(file.path))
  );
  const partOf = (span: Span): string =>
    failingLines(file, span, failing, maxTokens) ??
      relevantLines(slice(file.text, span), `${names.join(" ")} ${failing}`, maxTokens);
  if (!outline || tests.length === 0) return partOf({ start: 0, end: file.text.length });

  const testSet = new Set(tests);
  const support = entries.filter((item) => !testSet.has(item) && item.kind !== "comment");
  const words = new Map(entries.map((item) => [item, wordsOf(slice(outline.text, item))]));
  const through = support.filter((item) => !words.get(item)!.isDisjointFrom(wanted)).flatMap(namesOf);
  const reaching = wanted.union(new Set(through));
  const failed = wordsOf(failing);
  const fails = (test: Item): boolean => {
    const title = test.name
      ? undefined
      : slice(outline.text, test.code).slice(0, 300).match(/(["'`])(.{4,}?)\1/)?.[2];
    return title ? failing.includes(title) : failed.has(test.name);
  };
  const scored = (othersPass && tests.some(fails) ? tests.filter(fails) : tests).map((test) => ({
    test,
    score: (words.get(test)!.isDisjointFrom(reaching) ? 0 : 2) + (fails(test) ? 1 : 0),
  }));
  // Beside a test that names the target and fails, one that does not name it adds little.
  // Where none names it, one is enough to show how the code is used.
  const best = scored.reduce((most, { score }) => Math.max(most, score), 0);
  const least = best === 3 ? 2 : Math.min(best, 1);
  const ranked = scored.filter(({ score }) => score >= least).sort((a, b) => b.score - a.score)
    .slice(0, best < 2 && wanted.size > 0 ? 1 : MAX_TESTS);

  const excerpt = new Excerpt(outline, maxTokens);
  const addSupport = (test: Item): void => {
    const pending = [test];
    const inReach = support.filter((item) =>
      item.kind !== "import" && (!item.parent || ancestorsOf(test).includes(item.parent))
    );
    for (const user of pending) {
      for (const item of inReach.filter((item) => !excerpt.has(item))) {
        const isNeeded = item.kind === "header" || (item.kind === "function" && FIXTURE.test(item.name)) ||
          FIXTURE_CODE.test(slice(outline.text, item).slice(0, 100)) ||
          namesOf(item).some((name) => words.get(user)!.has(name));
        if (isNeeded && !/^(#|\/[/*]|""")/.test(item.kind === "header" ? slice(outline.text, item) : "")) {
          if (excerpt.addFull(item, maxTokens / 3)) pending.push(item);
          else if (item.name) excerpt.addStub(item);
        }
      }
    }
  };
  const shown = ranked.filter(({ test }) => excerpt.addFull(test) && (addSupport(test), true));
  // A part of the test that matters says more than the whole of a lesser one.
  if (!shown.some(({ score }) => score === best)) return partOf(ranked[0]!.test);
  const used = wordsOf(`${excerpt}`);
  const isUsed = (item: Item): boolean =>
    outline.language.bindings(codeOf(outline, item)).some(({ name }) =>
      !name || used.has(name.split(".")[0]!)
    );
  for (const item of support.filter(({ kind }) => kind === "import").filter(isUsed)) {
    excerpt.addImport(item, used);
  }
  return `${excerpt}`;
}

/** Of a test that is too long to show: its first line, and the paragraphs in which `failing` says that it fails. */
function failingLines(
  { path, text }: { path: string; text: string },
  span: Span,
  failing: string,
  maxTokens: number,
): string | undefined {
  if (takesAtMost(slice(text, span), maxTokens)) return undefined;
  const lines = slice(text, span).split("\n");
  const first = countNewlines(text.slice(0, span.start)) + 1;
  const places = failing.split(path.split("/").at(-1)!).slice(1)
    .map((after) => Number(/^(?::|", line )(\d+)/.exec(after)?.[1]) - first)
    .filter((index) => lines[index] !== undefined);
  const chosen = new Set([0]);
  for (const place of [...new Set(places)].slice(0, MAX_FAILING_PLACES)) {
    const top = Math.max(0, place - MAX_LINES_AROUND);
    for (let index = place; index >= top && lines[index]!.trim(); index--) chosen.add(index);
    // A statement may go on below the line that is reported.
    const depth = indentOf(lines[place]!).length;
    const goesOn = (line = ""): boolean => indentOf(line).length > depth;
    for (let index = place + 1; index <= place + MAX_LINES_AROUND && goesOn(lines[index]); index++) {
      chosen.add(index);
    }
  }
  const shown = withGaps(lines, chosen);
  return places.length > 0 && takesAtMost(shown, maxTokens) ? shown : undefined;
}

/** The items, with each suite (a test class, a test module, a `describe`) replaced by what it holds. */
function entriesOf(outline: Outline, items: Item[]): Item[] {
  return throughNamespaces(items).flatMap((item) => {
    const inner = item.kind === "function" ? [] : entriesOf(outline, item.children);
    return inner.some((entry) => isInlineTest(outline, entry)) ? inner : [item];
  });
}
