import { posix } from "node:path";
import { decodeSource, encodeSource } from "../../text/encoding.ts";
import { applyEdits } from "../../text/spans.ts";
import { combine, type FileChange } from "../../workspace/change.ts";
import type { Rig } from "../rig.ts";
import { holdsTests, mentions, testPaths } from "../tests/test_paths.ts";
import type { Mutant } from "./mutate.ts";
import { narrowedTo } from "./narrow.ts";
import { Testbed } from "./testbed.ts";

/** Below this, a second run to time a narrower command costs more than it saves. */
const QUICK_SECONDS = 0.3;
const UNCACHED_SECONDS = 3;

export interface MutantScene {
  rig: Rig;
  /** What is laid over the repository in every run. */
  changes: readonly FileChange[];
}

/** The scene's changes, and then these new texts. Lines that stay keep their bytes. */
export async function withTexts(
  scene: MutantScene,
  texts: Iterable<readonly [path: string, text: string]>,
): Promise<FileChange[]> {
  const later: FileChange[] = [];
  for (const [path, text] of texts) {
    const before = await bytesIn(scene, path);
    later.push({ path, before, after: encodeSource(text, before, path) });
  }
  return combine(scene.changes, later);
}

async function bytesIn({ rig, changes }: MutantScene, path: string): Promise<Uint8Array | null> {
  const change = changes.find((each) => each.path === path);
  return change ? change.after : await rig.files.read(path);
}

export async function textIn(scene: MutantScene, path: string): Promise<string | null> {
  const bytes = await bytesIn(scene, path);
  return bytes && decodeSource(bytes, path);
}

export async function withMutant(scene: MutantScene, { path, edit }: Mutant): Promise<FileChange[]> {
  return await withTexts(scene, [[path, applyEdits((await textIn(scene, path))!, [edit])]]);
}

/**
 * The tests that reach some code, found by running `all` with that code broken. Undefined if none does.
 * Every mutant then costs only the files of those tests.
 */
export async function testsReaching(
  scene: MutantScene,
  all: Testbed,
  broken: Iterable<readonly [path: string, text: string]>,
): Promise<Testbed | undefined> {
  const { rig, changes } = scene;
  const { files, checks } = rig;
  const { result, text } = await all.sample(await withTexts(scene, broken), 3);
  if (result === "passed") return undefined;
  if (result !== "failed" || all.seconds < QUICK_SECONDS || checks.holdout.length > 0) return all;
  const paths = new Set([...await testPaths(files), ...changes.map(({ path }) => path)]);
  const named = [...paths].filter((path) => holdsTests(path) && mentions(text, posix.basename(path)));
  const command = named.length > 0 ? await narrowedTo(files, checks, named) : undefined;
  if (!command) return all;
  const usual = await rig.trial(changes, { test: [command] });
  // This run may have found its build in a cache, which a mutant's will not.
  const atLeast = Math.min(all.seconds, UNCACHED_SECONDS);
  const slower = usual.map((trial) => ({ ...trial, seconds: Math.max(trial.seconds, atLeast) }));
  const narrow = new Testbed(rig, slower, [command]);
  const { result: again } = await narrow.sample(await withTexts(scene, broken), 3);
  return again === "failed" ? narrow : all;
}

/**
 * Sorts mutants by whether the tests notice them. Those that do not compile, or find no time, are in neither list.
 * After `enoughAt`, it goes on only until one is alive.
 */
export async function tryMutants(
  scene: MutantScene,
  tests: Testbed | undefined,
  mutants: readonly Mutant[],
  deadline = Infinity,
  enoughAt = deadline,
): Promise<{ killed: Mutant[]; alive: Mutant[]; untried: number }> {
  if (!tests) return { killed: [], alive: [...mutants], untried: 0 };
  let untried = mutants.length;
  const sorted: Record<"killed" | "alive", Mutant[]> = { killed: [], alive: [] };
  for (const mutant of mutants) {
    if (Date.now() > (sorted.alive.length > 0 ? enoughAt : deadline)) break;
    untried--;
    const { result } = await tests.sample(await withMutant(scene, mutant));
    if (result !== "unloaded") sorted[result === "passed" ? "alive" : "killed"].push(mutant);
  }
  return { ...sorted, untried };
}
