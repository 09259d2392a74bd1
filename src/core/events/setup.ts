import type { Description } from "./description.ts";

export type SetupEvent =
  | { type: "setup_step"; message: string }
  | { type: "transfer"; name: string; completedBytes: number; totalBytes: number; bytesPerSecond: number };

export function describeSetupEvent(event: SetupEvent): Description | undefined {
  return event.type === "setup_step" ? { text: event.message } : { text: event.name, passing: true };
}
