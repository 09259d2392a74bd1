import { invalid } from "../../src/core/errors.ts";
import { HUMANEVAL_COUNT, humanEvalSets } from "./humaneval.ts";
import { realFileTasks, RECIPES } from "./real_files.ts";
import type { Task } from "./task.ts";

export const SETS = ["real", "across", "bugs", "humaneval", "tuning", "tuning_bugs"] as const;
export type SetName = (typeof SETS)[number];

export const SET_TITLES = {
  real: "Real files",
  across: "Needs another file",
  bugs: "Real bugs",
  humaneval: "HumanEval",
  tuning: "HumanEval, tuning set",
  tuning_bugs: "Real bugs, tuning set",
};

export const sizeOf = (set: SetName): number =>
  set === "humaneval" || set === "tuning" ? HUMANEVAL_COUNT : RECIPES[set].length;

export type SetTask = Task & { set: SetName };

/** `wanted` holds ids, function names, and places in the set such as `3` or `1-20`. */
export function pickTasks<T extends Task>(tasks: T[], wanted?: string[]): T[] {
  const picked = wanted?.flatMap((word) => {
    const [, first, last = first] = /^([1-9]\d*)(?:-(\d+))?$/.exec(word) ?? [];
    const found = first
      ? tasks.slice(Number(first) - 1, Number(last))
      : tasks.filter(({ id, symbol }) => word === id || word === symbol);
    if (found.length > 0) return found;
    throw invalid(`The set has no task "${word}"`, `Choose from ${tasks.map(({ id }) => id).join(", ")}.`);
  });
  return [...new Set(picked ?? tasks)];
}

/** Steps of this size round a circle never bunch up. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** The tasks in a fixed order of which every beginning is spread over the sets and their libraries. */
export const spread = <T>(tasks: T[]): T[] =>
  tasks.map((task, index) => ({ task, place: index * GOLDEN_RATIO % 1 })).sort((a, b) => a.place - b.place)
    .map(({ task }) => task);

export async function chooseTasks(
  { set: sets, tasks, humaneval }: { set: readonly SetName[]; tasks?: string[]; humaneval?: string },
): Promise<SetTask[]> {
  const all: SetTask[] = [];
  for (const set of sets) {
    const isHumanEval = set === "humaneval" || set === "tuning";
    const some = isHumanEval ? (await humanEvalSets(humaneval))[set] : await realFileTasks(set);
    all.push(...some.map((task) => ({ ...task, set })));
  }
  return pickTasks(all, tasks);
}
