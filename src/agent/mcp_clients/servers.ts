import { isLoopback } from "../../core/config/address.ts";
import type { McpServer } from "../../core/config/agent_settings.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import type { ServerState } from "../../core/events/agent.ts";
import type { Job } from "../../core/job.ts";
import { clip } from "../../core/text.ts";
import type { Permit } from "../tools/approval.ts";
import type { Arguments, Tool, ToolResult } from "../tools/tool.ts";
import { untilAborted } from "../tools/until_aborted.ts";
import { configuredServers } from "./configured.ts";
import type { Connection } from "./connection.ts";

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
/** How long after its start a task waits for a server that has neither answered nor failed. */
const FIRST_WAIT_MS = 10_000;
const MAX_DESCRIPTION_CHARS = 200;

const toolName = (server: string, tool: string): string => `${server}__${tool}`.replace(/[^\w-]/g, "_");

/** Keeps one server connected, trying again at growing intervals. */
class Link {
  state: ServerState;
  /** Settles when the first attempt has ended, or has had its time. */
  readonly firstAnswer: Promise<void>;
  readonly #closing = new AbortController();
  #connection: Connection | undefined;
  #attempt: Promise<void> = Promise.resolve();
  #retry: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;

  constructor(readonly name: string, private readonly server: McpServer, private readonly job: Job) {
    this.state = { name, state: "connecting", tools: [] };
    const { hostname } = URL.parse(server.url ?? "") ?? {};
    if (hostname && !isLoopback(hostname) && !server.allow_remote) {
      this.#become(
        "refused",
        `${hostname} is not this machine. To allow it, set allow_remote: true on this server.`,
      );
    } else this.#attempt = this.#connect();
    this.firstAnswer = new Promise((resolve) => {
      const patience = setTimeout(resolve, FIRST_WAIT_MS);
      this.#attempt.then(() => resolve(clearTimeout(patience)));
    });
  }

  tools(permit: Permit, signal: AbortSignal): Tool[] {
    if (this.state.state !== "connected") return [];
    return this.#connection!.tools.map(({ name, description = "", inputSchema, annotations }) => ({
      name: toolName(this.name, name),
      description: clip(description.replace(/\s+/g, " "), MAX_DESCRIPTION_CHARS),
      parameters: inputSchema,
      effect: annotations?.readOnlyHint ? "reads" : "acts",
      run: async (call) => {
        await permit(call, "mcp");
        return await this.#call(name, call.arguments, signal);
      },
    }));
  }

  retry(): void {
    if (this.#retry === undefined) return;
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#attempt = this.#connect();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#retry);
    await this.#connection?.close();
    await this.#attempt;
  }

  async #call(tool: string, args: Arguments, signal: AbortSignal): Promise<ToolResult> {
    try {
      return await this.#connection!.call(tool, args, signal);
    } catch (error) {
      signal.throwIfAborted();
      // Over HTTP, a failed request is the only sign that the server has gone.
      if (!await this.#connection!.answers(signal)) this.#fail(messageOf(error));
      throw invalid(`The MCP server ${this.name} failed: ${messageOf(error)}`, "Go on without it.");
    }
  }

  async #connect(): Promise<void> {
    try {
      const { Connection } = await import("./connection.ts");
      await this.#connection?.close();
      this.#connection = new Connection(this.server, this.job);
      await this.#connection.open(this.#closing.signal, (problem) => this.#fail(problem));
      this.#become("connected");
    } catch (error) {
      this.#fail(messageOf(error));
    }
  }

  #fail(problem: string): void {
    if (this.#closing.signal.aborted || this.#retry !== undefined) return;
    if (this.state.state !== "failed") this.#become("failed", problem);
    this.#retry = setTimeout(() => this.retry(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }

  #become(state: ServerState["state"], problem?: string): void {
    const tools = state === "connected"
      ? this.#connection!.tools.map(({ name }) => toolName(this.name, name))
      : [];
    this.state = { name: this.name, state, tools, problem };
    this.job.emit({ type: "server_changed", server: this.state });
  }
}

/** The user's MCP servers, connected side by side. */
export class Servers implements AsyncDisposable {
  readonly #links = new Map<string, Link>();
  #allowed: Link[] = [];

  private constructor(private readonly job: Job, private readonly configured: Map<string, McpServer>) {}

  static async open(job: Job): Promise<Servers> {
    return new Servers(job, await configuredServers(job));
  }

  /** Offers only these from now on, or all when undefined. A server is not started before it is allowed. */
  allow(names: readonly string[] = [...this.configured.keys()]): void {
    this.#allowed = [...this.configured].filter(([name]) => names.includes(name))
      .map(([name, server]) => this.#links.getOrInsertComputed(name, () => new Link(name, server, this.job)));
  }

  get states(): ServerState[] {
    return this.#allowed.map(({ state }) => state);
  }

  async ready(signal: AbortSignal): Promise<void> {
    await untilAborted(Promise.all(this.#allowed.map(({ firstAnswer }) => firstAnswer)), signal);
  }

  tools(permit: Permit, signal: AbortSignal): Tool[] {
    return this.#allowed.flatMap((link) => link.tools(permit, signal));
  }

  /** Tries the failed servers again at once. `server_changed` events follow. */
  retry(): void {
    for (const link of this.#allowed) link.retry();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#links.values()].map((link) => link.close()));
  }
}
