import { join } from "node:path";
import { type ProcessResult, type RunningProcess, startProcess } from "../core/process.ts";
import type { CommandOptions } from "./candidate.ts";
import type { SandboxSession, SandboxSessionOptions } from "./session/session.ts";

export interface ShellOptions extends CommandOptions {
  input?: string;
  memoryMb?: number;
}

/**
 * Runs a candidate's commands until its next reset. Under bubblewrap each gets a sandbox of its own, which costs
 * milliseconds; only a background process or a granted port starts a session, which all later commands share.
 */
export class Shell implements AsyncDisposable {
  #session: SandboxSession | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  readonly #running = new Set<RunningProcess>();
  #closed = false;

  /** `isolated`: whether each sandbox has its own loopback and mounts. */
  constructor(private readonly options: SandboxSessionOptions, private readonly isolated: boolean) {}

  /** While there is one, files are read and written through it: an overlay must not be changed from below. */
  get session(): SandboxSession | undefined {
    return this.#session?.alive ? this.#session : undefined;
  }

  /** Runs `work` when no sandbox of a single command is up, and none starts until it is done. */
  inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  async run(argv: readonly string[], { onStart, ...options }: ShellOptions): Promise<ProcessResult> {
    const process = await this.inTurn(async () => {
      const started = await this.#start(argv, options, false);
      onStart?.(() => started.outputSoFar());
      if (!this.session) await started.result;
      return started;
    });
    return await process.result;
  }

  start(argv: readonly string[], options: ShellOptions): Promise<RunningProcess> {
    return this.inTurn(() => this.#start(argv, options, true));
  }

  /** As `run`, for a caller that already has the turn. */
  async runNow(argv: readonly string[], options: ShellOptions): Promise<ProcessResult> {
    return await (await this.#start(argv, options, false)).result;
  }

  async #start(argv: readonly string[], options: ShellOptions, background: boolean): Promise<RunningProcess> {
    const { launcher, root, ports } = this.options;
    const { env } = launcher;
    if (this.isolated && !this.session && (background || ports.length > 0)) {
      await this.#session?.[Symbol.asyncDispose]();
      this.#session = await (await import("./session/session.ts")).SandboxSession.open(this.options);
    }
    if (this.session) {
      return this.session.start(argv, { ...options, env, cwd: join(root, options.cwd ?? ".") }, background);
    }
    return await this.startAlone(argv, options);
  }

  /** Starts a command in a sandbox of its own, whatever is granted. */
  async startAlone(argv: readonly string[], options: ShellOptions): Promise<RunningProcess> {
    const { launcher } = this.options;
    if (this.#running.size === 0) launcher.jail?.closePortsInUse();
    const launch = await launcher.launch(argv, options.cwd);
    const process = startProcess(launch.argv, {
      ...options,
      env: launch.env ?? launcher.env,
      cwd: launch.cwd,
    });
    if (this.#closed) process.stop();
    this.#running.add(process);
    process.result.then(() => this.#running.delete(process));
    return process;
  }

  /** Ends all that is running. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed = true;
    for (const process of this.#running) process.stop();
    await this.#turn;
    await Promise.all([
      this.#session?.[Symbol.asyncDispose](),
      ...[...this.#running].map(({ result }) => result),
    ]);
  }
}
