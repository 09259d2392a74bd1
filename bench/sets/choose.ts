import { invalid } from "../../src/core/errors.ts";
import { humanEvalSets } from "./humaneval.ts";
import { realFileTasks } from "./real_files.ts";
import type { Task } from "./task.ts";

export const SETS = ["real", "humaneval", "tuning"] as const;
export type SetName = (typeof SETS)[number];

/** `wanted` holds ids, function names, and places in the set such as `3` or `1-20`. */
export function pickTasks(tasks: Task[], wanted?: string[]): Task[] {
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

export async function chooseTasks(
  { set, tasks, humaneval }: { set: SetName; tasks?: string[]; humaneval?: string },
): Promise<Task[]> {
  return pickTasks(set === "real" ? await realFileTasks() : (await humanEvalSets(humaneval))[set], tasks);
}
