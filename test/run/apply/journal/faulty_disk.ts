import { type Disk, REAL_DISK } from "../../../../src/run/apply/journal/disk.ts";

/** From the failing step on: nothing more happens; nothing that needs space does; or all goes well again. */
export type Fault = "killed" | "full disk" | "one error";

const NEEDS_SPACE = ["create", "replace", "makeFolder"];

/** The real disk, until step number `failingStep`. A file that is being made then is left half written. */
export function faultyDisk(failingStep: number, fault: Fault) {
  let steps = 0;
  const disk = Object.fromEntries(
    Object.entries(REAL_DISK).map(([name, act]) => [
      name,
      async (...args: [string, Uint8Array, object]) => {
        const step = steps++;
        const lasts = fault === "killed" || (fault === "full disk" && NEEDS_SPACE.includes(name));
        if (step < failingStep || (step > failingStep && !lasts)) return await act(...args);
        if (step === failingStep && name === "create") await act(args[0], args[1].subarray(0, 1), args[2]);
        throw new Error("No space left on device (os error 28)");
      },
    ]),
  ) as unknown as Disk;
  return { disk, struck: () => steps > failingStep };
}
