import { hasCode } from "../model/errors.ts";
import { type Sampled, type Workbench, writeSample } from "./attempt.ts";
import type { Asking, Dialogue } from "./dialogue.ts";

/** The samples that the model is writing, in the order in which they are to be tested. */
export class Sampler implements AsyncDisposable {
  readonly #started: Promise<Sampled>[] = [];
  readonly #stop = new AbortController();
  readonly #firstNumber: number;
  #taken = 0;

  /** At most `width` are written at once, and `limit` in all. Those under way at `timeUp` are given up. */
  constructor(
    run: Workbench["run"],
    private readonly limit: number,
    private readonly width: number,
    private readonly timeUp: AbortSignal,
  ) {
    this.#firstNumber = run.record.attempts.length + 1;
  }

  get waiting(): number {
    return this.#started.length - this.#taken;
  }

  /** How many more may be started. */
  get left(): number {
    return this.timeUp.aborted ? 0 : this.limit - this.#started.length;
  }

  /** Asks for one more sample, as soon as its slot of the server is free. */
  start(workbench: Workbench, dialogue: Dialogue, asking: Asking): void {
    const index = this.#started.length;
    const signal = AbortSignal.any([workbench.job.signal, this.#stop.signal, this.timeUp]);
    const own = {
      ...workbench,
      job: { ...workbench.job, signal },
      slot: workbench.slot + index % this.width,
    };
    const write = (asking: Asking): Promise<Sampled> =>
      writeSample(own, dialogue, asking, this.#firstNumber + index, this.#firstNumber + this.limit - 1);
    const sample = Promise.allSettled([this.#started[index - this.width]]).then(() => write(asking))
      .catch((error) => {
        if (!asking.isCorrection || !hasCode(error, "context_overflow")) throw error;
        dialogue.restart();
        return write(dialogue.next());
      });
    sample.catch(() => {});
    this.#started.push(sample);
  }

  /** Keeps every slot busy with fresh samples, but leaves the last `spared` to be started in another way. */
  fill(workbench: Workbench, dialogue: Dialogue, spared: number): void {
    while (this.waiting < this.width && this.left > spared) this.start(workbench, dialogue, dialogue.fresh());
  }

  /** The oldest sample that is yet to be tested. Undefined when there is none, or the time ran out first. */
  async take(): Promise<Sampled | undefined> {
    if (this.waiting === 0) return undefined;
    try {
      return await this.#started[this.#taken++];
    } catch (error) {
      if (!this.timeUp.aborted) throw error;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#stop.abort();
    await Promise.allSettled(this.#started);
  }
}
