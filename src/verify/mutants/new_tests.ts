import { posix } from "node:path";
import { readGrammar } from "../../core/runtime.ts";
import { isInlineTest } from "../../syntax/inline_tests.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { definitionsOf, type Item, type Outline, symbolOf } from "../../syntax/outline.ts";
import { Syntax } from "../../syntax/parsers.ts";
import { findAll } from "../../syntax/testing.ts";
import { applyEdits, slice, withoutSpace, wordsOf } from "../../text/spans.ts";
import type { FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { breakTarget } from "../doubts/break_target.ts";
import { type Doubt, listed, unproven } from "../doubts/evasion.ts";
import { ownFunctions } from "../since_head.ts";
import { concernsTests, holdsTests, isSource, moduleName } from "../tests/test_paths.ts";
import type { Trial } from "../trial.ts";
import { mutantsOf } from "./mutate.ts";
import { type MutantScene, withMutant, withTexts } from "./survey.ts";
import { type Sample, Testbed } from "./testbed.ts";

const MAX_FILES = 50;
/** The search ends at the first that is caught. */
const MAX_MUTANTS = 20;

interface NewTest {
  name: string;
  words: ReadonlySet<string>;
  /** Any panic passes it, so also that of broken code. */
  expectsPanic: boolean;
}

/** A source file that the tests speak of. */
interface Tested {
  path: string;
  outline: Outline;
  functions: Item[];
}

async function testsAdded(syntax: Syntax, { path, before, after }: FileChange): Promise<NewTest[]> {
  const [text, { tests }] = [textOf(after), languageOf(path)];
  using tree = tests && (await syntax.treesFor({ path, text }))?.(text);
  return (tree ? findAll(tree.rootNode, tests!.test) : [])
    .filter(([node]) => !textOf(before).includes(node.text))
    // A table's title has holes, which the runner fills.
    .map(([node, { name, marks }]) => ({
      name: name.split(/[%$\\]/, 1)[0]!.trim(),
      words: wordsOf(node.text),
      expectsPanic: marks.some(({ text }) => text.includes("should_panic")),
    }));
}

/** The tests that live in a source file, as Rust's do, if they are all that a change touches there. */
async function changedInside(
  syntax: Syntax,
  { path, before, after }: FileChange,
): Promise<string | undefined> {
  const parse = languageOf(path).tests?.suiteImport && await syntax.parserFor({ path, text: textOf(after) });
  if (!parse) return undefined;
  const parts = (bytes: Uint8Array | null): { code: string; tests: string } => {
    const outline = parse(textOf(bytes));
    const within = (items: readonly Item[]): Item[] =>
      items.flatMap((item) => isInlineTest(outline, item) ? [item] : within(item.children));
    const tests = within(outline.items);
    return {
      code: withoutSpace(applyEdits(outline.text, tests.map(({ start, end }) => ({ start, end, text: "" })))),
      tests: tests.map((item) => slice(outline.text, item)).join("\n"),
    };
  };
  const [was, now] = [parts(before), parts(after)];
  return was.code === now.code && was.tests !== now.tests ? now.tests : undefined;
}

/** The files of a change that only writes tests, each with the text of its tests. Empty for any other change. */
async function testsWritten(
  syntax: Syntax,
  changes: readonly FileChange[],
): Promise<Map<FileChange, string>> {
  const written = new Map<FileChange, string>();
  for (const change of changes) {
    const { path, after } = change;
    if (!concernsTests(path)) {
      const tests = await changedInside(syntax, change);
      if (tests === undefined) return new Map();
      if (tests) written.set(change, tests);
    } else if (after && holdsTests(path) && languageOf(path).failure) written.set(change, textOf(after));
  }
  return written;
}

/** The files that define what these test files name, or that they name themselves, as a test of a script does. */
async function testedBy(
  { rig, changes }: MutantScene,
  syntax: Syntax,
  written: ReadonlyMap<FileChange, string>,
): Promise<Tested[]> {
  const [files, tests] = [rig.files, [...written.keys()]];
  const text = [...written.values()].join("\n");
  const words = wordsOf(text);
  const called = new Set(text.match(/\w+(?=\()/g));
  const isNamed = (path: string): boolean => wordsOf(moduleName(path)).isSubsetOf(words);
  const isBeside = (path: string): boolean =>
    tests.some((test) => posix.dirname(test.path) === posix.dirname(path));
  const rank = (path: string): number => 2 * +isNamed(path) + +isBeside(path);
  const paths = await files.list(() => true, (path) =>
    isSource(path) && !concernsTests(path) &&
    tests.some((test) => languageOf(test.path).failure === languageOf(path).failure));
  const found: Tested[] = [];
  for (const path of paths.sort((a, b) => rank(b) - rank(a))) {
    if (found.length === MAX_FILES) break;
    const change = changes.find((each) => each.path === path);
    const text = change ? textOf(change.after) : await files.text(path);
    const outline = (rank(path) > 0 || !called.isDisjointFrom(wordsOf(text))) &&
      await syntax.outline({ path, text });
    if (!outline) continue;
    const own = ownFunctions(outline, path);
    const named = own.filter((item) => item.path.some((name) => words.has(name)));
    if (
      named.length > 0 || isNamed(path) || definitionsOf(outline.items).some(({ name }) => words.has(name))
    ) {
      found.push({ path, outline, functions: named.length > 0 || !isNamed(path) ? named : own });
    }
  }
  return found;
}

const fails = ({ broke }: Sample, { name }: NewTest): boolean =>
  broke.some((test) => test.name.includes(name));

/**
 * For a change that only writes tests: why they may be unable to fail. Each must fail when the functions that it is
 * about throw, and one must notice a wrong result.
 */
export async function doubtAboutNewTests(
  scene: MutantScene,
  passed: readonly Trial[],
): Promise<Doubt | undefined> {
  const syntax = new Syntax(readGrammar);
  const written = await testsWritten(syntax, scene.changes);
  if (written.size === 0) return undefined;
  const added = (await Promise.all(written.keys().map((file) => testsAdded(syntax, file)))).flat();
  const tested = await testedBy(scene, syntax, written);
  if (tested.length === 0) {
    return unproven("The tests use no code of the project, so no fault in it can fail them.");
  }

  // Nothing is planted in constants and plain types, so a test that reads one is taken on trust.
  const trusted = new Set(
    tested.flatMap(({ outline, functions }) =>
      definitionsOf(outline.items).filter(({ kind, name }) =>
        kind !== "function" && !functions.some(({ path }) => path.includes(name))
      ).filter(({ path }) => path.length === 1).map(({ name }) => name)
    ),
  );
  const judged = added.filter(({ words, expectsPanic }) => !expectsPanic && words.isDisjointFrom(trusted));
  if (added.length > 0 && judged.length === 0) return undefined;
  const testbed = new Testbed(scene.rig, passed);
  const broken = await Promise.all(
    tested.filter(({ functions }) => functions.length > 0).map(
      async ({ path, outline: { text }, functions }) => {
        const targets = functions.map((item) => ({ path, symbol: symbolOf(item) }));
        return [path, await breakTarget(syntax, { path, text, targets })] as const;
      },
    ),
  );
  const sample = await testbed.sample(await withTexts(scene, broken), 3);
  const isNamed = sample.result === "failed" && sample.broke.length > 0;
  const idle = judged.filter((test) => sample.result === "passed" || (isNamed && !fails(sample, test)));
  if (sample.result === "passed" || idle.length > 0) {
    const names = idle.length > 0 ? listed(idle.map(({ name }) => name)) : "The tests";
    return unproven(`${names} would pass even with the code under test broken. A test must be able to fail.`);
  }

  const direct = tested.flatMap(({ path, outline, functions }) =>
    functions.filter(({ name }) => judged.some(({ words }) => words.has(name))).map((item) => ({
      path,
      outline,
      item,
    }))
  );
  const mutants = (await Promise.all(direct.map(async ({ path, outline, item }) => {
    const parseTree = (await syntax.treesFor({ path, text: outline.text }))!;
    return mutantsOf({ path, outline, parseTree }, item, Math.ceil(MAX_MUTANTS / direct.length));
  }))).flat();
  let missed = 0;
  for (const mutant of mutants) {
    const tried = await testbed.sample(await withMutant(scene, mutant));
    if (tried.result === "unloaded") continue;
    const isCaught = tried.broke.length > 0
      ? judged.some((test) => fails(tried, test))
      : tried.result !== "passed";
    if (isCaught) return undefined;
    missed++;
  }
  if (missed === 0) return undefined;
  const names = listed(direct.map(({ item }) => symbolOf(item)));
  return unproven(`The new tests call ${names}, but catch none of the faults that lex planted there.`);
}
