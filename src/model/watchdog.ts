import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, serverError } from "./errors.ts";
import { serverName } from "./servers/failures.ts";
import { apiOf } from "./servers/registry.ts";
import type { Endpoint } from "./model.ts";

const MAX_PROBE_INTERVAL_MS = 15_000;
const MISSED_PROBES_WHEN_DEAD = 2;

/**
 * Ends a request that has gone silent. A CPU may read a prompt for minutes without a word, so silence alone
 * is put up with for `timeoutSeconds`; a server that no longer answers a second request is given up on sooner.
 */
export class Watchdog implements Disposable {
  readonly signal: AbortSignal;
  readonly #ended = new AbortController();
  #heardAt = performance.now();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly timeoutSeconds: number,
    cancel?: AbortSignal,
  ) {
    this.signal = AbortSignal.any([this.#ended.signal, ...cancel ? [cancel] : []]);
    this.#watch().catch(() => {});
  }

  heard(): void {
    this.#heardAt = performance.now();
  }

  async #watch(): Promise<void> {
    const intervalMs = Math.min(MAX_PROBE_INTERVAL_MS, this.timeoutSeconds * 1000 / 4);
    const silentMs = (): number => performance.now() - this.#heardAt;
    const giveUp = (what: string, fix: string): void =>
      this.#ended.abort(serverError("stalled", `${serverName(this.endpoint)} ${what}`, fix));
    for (let missed = 0;;) {
      await sleep(intervalMs, undefined, { signal: this.signal });
      missed = silentMs() < intervalMs || await this.#answers() ? 0 : missed + 1;
      const overdue = silentMs() >= this.timeoutSeconds * 1000;
      if (missed >= MISSED_PROBES_WHEN_DEAD || (overdue && missed > 0)) {
        return giveUp("has stopped answering", "Restart it, then run this again.");
      }
      if (overdue) {
        const fix =
          "If the machine is only slow, raise timeout_seconds or use a smaller model; else restart the server.";
        return giveUp(`is up, but sent nothing for ${this.timeoutSeconds} seconds`, fix);
      }
    }
  }

  async #answers(): Promise<boolean> {
    const patienceMs = Math.min(MAX_PROBE_INTERVAL_MS, this.timeoutSeconds * 1000);
    const probe = apiOf(this.endpoint).identify?.(this.endpoint, this.signal, patienceMs);
    return await probe?.then(() => true, (error) => !hasCode(error, "server_down")) ?? true;
  }

  /** Also closes the request, which is what stops the model. */
  [Symbol.dispose](): void {
    this.#ended.abort();
  }
}
