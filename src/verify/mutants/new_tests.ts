import { posix } from "node:path";
import { readGrammar } from "../../core/runtime.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { definitionsOf, type Item, type Outline, symbolOf } from "../../syntax/outline.ts";
import { Syntax } from "../../syntax/parsers.ts";
import { findAll } from "../../syntax/testing.ts";
import { wordsOf } from "../../text/spans.ts";
import type { FileChange } from "../../workspace/change.ts";
import { textOf } from "../../workspace/snapshot.ts";
import { breakTarget } from "../doubts/break_target.ts";
import { type Doubt, listed, unproven } from "../doubts/evasion.ts";
import { functionsOf } from "../since_head.ts";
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
    .map(([node, { name }]) => ({ name: name.split(/[%$\\]/, 1)[0]!.trim(), words: wordsOf(node.text) }));
}

/** The files that define what these test files name, or that they name themselves, as a test of a script does. */
async function testedBy(
  { rig: { files } }: MutantScene,
  syntax: Syntax,
  tests: FileChange[],
): Promise<Tested[]> {
  const text = tests.map(({ after }) => textOf(after)).join("\n");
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
    const text = await files.text(path);
    const outline = (rank(path) > 0 || !called.isDisjointFrom(wordsOf(text))) &&
      await syntax.outline({ path, text });
    if (!outline) continue;
    const named = functionsOf(outline).filter((item) => item.path.some((name) => words.has(name)));
    if (
      named.length > 0 || isNamed(path) || definitionsOf(outline.items).some(({ name }) => words.has(name))
    ) {
      found.push({
        path,
        outline,
        functions: named.length > 0 || !isNamed(path) ? named : functionsOf(outline),
      });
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
  const files = scene.changes.filter(({ path, after }) =>
    after && holdsTests(path) && languageOf(path).failure
  );
  if (files.length === 0 || !scene.changes.every(({ path }) => concernsTests(path))) return undefined;
  const syntax = new Syntax(readGrammar);
  const added = (await Promise.all(files.map((file) => testsAdded(syntax, file)))).flat();
  const tested = await testedBy(scene, syntax, files);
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
  const judged = added.filter(({ words }) => words.isDisjointFrom(trusted));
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
