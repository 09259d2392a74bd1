import { posix } from "node:path";
import { type Checks, pathsOf, type Target } from "../../packet/packet.ts";
import type { FileChange } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { withoutHoldout } from "../holdout_log.ts";
import { Snapshot } from "../../workspace/snapshot.ts";
import { HOLDOUT_NAME, REACH, reachOf } from "./reach.ts";
import { readReport } from "../output/report.ts";
import {
  ASSERTS,
  belongsToTests,
  holdsTests,
  isTestConfiguration,
  mentions,
  moduleName,
  testPaths,
} from "./test_paths.ts";

const MAX_SHOWN = 4;
const MAX_SEARCHED = 500;
const MAX_WATCHED = 1000;

export interface FoundTests {
  /** For the model, the most telling first. */
  shown: string[];
  /** The tests and configuration that the verdict rests on, holdouts included. */
  watched: string[];
  /** Never to be shown. */
  holdout: string[];
}

export interface TestFiles {
  /** What the `test` commands can run, without the holdout. */
  reach: Map<string, number>;
  holdout: string[];
  /** The holdout files to take out of the candidate before output is collected for the model. */
  removable: string[];
  /** Of both: those that hold checks, and are not a program that a command merely starts. */
  scripts: string[];
}

/** Sorts the test files between `test` and `holdout`: a file goes to whichever singles it out more closely. */
export async function testFilesOf(
  files: Snapshot,
  checks: Checks,
  own: readonly string[],
): Promise<TestFiles> {
  // A holdout is likely to be in .agentignore, and a shown command would still run it.
  const guard = files.guard.withoutAgentignore();
  const everything = guard === files.guard ? files : new Snapshot(guard, files.fixtures);
  const reach = await reachOf(everything, checks.test, checks.cwd);
  const sorted: TestFiles = { reach, holdout: [], removable: [], scripts: [] };
  for (const [path, hidden] of await reachOf(everything, checks.holdout, checks.cwd)) {
    const shown = reach.get(path) ?? REACH.none;
    const claimed = hidden >= REACH.byTestName || HOLDOUT_NAME.test(path);
    if (own.includes(path) || (hidden <= shown && !claimed)) continue;
    if (hidden < shown && shown >= REACH.byTestName && hidden < REACH.byTestName) continue;
    sorted.holdout.push(path);
    reach.delete(path);
    // One that `test` asks for, or that only a catch-all reaches, may be needed by the shown tests.
    const needed = shown >= REACH.byTestName || (shown === REACH.none && !claimed);
    if (!needed) sorted.removable.push(path);
  }
  for (const path of [...reach.keys(), ...sorted.holdout]) {
    const isScript = holdsTests(path) || /^(?:check|verify)\.|^check_/.test(posix.basename(path)) ||
      (!own.includes(path) && ASSERTS.test(await everything.text(path)));
    if (isScript) sorted.scripts.push(path);
  }
  for (const path of reach.keys()) if (files.guard.hides(path)) reach.delete(path);
  return sorted;
}

/** The candidates that the failures name, in the order that they do. Runners print paths from various folders. */
function namedInFailures(log: string, root: string, candidates: readonly string[]): string[] {
  const { excerpt, text } = readReport(withoutHoldout(log), root);
  const failing = text.split("\n").filter((line) => /^\s*(?:FAIL|ERROR|location:|test at )/.test(line));
  const words = [excerpt, ...failing].join("\n").replaceAll("\\", "/").match(/[\w@./-]{1,300}/g) ?? [];
  return [...new Set(words)].filter((word) => /\.\w+$/.test(word)).flatMap((word) => {
    const tail = `/${word.replace(/^(?:\.\.?\/)+/, "")}`;
    return candidates.includes(tail.slice(1))
      ? [tail.slice(1)]
      : candidates.filter((path) => path.endsWith(tail));
  });
}

function sharedDepth(a: string, b: string): number {
  const [first, second] = [a, b].map((path) => posix.dirname(path).split("/"));
  const parted = first!.findIndex((name, index) => name !== second![index]);
  return parted < 0 ? first!.length : parted;
}

const isNamesake = (test: string, target: string): boolean =>
  posix.parse(test).name.replace(/^tests?[_.-]|[_.-]?(?:tests?|spec)$/i, "").toLowerCase() ===
    moduleName(target).toLowerCase();

/** Tests that are named after a target or speak of it, the closest first. */
async function neighbours(
  files: Snapshot,
  nearestFirst: string[],
  targets: readonly Target[],
): Promise<string[]> {
  const scored: { path: string; score: number }[] = [];
  for (const path of nearestFirst.slice(0, MAX_SEARCHED)) {
    const text = await files.text(path);
    const score = Math.max(
      ...targets.map(({ path: target, symbol }) =>
        (isNamesake(path, target) ? 4 : 0) + (symbol && mentions(text, symbol.split(".").at(-1)!) ? 3 : 0) +
        (mentions(text, moduleName(target)) ? 1 : 0)
      ),
    );
    if (score > 0) scored.push({ path, score });
  }
  scored.sort((a, b) => b.score - a.score);
  // A bare mention of the module is a last resort.
  return scored.filter(({ score }) => score > 1 || scored[0]!.score === 1).map(({ path }) => path);
}

/** The configuration and helpers in the folders of `paths`, and in those above them. */
async function supportOf(files: Snapshot, paths: readonly string[]): Promise<string[]> {
  const folders = new Set(["."]);
  for (const path of paths) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) {
      folders.add(folder);
    }
  }
  return (await testPaths(files)).filter((path) =>
    folders.has(posix.dirname(path)) &&
    (isTestConfiguration(path) || (belongsToTests(path) && !holdsTests(path)))
  );
}

/** Tests come from the first run's failures, then from the commands' own words, then from the targets' neighbours. */
export async function findTests(
  guard: PathGuard,
  checks: Checks,
  targets: readonly Target[],
  baselineLog: string,
  fixtures: readonly FileChange[] = [],
): Promise<FoundTests> {
  if (checks.test.length + checks.holdout.length === 0) return { shown: [], watched: [], holdout: [] };
  const files = new Snapshot(guard, fixtures);
  const own = pathsOf(targets);
  const { reach, holdout } = await testFilesOf(files, checks, own);
  const nearness = (path: string): number =>
    Math.max(0, ...own.map((target) => sharedDepth(path, target) + (isNamesake(path, target) ? 100 : 0)));
  const candidates = [...reach.keys()].filter((path) => !own.includes(path))
    .map((path) => ({ path, near: nearness(path) })).sort((a, b) => b.near - a.near).map(({ path }) => path);
  const ranked = [
    ...namedInFailures(baselineLog, guard.root, candidates),
    ...candidates.filter((path) => reach.get(path)! >= REACH.byTestName),
    ...await neighbours(files, candidates, targets),
  ];
  const telling = ranked.length > 0 || candidates.length > 2 ? ranked : candidates;
  const shown = [...new Set(telling)].slice(0, MAX_SHOWN);
  const tests = [...new Set([...shown, ...holdout.filter((path) => !guard.hides(path)), ...candidates])]
    .slice(0, MAX_WATCHED);
  const support = await supportOf(files, [...tests, ...own, posix.join(checks.cwd, "file")]);
  const watched = new Set([...tests, ...support.slice(0, MAX_WATCHED)]).difference(new Set(own));
  return { shown, watched: [...watched], holdout };
}
