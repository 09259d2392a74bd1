import { posix } from "node:path";
import { invalid } from "../../core/errors.ts";
import { type Checks, hasTests } from "../../packet/packet.ts";
import { languageOf } from "../../syntax/languages/registry.ts";
import { runnersOf } from "../../verify/mutants/narrow.ts";
import type { Authoring, Clues } from "../../verify/runners/authoring.ts";
import { RUNNERS } from "../../verify/runners/registry.ts";
import { testFilesOf } from "../../verify/tests/find_tests.ts";
import { REACH } from "../../verify/tests/reach.ts";
import { holdsTests, mentions, moduleName, testPaths } from "../../verify/tests/test_paths.ts";
import { type Snapshot, textOf } from "../../workspace/snapshot.ts";

const MAX_READ = 200;
/** What a test's name has around the name of the file that it tests. */
const TEST_NAME = /^(tests?[_.-])?(.*?)([_.-](?:tests?|spec))?$/i;

/** Where the tests for one source file go, and what they should look like. Plain data. */
export interface TestDesk {
  source: string;
  into: string;
  /** The runner's place in the registry. */
  runner: number;
  /** The command that the project's files suggest, where the packet gives none. */
  inferred?: string;
  /** The test to learn the style from. */
  neighbour?: { path: string; text: string };
  /** Names that other files of the same package have taken. */
  taken: string[];
  /** The ways to import from the source, the likeliest first. */
  imports: string[];
}

export const authoringOf = ({ runner }: Pick<TestDesk, "runner">): Authoring => RUNNERS[runner]!.authoring!;

const isNamesake = (test: string, source: string): boolean =>
  TEST_NAME.exec(posix.parse(test).name)![2]!.replace(/^_+/, "") === moduleName(source).replace(/^_+/, "");

