import { readGrammar } from "../../core/runtime.ts";
import { Syntax } from "../../syntax/parsers.ts";
import { decodeSource, isBinary } from "../../text/encoding.ts";
import { functionsChanged, linesChanged } from "../since_head.ts";
import { concernsTests } from "../tests/test_paths.ts";
import { type Mutant, mutantsOf, survivorOf } from "./mutate.ts";
import { type MutantScene, tryMutants } from "./survey.ts";
import { Testbed } from "./testbed.ts";

/** Each costs a run of the packet's tests. */
const MAX_MUTANTS = 12;

/** Plants faults in the lines that a change wrote, and says which of them the tests catch. */
export async function scoreChange(
  scene: MutantScene,
): Promise<{ total: number; killed: number; survivors: Omit<Mutant, "edit">[] }> {
  const syntax = new Syntax(readGrammar);
  const all: Mutant[] = [];
  for (const { path, before, after } of scene.changes) {
    if (!after || isBinary(after) || concernsTests(path)) continue;
    const file = { path, text: decodeSource(after, path) };
    const [outline, parseTree] = [await syntax.outline(file), await syntax.treesFor(file)];
    if (!outline || !parseTree) continue;
    const old = before && !isBinary(before) ? decodeSource(before, path) : "";
    for (const item of functionsChanged(outline, path, old)) {
      all.push(...mutantsOf({ path, outline, parseTree }, item, MAX_MUTANTS, linesChanged(old, file.text)));
    }
  }
  const step = Math.max(1, all.length / MAX_MUTANTS);
  const mutants = Array.from(
    { length: Math.min(all.length, MAX_MUTANTS) },
    (_, index) => all[Math.floor(index * step)]!,
  );
  const tests = mutants.length > 0 ? new Testbed(scene.rig, await scene.rig.trial(scene.changes)) : undefined;
  const { killed, alive } = await tryMutants(scene, tests, mutants);
  return { total: killed.length + alive.length, killed: killed.length, survivors: alive.map(survivorOf) };
}
