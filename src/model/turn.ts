import { join } from "node:path";
import { hostAndPort } from "../core/config/address.ts";
import type { Job } from "../core/job.ts";
import { lock } from "../core/lock.ts";
import type { Endpoint } from "./model.ts";

/**
 * Waits until no other run is using the server. Queueing here, and not in the server, keeps a wait from being
 * taken for a stall. A batch with `--jobs N` uses slots 0 to N-1.
 */
export function takeTurn(job: Job, endpoint: Endpoint, slot = 0): Promise<Disposable> {
  const name = `server-${hostAndPort(endpoint.url).replace(/\W/g, "-")}-${slot}`;
  const onWait = (): void => job.emit({ type: "waiting", for: "another run to finish with the model" });
  return lock(join(job.config.folders.cache, "locks", name), job.signal, onWait);
}
