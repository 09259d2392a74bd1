import { posix } from "node:path";
import { isTestPath, LANGUAGES } from "../../syntax/languages/registry.ts";
import type { Snapshot } from "../../workspace/snapshot.ts";
import { anyRunner } from "../runners/registry.ts";

const SOURCE_ENDINGS = new Set(LANGUAGES.flatMap(({ sourceEndings }) => sourceEndings.match(/\S+/g) ?? []));
const TEST_DATA = /(?:^|\/)(?:testdata|__snapshots__|__mocks__)\//;
const SUPPORT = /^(?:__init__|mod|setup|\w*helpers?|\w*utils?|fixtures?|support|common)\.|^_/;

/** Code that checks something, in most languages. */
export const ASSERTS = /\bassert|\bexpect\b/;

export const isSource = (path: string): boolean => SOURCE_ENDINGS.has(posix.extname(path).slice(1));

/** A file that decides which tests run, or how. */
export const isTestConfiguration = (path: string): boolean =>
  anyRunner("configuration", path.slice(path.lastIndexOf("/") + 1));

/** A file that holds tests, to go by its path. */
export function holdsTests(path: string): boolean {
  const name = posix.basename(path);
  return isSource(path) && !isTestConfiguration(path) &&
    (isTestPath(name) || (isTestPath(path) && !SUPPORT.test(name)));
}

/** A test, or a helper or data that lies among tests. */
export const belongsToTests = (path: string): boolean => isTestPath(path) || TEST_DATA.test(path);

const SNAPSHOT_FOLDER = /(?:^|\/)(?:_*snapshots?_*|goldens?)\//;
const SNAPSHOT_NAME = /\.(?:snap|snapshot|golden|ambr)$|(?:^|[._-])(?:approved|golden|expected)(?:[._-]|$)/;

/** A file of expected values, of a kind that tests write when they find none. */
export const isSnapshot = (path: string): boolean =>
  !isSource(path) &&
  (SNAPSHOT_NAME.test(posix.basename(path)) || (SNAPSHOT_FOLDER.test(path) && belongsToTests(path)));

/** What belongs to tests, or configures them. It is asked of every file in the repository, so the quick test comes first. */
export const concernsTests = (path: string): boolean =>
  (/test|spec|__/i.test(path) && belongsToTests(path)) || isTestConfiguration(path);

const listed = new WeakMap<Snapshot, Promise<string[]>>();

/** The tests, with their helpers, data and configuration. The repository is walked once. */
export function testPaths(files: Snapshot): Promise<string[]> {
  return listed.getOrInsertComputed(
    files,
    () => files.list(() => true, concernsTests, { withExcluded: true }),
  );
}

/** The name that others import a file by: its own without the extension, or its folder's for an index file. */
export function moduleName(path: string): string {
  const { dir, name } = posix.parse(path);
  const isIndex = /^(?:__init__|__main__|index|mod|lib|main)$/.test(name);
  return (isIndex && posix.basename(dir.replace(/(?:^|\/)src$/, ""))) || name;
}

export const mentions = (text: string, word: string): boolean =>
  new RegExp(`(?<![\\w$])${RegExp.escape(word)}(?![\\w$])`).test(text);
