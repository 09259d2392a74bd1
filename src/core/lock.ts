import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 50;

/** Takes the lock, or returns null when it is held. The system frees it when its holder dies. */
export async function tryLock(path: string): Promise<Disposable | null> {
  await Deno.mkdir(dirname(path), { recursive: true });
  const file = await Deno.open(path, { create: true, write: true });
  if (!await file.tryLock(true)) {
    file.close();
    return null;
  }
  const held = new DisposableStack();
  held.use(file);
  // Closing is not enough: a process that is just being started has a copy of the descriptor, which holds the lock too.
  held.defer(() => file.unlockSync());
  return held;
}

/** Waits for the lock. `onWait` is called once, if it is held. */
export async function lock(path: string, signal?: AbortSignal, onWait?: () => void): Promise<Disposable> {
  for (let tries = 0;; tries++) {
    const held = await tryLock(path);
    if (held) return held;
    if (tries === 0) onWait?.();
    await sleep(POLL_MS, undefined, { signal });
  }
}
