import { openCandidate } from "../candidate/open.ts";
import { invalid } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { shellQuote } from "../core/platform.ts";
import { clip, decodeDocument } from "../core/text.ts";
import { isInlineTest } from "../syntax/inline_tests.ts";
import { isTestPath } from "../syntax/languages/registry.ts";
import { ancestorsOf, definitionsOf, type Item, type Outline } from "../syntax/outline.ts";
import { diffLines } from "../text/line_diff.ts";
import { countNewlines } from "../text/spans.ts";

const GIT_TIMEOUT_MS = 60_000;

/**
 * The `wanted` files that differ from HEAD, each with its text there, or null if it is new. A repository's
 * configuration can make git start programs, so git runs on a candidate.
 */
export async function textsAtHead(
  job: Job,
  wanted: (path: string) => boolean,
): Promise<Map<string, string | null>> {
  await using candidate = await openCandidate(job);
  const git = (words: string): ReturnType<typeof candidate.run> =>
    candidate.run(`git ${words}`, { timeoutMs: GIT_TIMEOUT_MS });
  const changed = await git("diff --name-only --relative --no-renames --diff-filter=d -z HEAD --");
  if (changed.code !== 0) {
    throw invalid(
      `git cannot say what changed since HEAD: ${clip(changed.output.trim().split("\n")[0]!, 200)}`,
      "Name the files or definitions, or work in a git repository that has a commit.",
    );
  }
  const untracked = await git("ls-files --others --exclude-standard -z");
  const texts = new Map<string, string | null>();
  for (const path of (changed.stdout + untracked.stdout).split("\0").filter((path) => path && wanted(path))) {
    const { code, stdout } = await git(`show ${shellQuote(`HEAD:./${path}`)}`);
    texts.set(path, code === 0 ? decodeDocument(new TextEncoder().encode(stdout)) : null);
  }
  return texts;
}

/** The lines of `after` that are new, or that follow a removal. They are counted from 1. */
export function linesChanged(before: string, after: string): Set<number> {
  return new Set(
    diffLines(before.split("\n"), after.split("\n")).flatMap(({ newFrom, newTo }) =>
      Array.from({ length: Math.max(1, newTo - newFrom) }, (_, index) => newFrom + index + 1)
    ),
  );
}

export const functionsOf = ({ items }: Outline): Item[] =>
  definitionsOf(items).filter(({ kind, body }) => kind === "function" && body);

/** The same, less the tests that live in a source file, and their helpers. */
export const ownFunctions = (outline: Outline, path: string): Item[] =>
  functionsOf(outline).filter((item) =>
    isTestPath(path) || ![item, ...ancestorsOf(item)].some((each) => isInlineTest(outline, each))
  );

/** Those of them whose code is not in `before`. */
export const functionsChanged = (outline: Outline, path: string, before: string): Item[] =>
  ownFunctions(outline, path).filter(({ code }) =>
    !`${before}\n`.includes(`${outline.text.slice(code.start, code.end)}\n`)
  );

export const linesOfItem = ({ text }: Outline, { code }: Item): [first: number, last: number] => [
  countNewlines(text.slice(0, code.start)) + 1,
  countNewlines(text.slice(0, code.end)) + 1,
];
