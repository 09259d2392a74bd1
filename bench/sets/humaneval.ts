import { join } from "node:path";
import { invalid } from "../../src/core/errors.ts";
import { hashOf } from "../../src/workspace/change.ts";
import { outputOf } from "../tools.ts";
import { cutBlock, type Task } from "./task.ts";

export const HUMANEVAL_COUNT = 40;

interface Problem {
  task_id: string;
  prompt: string;
  entry_point: string;
  canonical_solution: string;
  test: string;
  shown: string[];
}

const unittestOf = (imports: string, lines: string[]): string =>
  `import unittest\n\n${imports}\n\n\nclass SolutionTest(unittest.TestCase):\n    def test_solution(self):\n` +
  lines.map((line) => `        ${line}\n`).join("");

function taskOf({ task_id, prompt, entry_point: symbol, canonical_solution, test, shown }: Problem): Task {
  const start = prompt.lastIndexOf(`def ${symbol}(`);
  const head = `${prompt.slice(start).trimEnd()}\n`;
  const text = unittestOf(`from solution import ${symbol}`, shown);
  return {
    id: task_id,
    path: "solution.py",
    symbol,
    goal: `Implement \`${symbol}\`.`,
    before: prompt.slice(0, start),
    broken: `${head}    raise NotImplementedError\n`,
    right: `${head}${canonical_solution.trimEnd()}\n`,
    after: "",
    test: "python3 -m unittest test_solution.py",
    holdout: "python3 -m unittest test_holdout.py",
    shown: { path: "test_solution.py", text, excerpt: cutBlock(text, "def test_solution(")[1] },
    files: {
      "test_solution.py": text,
      "test_holdout.py": unittestOf(`from solution import *\n${test.trimEnd()}`, [`check(${symbol})`]),
    },
  };
}

/**
 * Two sets with no task in common. Sorting by the hash of the id is the fixed shuffle. A task whose assertions
 * cannot be split, such as one loop over random inputs, is in neither.
 */
export async function humanEvalSets(path?: string): Promise<{ humaneval: Task[]; tuning: Task[] }> {
  if (!path) {
    throw invalid(
      "This part needs HumanEval",
      "Get data/HumanEval.jsonl.gz from github.com/openai/human-eval, and name it with --humaneval.",
    );
  }
  const script = join(import.meta.dirname!, "split_assertions.py");
  const problems: Problem[] = JSON.parse(await outputOf(["python3", script, path]));
  const tasks = problems.filter(({ shown }) => shown.length > 0).map(taskOf)
    .sort((a, b) => hashOf(a.id) < hashOf(b.id) ? -1 : 1);
  return {
    humaneval: tasks.slice(0, HUMANEVAL_COUNT),
    tuning: tasks.slice(HUMANEVAL_COUNT, 2 * HUMANEVAL_COUNT),
  };
}
