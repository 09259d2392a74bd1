import type { Model } from "../../src/model/model.ts";
import type { Project } from "../../test/support/project.ts";
import type { Task } from "../sets/task.ts";
import { judge } from "../workshop.ts";

export interface Trial {
  task: Task;
  project: Project;
  model: Model;
  attempts: number;
  /** Aborts at the time cap. */
  signal: AbortSignal;
}

export interface Effort {
  /** In the way's own words. Whether the task passed is judged apart from this. */
  status: string;
  attempts: number;
  /** Of lex: what the planner reads. */
  receipt?: string;
}

/** One way to have a model solve a task. It leaves its answer in the repository. */
export interface Way {
  /** Installs what it needs, off the clock. */
  prepare?(): Promise<unknown>;
  solve(trial: Trial): Promise<Effort>;
  /** The shortest reply that is right, in the form that this way asks for. */
  rightReply(task: Task): string;
}

/**
 * The loop that a planner would run around a peer: edit, test, and tell it the failure. `edit` returns why it
 * made no edit, if it made none.
 */
export async function untilPassing(
  { task, project, attempts: limit, signal }: Trial,
  edit: (feedback: string) => Promise<string | undefined>,
): Promise<Effort> {
  let [status, feedback] = ["", ""];
  for (let attempts = 1; attempts <= limit; attempts++) {
    const problem = await edit(feedback);
    status = problem ?? "failed";
    if (problem === "too_big") return { status, attempts };
    if (problem) continue;
    const { passed, output } = await judge(project, task, signal);
    if (passed) return { status: "passed", attempts };
    feedback = `The last attempt failed:\n${output}`;
  }
  return { status, attempts: limit };
}
