import type { Emit } from "../core/events/event.ts";

const REDRAW_MS = 200;
const WINDOW_MS = 5000;

/** Turns byte counts into progress events, with the speed of the last few seconds. */
export function transferMeter(
  emit: Emit,
  name: string,
  now = (): number => performance.now(),
): (completedBytes: number, totalBytes: number) => void {
  let samples: { at: number; bytes: number }[] = [];
  return (completedBytes, totalBytes) => {
    const at = now();
    if (at - (samples.at(-1)?.at ?? -Infinity) < REDRAW_MS && completedBytes !== totalBytes) return;
    samples = samples.filter((sample) => at - sample.at <= WINDOW_MS && sample.bytes <= completedBytes);
    const first = samples[0];
    samples.push({ at, bytes: completedBytes });
    const bytesPerSecond = first && at > first.at
      ? (completedBytes - first.bytes) / (at - first.at) * 1000
      : 0;
    emit({ type: "transfer", name, completedBytes, totalBytes, bytesPerSecond });
  };
}
