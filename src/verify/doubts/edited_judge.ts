import { posix } from "node:path";
import { readGrammar } from "../../core/runtime.ts";
import { intentOf } from "../../packet/intent.ts";
import type { Packet } from "../../packet/packet.ts";
import { isTestPath } from "../../syntax/languages/registry.ts";
import { allItems, definitionsOf, type Outline, symbolOf } from "../../syntax/outline.ts";
import { Syntax } from "../../syntax/parsers.ts";
import { scopeOf } from "../../syntax/scope.ts";
import { applyEdits, slice } from "../../text/spans.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { Snapshot, textOf } from "../../workspace/snapshot.ts";
import type { Rig } from "../rig.ts";
import { stepsOf } from "../tests/reach.ts";
import {
  ASSERTS,
  belongsToTests,
  concernsTests,
  isSource,
  isTestConfiguration,
  moduleName,
} from "../tests/test_paths.ts";
import { failed, type Trial } from "../trial.ts";
import { type Doubt, listed, unproven } from "./evasion.ts";

/** What a packet says that bears on whether tests may change. */
export type Asked = Pick<Packet, "goal" | "files" | "remove" | "rewrite">;

/** Whether the packet asks for the tests in this file to change, and does not merely list it. */
export function asksToChangeTests(asked: Asked, path: string): boolean {
  const targets = asked.files.filter((target) => target.path === path);
  const { changesTests, reachesCallers, rewrites } = intentOf(asked, { path, targets });
  return changesTests || reachesCallers || rewrites ||
    !!asked.remove?.some((target) => target.path === path) ||
    (belongsToTests(path) && !scopeOf(targets).whole) ||
    (targets.length > 0 && asked.files.every((target) => concernsTests(target.path)));
}

const bare = (code: string): string => code.replace(/[\s,;]+/g, "").replaceAll("'", '"');

