import { estimateTokens } from "../../src/core/text.ts";
import { sumOf } from "../../src/run/cost/tally.ts";
import type { Results } from "../results.ts";
import type { Task } from "../sets/task.ts";
import type { Tokenizer } from "../tokenizer.ts";
import { say } from "../tools.ts";
import { type WayName, WAYS } from "../ways/ways.ts";
import { Workshop } from "../workshop.ts";
import { withRightAnswer } from "./scripted.ts";

/** The words that open each part of lex's prompt. What comes before them all is the conventions. */
const OPENINGS = {
  "Already in": "definitions",
  "The code to change": "the target",
  "Tests that must pass": "tests",
  "The tests now fail": "test output",
  "Task:": "goal and instructions",
};

function partsOf([system = "", user = ""]: string[]): Record<string, string> {
  const parts: Record<string, string> = { "system prompt": system };
  let current = "conventions";
  for (const line of user.split(/(?<=\n)/)) {
    current = Object.entries(OPENINGS).find(([opening]) => line.startsWith(opening))?.[1] ?? current;
    parts[current] = (parts[current] ?? "") + line;
  }
  return parts;
}

export interface CountOptions {
  ways: readonly WayName[];
  tokenizer: Tokenizer;
  again?: boolean;
  show?: boolean;
}

/** Counts what each way has the model read and write, when it gives the right answer the first time. */
export async function countTokens(
  tasks: Task[],
  { ways, tokenizer, again, show }: CountOptions,
  results: Results,
  signal: AbortSignal,
): Promise<void> {
  await using workshop = new Workshop();
  for (const task of tasks) {
    for (const way of ways) {
      const key = { task: task.id, way, tokenizer: tokenizer.name };
      if (!again && await results.has("tokens", key)) continue;
      const { messages, reply } = await withRightAnswer(workshop, task, WAYS[way], signal);
      if (show) say([...messages, reply].join("\n\n"));
      const parts = Object.entries(way === "lex" ? partsOf(messages) : {});
      const [read, written, ...sizes] = await tokenizer.count(
        [messages.join("\n"), reply, ...parts.map(([, text]) => text)],
      );
      await results.put("tokens", key, {
        read: read!,
        written: written!,
        estimated: sumOf([...messages, reply], estimateTokens),
        parts: way === "lex" ? Object.fromEntries(parts.map(([name], i) => [name, sizes[i]!])) : undefined,
      });
      say(`${task.id}, ${way}: reads ${read}, writes ${written}`);
    }
  }
}
