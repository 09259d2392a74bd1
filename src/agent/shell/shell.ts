import type { Candidate } from "../../candidate/candidate.ts";
import { invalid } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { stripAnsi } from "../../core/text.ts";
import type { Permit } from "../tools/approval.ts";
import { type Call, defineTool, INTEGER, TEXT, type Tool, type ToolResult } from "../tools/tool.ts";
import { changesGit, whyBlocked } from "./blocklist.ts";
import { fetchUrl, loopbackUrl } from "./fetch_url.ts";
import { LiveOutput } from "./live_output.ts";
import { Processes } from "./processes.ts";
import type { Workplace } from "../workplaces/workplace.ts";

const MAX_COMMAND_CHARS = 16_000;
const FIRST_OUTPUT_MS = 1000;
const NEW_OUTPUT_MS = 5000;

function checkCommand(command: string): void {
  if (!command.trim() || command.includes("\0") || command.length > MAX_COMMAND_CHARS) {
    throw invalid("That is not a command that can run", "Send one short command line.");
  }
  const why = whyBlocked(command);
  if (why) throw invalid(`This command ${why}, and is never run`, "Find another way.");
}

/** One task's commands, and the tools that run and watch them. */
export class CommandTools implements AsyncDisposable {
  readonly #processes = new Processes();
  /** A fetch was answered, or was not allowed, so that none can be asked for. */
  #fetchIsSettled = false;

  constructor(
    private readonly workplace: Workplace,
    private readonly permit: Permit,
    private readonly job: Pick<Job, "signal" | "emit" | "config">,
  ) {}

  get tools(): Tool[] {
    const processes = this.#processes;
    const afterStart = { effect: "acts", dormant: processes.all.length === 0 } as const;
    return [
      defineTool<{ command: string }>({
        name: "run_shell",
        description: "Run a shell command, with no network.",
        effect: "acts",
        required: { command: TEXT },
        run: ({ command }, call) => this.#run(call, command),
      }),
      defineTool<{ command: string }>({
        name: "start_background",
        description: "Start a server or other long command.",
        effect: "acts",
        required: { command: TEXT },
        run: ({ command }, call) => this.#start(call, command),
      }),
      defineTool<{ url: string }>({
        name: "fetch_url",
        description: "GET from a server that you started.",
        ...afterStart,
        required: { url: TEXT },
        run: ({ url }, call) => this.#fetch(call, loopbackUrl(url)),
      }),
      defineTool<{ id: number }>({
        name: "check_process",
        description: "Show a process's state and output.",
        ...afterStart,
        required: { id: INTEGER },
        run: ({ id }) => processes.find(id).report(NEW_OUTPUT_MS, this.job.signal),
      }),
      defineTool({
        name: "list_processes",
        description: "List your processes.",
        ...afterStart,
        run: () => processes.listing,
      }),
      defineTool<{ id: number }>({
        name: "stop_process",
        description: "Stop a process.",
        ...afterStart,
        required: { id: INTEGER },
        run: async ({ id }) => {
          await processes.find(id).stop();
          return await processes.find(id).report(0, this.job.signal);
        },
      }),
    ];
  }

  /** Why the task cannot finish yet, when it started a server and never saw it answer. */
  get objection(): string | undefined {
    const { all } = this.#processes;
    const server = all.findLast((process) =>
      process.mayBeServer &&
      (process.running || all.findLast(({ command }) => command === process.command) === process)
    );
    if (!server || this.#fetchIsSettled) return undefined;
    const otherwise = server.running
      ? "If it is no server, stop it with stop_process."
      : "Start it again first.";
    return `${server.line}. Before you finish, check that it answers, with fetch_url. ${otherwise}`;
  }

  /** Takes in what background commands have written, which would otherwise go with the candidate. */
  async settleBackground(): Promise<void> {
    if (this.#processes.all.length === 0) return;
    await this.workplace.candidate();
    await this.workplace.settle({ id: "finish", tool: "finish", arguments: {} });
  }

  async #approved(call: Call): Promise<Candidate> {
    const candidate = await this.workplace.candidate();
    await this.permit(call, candidate.sandbox === "none" ? "unsandboxed" : "command");
    return candidate;
  }

  async #run(call: Call, command: string): Promise<ToolResult> {
    checkCommand(command);
    if (changesGit(command)) return await this.workplace.changeGit(call, command);
    const { signal, emit, config: { settings: { command_timeout_seconds: seconds } } } = this.job;
    const candidate = await this.#approved(call);
    using live = new LiveOutput(call.id, emit);
    const { code, output, timedOut } = await candidate.run(command, {
      timeoutMs: seconds * 1000,
      signal,
      onStart: (outputSoFar) => live.follow(outputSoFar),
    });
    const ending = timedOut
      ? `Stopped after ${seconds} seconds. For a long command, use start_background.`
      : `Exit code ${code}`;
    const written = await this.workplace.settle(call);
    return {
      ok: code === 0 && !timedOut,
      output: [ending, stripAnsi(output).trimEnd(), written.output].filter(Boolean).join("\n"),
      diff: written.diff,
    };
  }

  async #start(call: Call, command: string): Promise<ToolResult> {
    checkCommand(command);
    if (changesGit(command)) throw invalid("In the background, git only reads", "Use run_shell.");
    // With its own `&` the shell would end at once, and take the server with it.
    const foreground = command.replace(/(?<![&\\])&\s*$/, "");
    const started = await this.#processes.start(
      command,
      async () => (await this.#approved(call)).start(foreground),
    );
    const output = await started.report(FIRST_OUTPUT_MS, this.job.signal);
    return { ok: !started.code, output };
  }

  async #fetch(call: Call, url: URL): Promise<ToolResult> {
    const { all } = this.#processes;
    if (all.length === 0) throw invalid("You have started no server", "Start one with start_background.");
    const candidate = await this.workplace.candidate();
    // Only bubblewrap gives a candidate a loopback of its own. Any other has the user's services on it.
    if (candidate.sandbox !== "bubblewrap") {
      await this.permit(call, "unsandboxed").catch((error) => {
        this.#fetchIsSettled = true;
        throw error;
      });
    }
    const mayStart = (): boolean => all.some(({ running }) => running);
    const { status, body } = await fetchUrl(url, { candidate, mayStart, signal: this.job.signal });
    this.#fetchIsSettled = true;
    return { ok: status < 400, output: `HTTP ${status}\n${body}`.trimEnd() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#processes.all.map((process) => process.stop()));
  }
}
