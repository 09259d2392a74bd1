import type { ProcessResult, RunningProcess } from "../core/process.ts";
import type { FileChange } from "../workspace/change.ts";
import type { Candidate, CommandOptions } from "./candidate.ts";

/**
 * What an overlay refuses and a plain folder allows: renaming a folder of the repository (EXDEV), and writing in
 * one of another owner (EOVERFLOW).
 */
const OVERLAY_REFUSAL =
  /\bEXDEV\b|\bEOVERFLOW\b|cross-device link|value too large for (?:defined )?data type/i;

export interface Fallback {
  /** Undefined when there can be no mirror. */
  openMirror(): Promise<Candidate | undefined>;
  /** Called when a command that the overlay refused has got past that in the mirror. */
  remember(): void;
}

/** An overlay that becomes a mirror when a command meets its limits, and does again all since the last reset. */
export class OverlayThenMirror implements Candidate {
  /** Undefined while it cannot change: a background process would be lost, or it has changed already. */
  #steps: ((candidate: Candidate) => Promise<unknown>)[] | undefined = [];

  constructor(private current: Candidate, private readonly fallback: Fallback) {}

  get kind(): Candidate["kind"] {
    return this.current.kind;
  }

  get sandbox(): Candidate["sandbox"] {
    return this.current.sandbox;
  }

  get root(): string {
    return this.current.root;
  }

  async #record<T>(step: (candidate: Candidate) => Promise<T>): Promise<T> {
    const result = await step(this.current);
    this.#steps?.push(step);
    return result;
  }

  reset(changes: readonly FileChange[]): Promise<void> {
    if (this.kind === "overlay") this.#steps = [];
    return this.#record((candidate) => candidate.reset(changes));
  }

  write(path: string, content: Uint8Array | null, mode?: number): Promise<void> {
    return this.#record((candidate) => candidate.write(path, content, mode));
  }

  async run(command: string, options?: CommandOptions): Promise<ProcessResult> {
    const first = await this.current.run(command, options);
    const steps = this.#steps;
    if (!steps || !OVERLAY_REFUSAL.test(first.output)) {
      steps?.push((candidate) =>
        candidate.run(command, { cwd: options?.cwd, timeoutMs: options?.timeoutMs })
      );
      return first;
    }
    this.#steps = undefined;
    const mirror = await this.fallback.openMirror();
    if (!mirror) return first;
    const overlay = this.current;
    this.current = mirror;
    await overlay[Symbol.asyncDispose]();
    for (const step of steps) await step(mirror);
    const second = await mirror.run(command, options);
    if (!OVERLAY_REFUSAL.test(second.output)) this.fallback.remember();
    return second;
  }

  start(command: string, options?: CommandOptions): Promise<RunningProcess> {
    this.#steps = undefined;
    return this.current.start(command, options);
  }

  read(path: string): Promise<Uint8Array | null> {
    return this.current.read(path);
  }

  reach(port: number): Promise<number> {
    return this.current.reach(port);
  }

  diff(wanted?: (path: string) => boolean): Promise<FileChange[]> {
    return this.current.diff(wanted);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.current[Symbol.asyncDispose]();
  }
}
