import { SCRIPTED_MODEL, ScriptedServer } from "../../test/support/scripted_server.ts";
import type { Task } from "../sets/task.ts";
import type { Effort, Way } from "../ways/way.ts";
import { judge, type Workshop } from "../workshop.ts";
import { modelAt } from "./trials.ts";

export interface Exchange extends Effort {
  /** Every message that the model had to read. */
  messages: string[];
  reply: string;
}

/** Runs a way against a server that gives the right answer at once. Throws unless that solves the task. */
export async function withRightAnswer(
  workshop: Workshop,
  task: Task,
  way: Way,
  signal: AbortSignal,
): Promise<Exchange> {
  const reply = way.rightReply(task);
  await using server = new ScriptedServer();
  server.otherwise = reply;
  // aider's client names the model under an older key.
  server.routes["/api/show"] = () => Response.json({ capabilities: ["completion"], model_info: {} });
  const project = await workshop.open(task);
  const model = await modelAt(server.url, SCRIPTED_MODEL);
  const effort = await way.solve({ task, project, model, attempts: 1, signal });
  if (!(await judge(project, task, signal)).passed) {
    throw new Error(`The right answer did not solve ${task.id}: ${effort.receipt ?? effort.status}`);
  }
  return { ...effort, reply, messages: server.chats[0]!.messages.map(({ content }) => content) };
}
