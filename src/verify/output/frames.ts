import { RUNNERS } from "../runners/registry.ts";
import type { Frame } from "../runners/runner.ts";

/** Each failure in a command's output, with its traceback from the error outwards. An unknown tool's is one failure. */
export function framesOf(output: string): { text: string; frames: Frame[] }[] {
  const lines = output.split("\n");
  const failures = RUNNERS.flatMap((runner) => runner.failures?.(lines) ?? []);
  return (failures.length > 0 ? failures : [lines]).map((failure) => ({
    text: failure.join("\n"),
    frames: RUNNERS.flatMap((runner) => runner.frames?.(failure) ?? []),
  }));
}