/** Whether a test imports an index file, which it may do without its name, as in `from "../src"`. */
function importsIndex(test: string, text: string, source: string): boolean {
  const { dir, name } = posix.parse(source);
  return name === "index" &&
    [...text.matchAll(/(?:from|require\(|import\()\s*["'](\.\.?(?:\/[^"']*)?)["']/g)].some(([, path]) =>
      posix.join("/", test, "..", path!.replace(/\/index(?:\.\w+)?$/, ""), "/") === posix.join("/", dir, "/")
    );
}

/** The tests in a language, best first: those that the command names, the source's namesake, those that speak of it. */
async function neighboursOf(
  files: Snapshot,
  checks: Checks,
  source: string,
  names: readonly string[],
): Promise<{ path: string; text: string; isHome: boolean }[]> {
  const { reach, holdout } = await testFilesOf(files, checks, []);
  const parts = source.split("/");
  const nearness = (path: string): number =>
    (reach.get(path) === REACH.byPath ? 400 : 0) + (isNamesake(path, source) ? 100 : 0) +
    (reach.has(path) ? 200 : 0) + path.split("/").findIndex((name, index) => name !== parts[index]);
  const paths = (await testPaths(files)).filter((path) =>
    holdsTests(path) && languageOf(path).tests === languageOf(source).tests && !holdout.includes(path)
  ).sort((a, b) => nearness(b) - nearness(a)).slice(0, MAX_READ);
  const tests = await Promise.all(paths.map(async (path) => ({ path, text: await files.text(path) })));
  const importers = tests.filter(({ path, text }) => importsIndex(path, text, source)).map(({ path }) =>
    path
  );
  const scored = tests.map(({ path, text }) => {
    const speaks = names.some((name) => mentions(text, name))
      ? importers.includes(path) || mentions(text, moduleName(source))
      : importers.length === 1 && importers[0] === path;
    const isHome = speaks || isNamesake(path, source) || reach.get(path) === REACH.byPath;
    return { path, text, isHome, score: nearness(path) + (speaks ? 50 : 0) };
  });
  return scored.sort((a, b) => b.score - a.score);
}

async function chooseRunner(
  files: Snapshot,
  checks: Checks,
  source: string,
  clues: Clues,
): Promise<Pick<TestDesk, "runner" | "inferred">> {
  const fitting = RUNNERS.filter(({ authoring }) => authoring?.fences.includes(languageOf(source).fence));
  const started = (await Promise.all(checks.test.map((command) => runnersOf(files, command, checks.cwd))))
    .flat();
  const named = fitting.find((runner) => started.includes(runner));
  if (named) return { runner: RUNNERS.indexOf(named) };
  for (const runner of fitting) {
    const inferred = await runner.authoring!.infer(clues);
    if (inferred) {
      return { runner: RUNNERS.indexOf(runner), inferred: checks.test.length > 0 ? undefined : inferred };
    }
  }
  const known = "pytest, unittest, vitest, jest, node --test, deno test, go test or cargo test";
  throw hasTests(checks)
    ? invalid(
      `\`${checks.test.join("; ")}\` starts no runner that lex can write tests of ${source} for`,
      `Give --test a command that starts ${known}.`,
    )
    : invalid(
      `Nothing in the project shows how to test ${source}`,
      `Give --test a command that starts ${known}.`,
    );
}

/** A new file, named and placed as the neighbour is beside its own source. */
async function placeLike(files: Snapshot, neighbour: string, source: string): Promise<string> {
  const { dir, name, ext } = posix.parse(neighbour);
  const [, prefix = "", stem, suffix = ""] = TEST_NAME.exec(name)!;
  const isBeside = await files.lookUp(posix.join(dir, stem + ext)) && (prefix || suffix);
  return posix.join(
    isBeside ? posix.dirname(source) : dir,
    prefix + moduleName(source).replace(/^_+/, "") + suffix + ext,
  );
}

export async function deskFor(
  files: Snapshot,
  checks: Checks,
  source: string,
  names: readonly string[],
  given?: string,
): Promise<TestDesk> {
  const { cwd } = checks;
  const read = async (path: string): Promise<string | undefined> => {
    const found = await files.lookUp(path);
    return found && !found.isFolder ? textOf(await files.read(found.path)) : undefined;
  };
  const neighbours = await neighboursOf(files, checks, source, names);
  const [best] = neighbours;
  const fromCwd = (path: string): string => posix.relative(`/${cwd}`, `/${path}`);
  const chosen = await chooseRunner(files, checks, source, {
    read: (path) => read(posix.join(cwd, path)),
    neighbour: best && { ...best, path: fromCwd(best.path) },
  });
  const { place, isPlaceFixed } = authoringOf(chosen);
  const { packageClause, tests } = languageOf(source);
  const packageOf = async (path: string): Promise<string | undefined> =>
    packageClause?.exec(await read(path) ?? "")?.[0];
  const { dir, name, ext } = posix.parse(fromCwd(source));
  const usual = (name: string): string => posix.join(cwd, place({ dir: dir || ".", name, ext }));
  let into = given ??
    (isPlaceFixed || !best
      ? usual(isPlaceFixed ? name : moduleName(source))
      : best.isHome
      ? best.path
      : await placeLike(files, best.path, source));
  // A test outside the package cannot reach what is private to it.
  if (!given && (await packageOf(into) ?? await packageOf(source)) !== await packageOf(source)) {
    into = usual(`${name}_internal`);
  }
  if (languageOf(into).tests !== tests || (into === source && !tests!.suiteImport)) {
    throw invalid(
      `into: ${into} cannot hold tests of ${source}`,
      `Name a test file, such as ${usual(name)}.`,
    );
  }
  into = await files.guard.resolve(into);
  const own = await read(into);
  const neighbour = own?.trim() ? { path: into, text: own } : best && { path: best.path, text: best.text };
  const siblings = packageClause
    ? neighbours.filter(({ path }) => posix.dirname(path) === posix.dirname(into))
    : [];
  return {
    ...chosen,
    source,
    into,
    neighbour,
    taken: siblings.flatMap(({ text }) => text.match(/\bTest\w+/g) ?? []),
    imports: await tests!.imports({ source, into, cwd, sample: neighbour?.text ?? "", read }),
  };
}
