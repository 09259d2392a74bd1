import { describe } from "../core/events/describe.ts";
import type { Emit } from "../core/events/event.ts";
import { clip, printable } from "../core/text.ts";

/** Well inside the shortest silence that a host puts up with. */
const HEARTBEAT_MS = 10_000;
const FIGURE_EVERY_MS = 1000;
const MAX_MESSAGE_CHARS = 200;

/** Turns events into a call's progress reports, and repeats the last one while nothing happens. */
export class CallProgress implements Disposable {
  #count = 0;
  #message = "Working";
  #sentAt = -Infinity;
  readonly #heartbeat = setInterval(() => this.#report(), HEARTBEAT_MS);

  constructor(private readonly send: (progress: number, message: string) => void) {}

  readonly emit: Emit = (event) => {
    const description = describe(event);
    if (!description) return;
    this.#message = printable(clip(description.text, MAX_MESSAGE_CHARS));
    if (!description.passing || performance.now() - this.#sentAt >= FIGURE_EVERY_MS) this.#report();
  };

  #report(): void {
    this.#sentAt = performance.now();
    this.send(++this.#count, this.#message);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#heartbeat);
  }
}
