import type { Emit } from "../../core/events/event.ts";
import { stripAnsi } from "../../core/text.ts";

const POLL_MS = 250;
const TAIL_CHARS = 2000;

/** Reports the end of a running command's output each time it has grown, until it is disposed of. */
export class LiveOutput implements Disposable {
  #timer?: ReturnType<typeof setInterval>;

  constructor(private readonly id: string, private readonly emit: Emit) {}

  follow(outputSoFar: () => string): void {
    let shown = "";
    this.#timer = setInterval(() => {
      const tail = stripAnsi(outputSoFar().slice(-TAIL_CHARS)).toWellFormed();
      if (tail !== shown) this.emit({ type: "tool_output", id: this.id, tail });
      shown = tail;
    }, POLL_MS);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}
