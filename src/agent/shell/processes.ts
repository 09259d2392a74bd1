import { setTimeout as sleep } from "node:timers/promises";
import { invalid } from "../../core/errors.ts";
import type { RunningProcess } from "../../core/process.ts";
import { clip, stripAnsi } from "../../core/text.ts";

const MAX_RUNNING = 8;
const MAX_OUTPUT_CHARS = 4000;
const POLL_MS = 100;
const SERVER_WORDS = /\b((run)?serve[rs]?|serving|listen(ing)?|localhost|127\.0\.0\.1)\b/i;

export class Background {
  /** Its exit code, once it has ended. */
  code: number | undefined;
  #stopped = false;
  #shownChars = 0;
  readonly #ended: Promise<unknown>;

  constructor(readonly id: number, readonly command: string, private readonly process: RunningProcess) {
    this.#ended = process.result.then(({ code }) => this.code = code);
  }

  get running(): boolean {
    return this.code === undefined;
  }

  get line(): string {
    const state = this.running ? "running" : this.#stopped ? "stopped" : `ended with exit code ${this.code}`;
    return `Process ${this.id} (${clip(this.command, 80)}): ${state}`;
  }

  /** There is no telling a server from outside, so it is whatever still runs, or spoke like one and did not end well. */
  get mayBeServer(): boolean {
    return this.running ||
      ((this.#stopped || this.code !== 0) &&
        SERVER_WORDS.test(`${this.command} ${this.process.outputSoFar()}`));
  }

  /** Its state and its latest output, after waiting up to `waitMs` for either to change. */
  async report(waitMs: number, signal: AbortSignal): Promise<string> {
    const deadline = Date.now() + waitMs;
    while (this.running && this.process.outputSoFar().length === this.#shownChars && Date.now() < deadline) {
      await sleep(POLL_MS, undefined, { signal });
    }
    const output = this.process.outputSoFar();
    this.#shownChars = output.length;
    return `${this.line}\n${stripAnsi(output).slice(-MAX_OUTPUT_CHARS).toWellFormed()}`.trimEnd();
  }

  async stop(): Promise<void> {
    this.#stopped ||= this.running;
    this.process.stop();
    await this.#ended;
  }
}

/** The commands that one task has started in the background. */
export class Processes {
  readonly all: Background[] = [];

  async start(command: string, launch: () => Promise<RunningProcess>): Promise<Background> {
    if (this.all.filter(({ running }) => running).length >= MAX_RUNNING) {
      throw invalid(`${MAX_RUNNING} processes are running already`, "Stop one with stop_process.");
    }
    const started = new Background(this.all.length + 1, command, await launch());
    this.all.push(started);
    return started;
  }

  find(id: number): Background {
    const found = this.all.find((each) => each.id === id);
    if (found) return found;
    throw invalid(`There is no process ${id}`, this.listing);
  }

  get listing(): string {
    return this.all.map(({ line }) => line).join("\n") || "None has been started.";
  }
}
