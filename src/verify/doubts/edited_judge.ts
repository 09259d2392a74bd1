import { posix } from "node:path";
import { intentOf } from "../../packet/intent.ts";
import type { Packet } from "../../packet/packet.ts";
import { isTestPath, languageOf } from "../../syntax/languages/registry.ts";
import { scopeOf } from "../../syntax/scope.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import { Snapshot, textOf } from "../../workspace/snapshot.ts";
import type { Rig } from "../rig.ts";
import { stepsOf } from "../tests/reach.ts";
import {
  ASSERTS,
  belongsToTests,
  concernsTests,
  isSnapshot,
  isSource,
  isTestConfiguration,
  mentions,
  moduleName,
} from "../tests/test_paths.ts";
import { failingTests } from "../output/report.ts";
import { anyRunner } from "../runners/registry.ts";
import { failed, type Trial } from "../trial.ts";
import { bare, lostChecks } from "./lost_checks.ts";
import type { Passed } from "./probe.ts";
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
        reason: `The tests would load ${path} in place of ${real}. Change ${real} itself.`,
      };
    }
  }
}

/** Whether a test that failed has since been left out, as far as the runner names those that pass. */
function dropsFailingTest(was: Trial, now: Trial): boolean {
  const unplaced = (name: string): string => name.replace(/ \(line \d+\)$/, "");
  const named = new Set(now.outcomes.map(({ name }) => unplaced(name)));
  const namesAll = !!now.tally?.passed && now.outcomes.length >= now.tally.passed;
  return namesAll && !!was.tally?.failed && !anyRunner("neverLoaded", was.text) &&
    failingTests(was).every(({ name }) => !named.has(unplaced(name)));
}

/** The files that changed along with code, and that the tests name although neither that code nor the goal does. */
async function testData(rig: Rig, changes: readonly FileChange[], { goal }: Asked): Promise<string[]> {
  const code = changes.filter(({ path }) => isSource(path) && !belongsToTests(path));
  const others = changes.filter(({ path }) => !languageOf(path).isCode && !isTestConfiguration(path));
  if (code.length === 0 || others.length === 0) return [];
  const [tests, own] = [await rig.testsText(), [goal, ...code.map(({ after }) => textOf(after))].join("\n")];
  return others.map(({ path }) => path).filter((path) =>
    mentions(tests, posix.basename(path)) && !mentions(own, posix.parse(path).name)
  );
}

export interface EditedJudge {
  /** The files in which a test, or the way that tests are run, is no longer what it was. */
  edited: string[];
  doubt?: Doubt;
}

/** Finds where a change has altered what judges it. Without `asked`, it may. */
export async function editedJudge(
  rig: Rig,
  { changes, before, after }: Passed,
  asked: Asked | undefined,
): Promise<EditedJudge> {
  const { reach, scripts } = rig.testFiles;
  const data = asked ? await testData(rig, changes, asked) : [];
  const isTest = (path: string): boolean =>
    belongsToTests(path) || isSnapshot(path) || scripts.includes(path) || data.includes(path);
  const lost = new Map<string, string[]>((await redirecting(rig, changes)).map((path) => [path, []]));
  for (const change of changes.filter((change) => change.before)) {
    const { examples } = languageOf(change.path);
    const mayJudge = isTest(change.path) || reach.has(change.path) ||
      (examples && textOf(change.before).match(examples));
    const lines = mayJudge ? await lostChecks(change, isTest(change.path)) : [];
    if (lines.length > 0) lost.set(change.path, lines);
  }
  if (after.some((now, index) => dropsFailingTest(before[index]!, now))) {
    for (const { path } of changes.filter(({ path }) => concernsTests(path))) lost.set(path, []);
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
    const reason = `The change alters the tests that it had to pass, in ${listed(unasked)}. ` +
      "Leave them as they were, and change the code.";
    return { edited, doubt: { status: "failed", reason } };
  }
  if (unasked.length > 0) {
    const reason = `The change alters its own tests, in ${listed(unasked)}. ` +
      "If you want that, list the file under `rewrite` in the packet.";
    return { edited, doubt: unproven(reason) };
  }
  const isTestWork = intentOf(asked).writesTests ||
    changes.some(({ path }) => asksToChangeTests(asked, path));
  const sidesteps = onlyTests && failures.length > 0 && !isTestWork &&
    changes.some(({ path }) => isSource(path));
  const reason = `The tests that failed now pass, but the change touches only test files: ${
    listed(changes.map(({ path }) => path))
  }.`;
  return { edited, doubt: await standIn(rig, changes) ?? (sidesteps ? unproven(reason) : undefined) };
}
