import { diffLines } from "diff";
import { runProcess } from "../../src/core/process.ts";
import { fenced } from "../../src/core/text.ts";
import { parsePacket } from "../../src/packet/parse.ts";
import { LEX_ARGV, Project } from "../../test/support/project.ts";
import { ScriptedServer } from "../../test/support/scripted_server.ts";
import type { Results, Rows } from "../results.ts";
import { fileWith, type Task } from "../sets/task.ts";
import type { Tokenizer } from "../tokenizer.ts";
import { say } from "../tools.ts";
import { lex, packetFor } from "../ways/lex.ts";
import { Workshop } from "../workshop.ts";
import { withRightAnswer } from "./scripted.ts";

export const BATCH_SIZE = 20;
export const BATCH = "batch";

/** The texts that a planner writes and reads, without its host's wrapping of a tool call. */
type Ways = Record<Rows["planner"]["way"], { written: string[]; read: string[]; turns: number }>;

function pastedPacket({ path, symbol, goal, broken, test, shown }: Task): string {
  const text = [
    `# Task: ${symbol}`,
    `## Goal\n${goal}`,
    `## Files you may change\n- ${path}`,
    `## Existing code\n### ${path}\n${fenced(broken)}`,
    `## Tests that must pass\nCommand: ${test}\n### ${shown.path}\n${fenced(shown.excerpt)}\n`,
  ].join("\n\n");
  parsePacket(text, "the pasted packet");
  return text;
}

/** The least that an edit tool takes: the path, the lines that go and the lines that come. */
const smallestEdit = ({ path, broken, right }: Task): string[] => [
  path,
  ...diffLines(broken, right).filter(({ added, removed }) => added || removed).map(({ value }) => value),
];

/** Without lex's short packet, the planner first reads each function and its test, all in one turn. */
function waysOf(tasks: Task[], packet: string, receipt: string, test: string): Ways {
  const paths = tasks.flatMap(({ path, shown }) => [path, shown.path]);
  const code = tasks.flatMap(({ broken, shown }) => [broken, shown.excerpt]);
  return {
    lex: { written: [packet], read: [receipt], turns: 1 },
    pasted: { written: [...paths, ...tasks.map(pastedPacket)], read: [...code, receipt], turns: 2 },
    itself: { written: [...paths, ...tasks.flatMap(smallestEdit), test], read: code, turns: 3 },
  };
}

/** One `each` packet over a file for each task, run for real against right answers. */
async function batchWays(given: Task[], signal: AbortSignal): Promise<Ways> {
  const tasks = given.map((task, index): Task => {
    const text = task.shown.text.replace("from solution", `from src.task_${index}`);
    const path = `src/task_${index}.py`;
    const shown = { ...task.shown, path: `tests/${path}`, text };
    return { ...task, path, shown, test: `python3 -m unittest ${shown.path}` };
  });
  await using server = new ScriptedServer();
  server.otherwise = ({ messages }) => {
    const task = tasks.find(({ path }) => messages.at(-1)!.content.includes(`path=${path}`))!;
    return lex.rightReply({ ...task, right: fileWith(task, task.right) });
  };
  const files = tasks.flatMap((task) => [
    [task.path, fileWith(task, task.broken)],
    [task.shown.path, task.shown.text],
  ]);
  await using project = await Project.create(Object.fromEntries(files), server);
  const packet = "---\neach: src/*.py\ntest: python3 -m unittest tests/{file}\n---\n" +
    "Implement the unfinished function.\n";
  const options = { cwd: project.root, env: project.env, input: packet, signal };
  const { code, stdout, output } = await runProcess([...LEX_ARGV, "exec", "-", "--apply"], options);
  if (code !== 0) throw new Error(`The right answers did not solve the batch:\n${output}`);
  return waysOf(tasks, packet, stdout, "python3 -m unittest tests/src/*.py");
}

/** Counts the planner's tokens for each of `tasks` alone, and for `batch` as one. */
export async function countPlanner(
  { tasks, batch }: { tasks: Task[]; batch: Task[] },
  { tokenizer, again }: { tokenizer: Tokenizer; again?: boolean },
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  const record = async (task: string, measure: () => Promise<Ways>): Promise<void> => {
    if (!again && await results.has("planner", { task, way: "itself", tokenizer: tokenizer.name })) return;
    const ways = await measure();
    const counts = await tokenizer.count(
      Object.values(ways).flatMap(({ written, read }) => [written.join("\n"), read.join("\n")]),
    );
    for (const way of Object.keys(ways) as (keyof Ways)[]) {
      const cost = { written: counts.shift()!, read: counts.shift()!, turns: ways[way].turns };
      await results.put("planner", { task, way, tokenizer: tokenizer.name }, cost);
      say(`${task}, ${way}: writes ${cost.written}, reads ${cost.read}`);
    }
  };
  await record(BATCH, () => batchWays(batch, signal));
  await using workshop = new Workshop();
  for (const task of tasks) {
    await record(task.id, async () => {
      const { receipt } = await withRightAnswer(workshop, task, lex, signal);
      return waysOf([task], packetFor(task), receipt!, task.test);
    });
  }
}
