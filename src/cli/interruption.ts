import { EXIT_CODES } from "../core/status.ts";

/** The first signal asks the work to stop cleanly; a second one does not wait. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => controller.signal.aborted ? Deno.exit(EXIT_CODES.cancelled) : controller.abort();
  const signals: Deno.Signal[] = Deno.build.os === "windows"
    ? ["SIGINT", "SIGBREAK"]
    : ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) Deno.addSignalListener(signal, stop);
  return controller.signal;
}
