import { addAbortListener } from "node:events";

/** Waits for `work`, or throws as soon as `signal` aborts, leaving the work to itself. */
export async function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  using _listener = addAbortListener(signal, () => reject(signal.reason));
  work.then(resolve, reject);
  return await promise;
}
