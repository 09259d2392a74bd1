import { Excerpt } from "./excerpt.ts";
import { isTestPath } from "./language.ts";
import { ancestorsOf, type Item, namesOf, type Outline, splitSymbol, throughNamespaces } from "./outline.ts";
import { embeddedTests, isTest } from "./protect_tests.ts";
import { slice, wordsOf } from "./spans.ts";
import type { Syntax } from "./syntax.ts";
import { fits, relevantLines } from "./view_lines.ts";

/** Up to this size, a test file is cheaper to show than to explain. */
const SMALL_FILE_TOKENS = 200;
const FIXTURE = /^(set_?up\w*|before\w*|TestMain)$/i;
const FIXTURE_CODE = /^(before(Each|All)?\b|let[!(]|subject\b|@Before|\[SetUp|@pytest\.fixture\(.*autouse)/;

/**
 * The tests that touch `names`, the failing ones first, with the imports and fixtures that they need.
 * Of a source file, only the tests that live in it.
 */
export async function viewTests(
  syntax: Syntax,
  file: { path: string; text: string },
  { names, failing, maxTokens }: { names: string[]; failing: string; maxTokens: number },
): Promise<string> {
  const outline = await syntax.outline(file);
  const embedded = outline ? embeddedTests(outline, file.path) : [];
  const wanted = new Set(names.flatMap((name) => splitSymbol(name).slice(-1)));
  if (embedded.length === 0 && fits(file.text, Math.min(maxTokens, SMALL_FILE_TOKENS))) return file.text;
  const entries = outline ? entriesOf(outline, embedded.length > 0 ? embedded : outline.items) : [];
  const tests = entries.filter((item) =>
    isTest(outline!, item) || (item.kind === "function" && /^test/i.test(item.name) && isTestPath(file.path))
  );
  if (!outline || tests.length === 0) {
    return relevantLines(file.text, `${names.join(" ")} ${failing}`, maxTokens);
  }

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
  const scored = tests.map((test) => ({
    test,
    score: (words.get(test)!.isDisjointFrom(reaching) ? 0 : 2) + (fails(test) ? 1 : 0),
  }));
  // A test that fails without naming the target adds little to one that does both.
  const least = scored.some(({ score }) => score === 3) ? 2 : scored.some(({ score }) => score > 0) ? 1 : 0;
  const ranked = scored.filter(({ score }) => score >= least).sort((a, b) => b.score - a.score);

  const excerpt = new Excerpt(outline, maxTokens);
  const addSupport = (test: Item): void => {
    const pending = [test];
    const inReach = support.filter((item) =>
      item.kind !== "import" && (!item.parent || ancestorsOf(test).includes(item.parent))
    );
    for (const user of pending) {
      for (const item of inReach.filter((item) => !excerpt.has(item))) {
        const isNeeded = item.kind === "header" || FIXTURE.test(item.name) ||
          FIXTURE_CODE.test(slice(outline.text, item).slice(0, 100)) ||
          namesOf(item).some((name) => words.get(user)!.has(name));
        if (isNeeded && !/^(#|\/[/*]|""")/.test(item.kind === "header" ? slice(outline.text, item) : "")) {
          if (excerpt.addFull(item, maxTokens / 3)) pending.push(item);
          else if (item.name) excerpt.addStub(item);
        }
      }
    }
  };
  const shown = ranked.slice(0, 100).filter(({ test }) => excerpt.addFull(test) && (addSupport(test), true));
  if (shown.length === 0) {
    return relevantLines(slice(outline.text, ranked[0]!.test), `${names.join(" ")} ${failing}`, maxTokens);
  }
  const used = wordsOf(`${excerpt}`);
  for (const item of support.filter(({ kind }) => kind === "import")) excerpt.addImport(item, used);
  return `${excerpt}`;
}

/** The items, with each suite (a test class, a test module, a `describe`) replaced by what it holds. */
function entriesOf(outline: Outline, items: Item[]): Item[] {
  return throughNamespaces(items).flatMap((item) => {
    const inner = item.kind === "function" ? [] : entriesOf(outline, item.children);
    return inner.some((entry) => isTest(outline, entry)) ? inner : [item];
  });
}