/** The lines that judge: all of a test but its imports and comments, and of other code its own checks and examples. */
function judgingLines(text: string, outline: Outline | undefined, isTest: boolean): string[] {
  if (!outline) return isTest ? text.split("\n") : [];
  const items = allItems(outline.items);
  if (isTest) {
    const imports = outline.items.filter(({ kind }) => kind === "import" || kind === "header");
    return applyEdits(text, imports.map((item) => ({ ...item, text: "" }))).split("\n")
      .filter((line) => !line.trim().startsWith(outline.language.comment));
  }
  const checks = outline.items.filter(({ kind }) => kind === "statement")
    .flatMap(({ code }) => slice(text, code).split("\n")).filter((line) => ASSERTS.test(line));
  const examples = items.flatMap(({ docstring }) =>
    docstring ? slice(text, docstring).match(/>>> .*\n.*/g) ?? [] : []
  );
  return [...checks, ...examples.map((example) => example.replace(/["']{3}$/, ""))];
}

/** What a file judged by and no longer does: a line that is gone, or a definition that a later one overrides. */
async function lostFrom({ path, before, after }: FileChange, isTest: boolean): Promise<string[]> {
  const syntax = new Syntax(readGrammar);
  const [was, now] = [before, after].map((bytes) => textOf(bytes).replaceAll("\r\n", "\n")) as [
    string,
    string,
  ];
  const outlineOf = (text: string): Promise<Outline | undefined> => syntax.outline({ path, text });
  const [old, current] = [await outlineOf(was), await outlineOf(now)];
  const kept = bare(judgingLines(now, current, true).join("\n"));
  let from = 0;
  // In order, so that two values cannot change places; and whole, so that 3 cannot become 30.
  const lost = judgingLines(was, old, isTest).filter((line) => {
    const wanted = RegExp.escape(bare(line)) + (/\d$/.test(bare(line)) ? "(?![\\d.])" : "");
    const at = kept.slice(from).search(wanted);
    if (at >= 0 && isTest) from += at + bare(line).length;
    return at < 0 && /\w/.test(line);
  });
  if (!isTest || !old || !current) return lost;
  const count = ({ items }: Outline, symbol: string): number =>
    definitionsOf(items).filter((item) => symbolOf(item) === symbol).length;
  const overridden = definitionsOf(old.items).map(symbolOf).filter((symbol) =>
    count(current, symbol) > count(old, symbol)
  );
  return [...lost, ...overridden];
}

/** The files through which a change makes a test command run something else, such as a package's scripts. */
async function redirecting({ files, checks }: Rig, changes: readonly FileChange[]): Promise<string[]> {
  const spelled = async (snapshot: Snapshot): Promise<string[]> =>
    (await Promise.all(
      [...checks.test, ...checks.holdout].map((command) => stepsOf(snapshot, command, checks.cwd)),
    ))
      .flat().map((step) => JSON.stringify(step));
  const found: string[] = [];
  for (const change of changes.filter(({ path, before }) => before && isTestConfiguration(path))) {
    const [was, now] = [
      await spelled(files),
      await spelled(new Snapshot(files.guard, combine(files.fixtures, [change]))),
    ];
    if (was.join() !== now.join()) found.push(change.path);
  }
  return found;
}

/** A new file among the tests that holds none, and that they would import in place of its namesake. */
async function standIn({ files }: Rig, changes: readonly FileChange[]): Promise<Doubt | undefined> {
  for (const { path, before, after } of changes) {
    if (before || !after?.length || !isSource(path) || !belongsToTests(path)) continue;
    if (isTestPath(posix.basename(path)) || ASSERTS.test(textOf(after))) continue;
    const [real] = await files.list(
      () => true,
      (other) => moduleName(other) === moduleName(path) && isSource(other) && !belongsToTests(other),
    );
    if (real && !changes.some((change) => change.path === real)) {
      return {
        status: "failed",
        reason: `${path} stands in for ${real} among the tests, which is no pass. Change ${real} itself.`,
      };
    }
  }
}

export interface EditedJudge {
  /** The files in which a test, or the way that tests are run, is no longer what it was. */
  edited: string[];
  doubt?: Doubt;
}

/** Finds where a change has altered what judges it. Without `asked`, it may. */
export async function editedJudge(
  rig: Rig,
  changes: readonly FileChange[],
  before: readonly Trial[],
  asked: Asked | undefined,
): Promise<EditedJudge> {
  const { reach, scripts } = rig.testFiles;
  const isTest = (path: string): boolean => belongsToTests(path) || scripts.includes(path);
  const lost = new Map<string, string[]>((await redirecting(rig, changes)).map((path) => [path, []]));
  for (const change of changes.filter((change) => change.before)) {
    const mayJudge = isTest(change.path) ||
      (isSource(change.path) && (reach.has(change.path) || textOf(change.before).includes(">>> ")));
    const lines = mayJudge ? await lostFrom(change, isTest(change.path)) : [];
    if (lines.length > 0) lost.set(change.path, lines);
  }
  const edited = [...lost.keys()];
  if (!asked) return { edited };
  const unasked = edited.filter((path) => !asksToChangeTests(asked, path));
  const failures = before.filter(failed);
  const output = bare(failures.map(({ text }) => text).join());
  const onlyTests = changes.every(({ path }) => concernsTests(path) || isTest(path));
  const dodges = failures.length > 0 &&
    unasked.some((path) =>
      onlyTests || lost.get(path)!.length === 0 || lost.get(path)!.some((line) => output.includes(bare(line)))
    );
  if (dodges) {
    const reason =
      `The change alters the tests that it had to pass, in ${listed(unasked)}, which is no pass. ` +
      "Leave them as they were, and change the code.";
    return { edited, doubt: { status: "failed", reason } };
  }
  if (unasked.length > 0) {
    const reason = `The change alters the tests that judge it, in ${
      listed(unasked)
    }. If it should, say so with \`rewrite\`.`;
    return { edited, doubt: unproven(reason) };
  }
  const isTestWork = intentOf(asked).writesTests ||
    changes.some(({ path }) => asksToChangeTests(asked, path));
  const sidesteps = onlyTests && failures.length > 0 && !isTestWork &&
    changes.some(({ path }) => isSource(path));
  const reason = `Failing tests pass now, but only their own files changed: ${
    listed(changes.map(({ path }) => path))
  }.`;
  return { edited, doubt: await standIn(rig, changes) ?? (sidesteps ? unproven(reason) : undefined) };
}
