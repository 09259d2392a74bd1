import { globSync } from "node:fs";
import { join } from "node:path";
import { embeddedTests } from "../../src/syntax/inline_tests.ts";
import { isTestPath } from "../../src/syntax/languages/registry.ts";
import {
  definitionsOf,
  findSymbol,
  indentOfItem,
  type Item,
  type Outline,
  symbolOf,
} from "../../src/syntax/outline.ts";
import type { Syntax } from "../../src/syntax/parsers.ts";
import { decodeSource } from "../../src/text/encoding.ts";
import { encloses, indentBefore, indentOf, lineEnd, lineStart, skipSpace } from "../../src/text/spans.ts";
import { hashOf } from "../../src/workspace/change.ts";
import { type Corpus, releaseIn } from "./packages.ts";

const MAX_FILE_BYTES = 40_000;
/** So that no one file stands for its language. */
const MAX_IN_FILE = 8;

/** One line added to one definition. */
export interface Change {
  path: string;
  outline: Outline;
  item: Item;
  /** Where the line goes, and the line with its indentation and its end. */
  at: number;
  line: string;
}

const shuffled = <T>(all: T[], key: (each: T) => string): T[] =>
  all.map((each) => ({ each, hash: hashOf(key(each)) })).sort((a, b) => a.hash < b.hash ? -1 : 1)
    .map(({ each }) => each);

/** The start of the first line of a body, where that has lines of its own. */
function placeIn(outline: Outline, item: Item): number | undefined {
  const { text, language } = outline;
  if (language.isCode && (item.kind !== "function" || !item.body || item.body.isExpression)) return undefined;
  const head = item.docstring?.end ?? item.body?.start ?? text.indexOf("{", item.code.start) + 1;
  const first = skipSpace(text, head);
  const isBelow = head > item.code.start && first > lineEnd(text, head) &&
    first < (item.body ?? item.code).end;
  // The line takes the depth of the one below it, which must not be an `#if` at the margin.
  const isInside = !language.isCode ||
    (indentBefore(text, first) ?? "").length > indentOfItem(outline, item).length;
  // Nothing may stand before one constructor's call of another.
  const mustBeFirst = /^(?:super|this)\(/.test(text.slice(first, first + 6));
  return isBelow && isInside && !mustBeFirst ? lineStart(text, first) : undefined;
}

function changesIn(path: string, outline: Outline, added: string): Change[] {
  const tests = embeddedTests(outline, path);
  return definitionsOf(outline.items).flatMap((item) => {
    const at = placeIn(outline, item);
    // A selector such as `a > b` has no spelling as a symbol.
    const isNamed = (outline.language.isCode || /^[\w.-]+$/.test(symbolOf(item))) &&
      findSymbol(outline, symbolOf(item)).includes(item);
    if (at === undefined || !isNamed || tests.some((test) => encloses(test, item))) return [];
    return { path, outline, item, at, line: `${indentOf(outline.text.slice(at))}${added}\n` };
  });
}

/** Up to `count` changes, the same ones each time, from all over the releases. */
export async function chooseChanges(
  syntax: Syntax,
  { ending, line }: Corpus,
  releases: string[],
  count: number,
): Promise<Change[]> {
  const files = (await Array.fromAsync(releases, releaseIn)).flatMap((cwd) =>
    globSync([`**/*.${ending}`, `**/.*/**/*.${ending}`], { cwd }).map((path) => ({ cwd, path }))
  ).filter(({ cwd, path }) => {
    const { isFile, size } = Deno.statSync(join(cwd, path));
    return isFile && size <= MAX_FILE_BYTES && !isTestPath(path);
  });
  const [changes, spare]: [Change[], Change[]] = [[], []];
  for (const { cwd, path } of shuffled(files, ({ path }) => path)) {
    if (changes.length >= count) break;
    const text = decodeSource(await Deno.readFile(join(cwd, path)), path);
    const outline = (await syntax.outline({ path, text }))!;
    const found = shuffled(changesIn(path, outline, line), ({ at }) => `${path} ${at}`);
    changes.push(...found.slice(0, MAX_IN_FILE));
    spare.push(...found.slice(MAX_IN_FILE));
  }
  return [...changes, ...spare].slice(0, count);
}
