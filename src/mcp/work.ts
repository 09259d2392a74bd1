import { explain, toLexError } from "../core/errors.ts";
import type { Emit } from "../core/events/event.ts";
import type { Run } from "../run/record/run.ts";
import type { ToolAnswer } from "./tool.ts";

/** A request that is waiting on some work. */
export interface Listener {
  patienceMs: number;
  /** Aborts when the host cancels the request. */
  signal: AbortSignal;
  emit: Emit;
}

export const errorAnswer = (error: unknown): ToolAnswer => {
  const known = toLexError(error);
  return { text: `${known.status}: ${explain(known)}`, isError: true };
};

/** A tool at work. It may outlive the request that started it, and be picked up by a later one. */
export class Work {
  run?: Run;
  readonly answer: Promise<ToolAnswer>;
  readonly #stop = new AbortController();
  readonly #named = Promise.withResolvers<void>();
  readonly #listeners = new Set<Listener>();

  constructor(body: (work: Work) => Promise<ToolAnswer>) {
    this.answer = Promise.resolve(this).then(body).catch(errorAnswer);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  readonly emit: Emit = (event) => this.#listeners.forEach((listener) => listener.emit(event));

  readonly stop = (): void => this.#stop.abort();

  readonly concerns = (run: Run): void => {
    this.run ??= run;
    this.#named.resolve();
  };

  /** The answer, or undefined once time is up and there is a run to name. Cancelling stops the work. */
  async follow(listener: Listener): Promise<ToolAnswer | undefined> {
    const timeUp = Promise.withResolvers<void>();
    const timer = setTimeout(timeUp.resolve, listener.patienceMs);
    this.#listeners.add(listener);
    listener.signal.addEventListener("abort", this.stop);
    if (listener.signal.aborted) this.stop();
    try {
      return await Promise.race([
        this.answer,
        Promise.all([timeUp.promise, this.#named.promise]).then(() => undefined),
      ]);
    } finally {
      clearTimeout(timer);
      this.#listeners.delete(listener);
      listener.signal.removeEventListener("abort", this.stop);
    }
  }
}
