import { type AgentRequest, runAgent } from "../../src/agent/run_agent.ts";
import type { Settings } from "../../src/core/config/settings.ts";
import { type Files, Project } from "./project.ts";
import { type Script, ScriptedServer } from "./scripted_server.ts";

/** A reply that calls one tool. */
export const call = (name: string, args: unknown = {}) => ({ toolCalls: [{ name, arguments: args }] });
export const shell = (command: string) => call("run_shell", { command });
export const finish = (summary = "Done.") => call("finish", { summary });

/** A scratch repository and a scripted model, for driving the agent in process. */
export class AgentScene implements AsyncDisposable {
  private constructor(readonly project: Project, readonly server: ScriptedServer) {}

  static async create(files: Files, script: Script[] = []) {
    const server = new ScriptedServer(script);
    return new AgentScene(await Project.create(files, server), server);
  }

  async run(request: Partial<AgentRequest> = {}, flags: Partial<Settings> = {}, signal?: AbortSignal) {
    return await runAgent(await this.project.job(flags, signal), { task: "Do the task", ...request });
  }

  /** Writes files into the user's home folder. */
  home(files: Files) {
    return this.project.write(
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`../home/${path}`, text])),
    );
  }

  /** What each tool call came to, in order. */
  get results() {
    return this.project.events.filter((event) => event.type === "tool_finished");
  }

  get corrections() {
    return this.project.events.flatMap((event) => event.type === "corrected" ? [event.problem] : []);
  }

  /** The names of the native tools in the nth request. */
  offered(index = 0) {
    return (this.server.chats.at(index)!.tools as { function: { name: string } }[]).map((tool) =>
      tool.function.name
    );
  }

  async [Symbol.asyncDispose]() {
    await this.server[Symbol.asyncDispose]();
    await this.project[Symbol.asyncDispose]();
  }
}
