import { formatBytes, formatDuration } from "../units.ts";
import type { Description } from "./description.ts";

const BAR_CELLS = 20;

export type SetupEvent =
  | { type: "setup_step"; message: string }
  | { type: "transfer"; name: string; completedBytes: number; totalBytes: number; bytesPerSecond: number };

export function describeSetupEvent(event: SetupEvent): Description | undefined {
  if (event.type === "setup_step") return { text: event.message };
  const { name, completedBytes, totalBytes, bytesPerSecond } = event;
  const share = Math.min(1, completedBytes / totalBytes);
  const bar = "█".repeat(Math.floor(share * BAR_CELLS) || 0).padEnd(BAR_CELLS, "░");
  const parts = [
    totalBytes > 0
      ? `${bar} ${Math.floor(share * 100)}% of ${formatBytes(totalBytes)}`
      : formatBytes(completedBytes),
    bytesPerSecond > 0 && `${formatBytes(bytesPerSecond)}/s`,
    bytesPerSecond > 0 && share < 1 &&
    `${formatDuration((totalBytes - completedBytes) / bytesPerSecond)} left`,
    name,
  ];
  return { text: parts.filter(Boolean).join(" · "), passing: true };
}
