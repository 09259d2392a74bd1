import { presentRun } from "../../../src/run/receipt/present.ts";
import { execPackets } from "../../../src/tasks/exec/exec.ts";
import { type Files, Project } from "../../support/project.ts";
import { written } from "../../support/samples.ts";
import { ScriptedServer } from "../../support/scripted_server.ts";
import { jobFor } from "../../verify/support.ts";

export const fenced = (code: string) => `\`\`\`\n${code.trim()}\n\`\`\`\n`;

/** A project, and a model that gives these blocks of code and then nothing of use. */
export async function scene(files: Files, replies: string[] = []) {
  const stack = new AsyncDisposableStack();
  const server = stack.use(new ScriptedServer(replies.map(fenced)));
  server.otherwise = "I cannot.";
  const project = stack.use(await Project.create(files, server));
  const run = async (keys: Record<string, unknown>, goal = "") => {
    const lines = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
    const packet = written(`---\n${lines.join("")}---\n${goal}`);
    const done = await execPackets(await jobFor(project), packet, { apply: true });
    return { ...await presentRun(done), run: done, record: done.record };
  };
  return { server, project, run, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
