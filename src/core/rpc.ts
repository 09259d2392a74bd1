import { LexError, toLexError } from "./errors.ts";

type Message =
  | { kind: "call"; id: number; request: unknown }
  | { kind: "abort"; id: number }
  | { kind: "result"; id: number; value: unknown }
  | { kind: "error"; id: number; error: Pick<LexError, "status" | "message" | "fix" | "code"> };

export interface Port {
  postMessage(message: Message): void;
  onmessage: ((event: MessageEvent) => unknown) | null;
}

/** One end of a two-way call channel between threads. Errors arrive as `LexError`. */
export class Peer {
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #serving = new Map<number, AbortController>();
  #lastId = 0;
  #failure: Error | undefined;

  constructor(
    private readonly port: Port,
    private readonly serve: (request: unknown, signal: AbortSignal) => unknown,
  ) {
    port.onmessage = (event) => this.#receive(event.data);
  }

  /** An abort is passed on and the answer still awaited, so that the other end can finish a write cleanly. */
  async call(request: unknown, signal?: AbortSignal): Promise<unknown> {
    if (this.#failure) throw this.#failure;
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const answer = Promise.withResolvers<unknown>();
    const abort = (): void => this.port.postMessage({ kind: "abort", id });
    this.#pending.set(id, answer);
    signal?.addEventListener("abort", abort);
    try {
      this.port.postMessage({ kind: "call", id, request });
      return await answer.promise;
    } finally {
      this.#pending.delete(id);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** Rejects every call, present and future. */
  fail(error: Error): void {
    this.#failure = error;
    for (const answer of this.#pending.values()) answer.reject(error);
  }

  async #receive(message: Message): Promise<void> {
    switch (message.kind) {
      case "call":
        return await this.#answer(message.id, message.request);
      case "abort":
        return this.#serving.get(message.id)?.abort();
      case "result":
        return this.#pending.get(message.id)?.resolve(message.value);
      case "error": {
        const { status, message: text, fix, code } = message.error;
        return this.#pending.get(message.id)?.reject(new LexError(status, text, fix, code));
      }
    }
  }

  async #answer(id: number, request: unknown): Promise<void> {
    const controller = new AbortController();
    this.#serving.set(id, controller);
    try {
      this.port.postMessage({ kind: "result", id, value: await this.serve(request, controller.signal) });
    } catch (error) {
      const { status, message, fix, code } = toLexError(error);
      this.port.postMessage({ kind: "error", id, error: { status, message, fix, code } });
    } finally {
      this.#serving.delete(id);
    }
  }
}
