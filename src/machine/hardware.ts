import type { Os } from "../core/platform.ts";
import { plural } from "../core/text.ts";
import { formatMemory } from "../core/units.ts";

export interface Gpu {
  vendor: "nvidia" | "amd" | "intel" | "apple";
  name: string;
  /** For `unified`, the part of the RAM that it may use. */
  memoryBytes: number;
  /** Ollama passes over an `integrated` one. */
  kind: "dedicated" | "unified" | "integrated";
}

export interface DiskSpace {
  path: string;
  freeBytes: number;
}

export interface Hardware {
  os: Os;
  arch: typeof Deno.build.arch;
  cpu: string;
  cores: number;
  /** What this process may use, which a container can make less than the machine has. */
  memoryBytes: number;
  gpus: Gpu[];
  wsl: boolean;
  /** The JetPack release of an NVIDIA Jetson board. */
  jetpack?: number;
  /** Where the models go. */
  disk?: DiskSpace;
  /** What could not be read, and what was assumed in its place. */
  guesses: string[];
}

/** What one system's queries found. A value is missing where its query failed. */
export type Found = Partial<Pick<Hardware, "cpu" | "memoryBytes" | "gpus" | "wsl" | "jetpack" | "guesses">>;

export function describeHardware({ cpu, cores, memoryBytes, gpus, wsl }: Hardware): string {
  const cards = gpus.map(({ name, memoryBytes, kind }) =>
    kind === "integrated"
      ? `${name} (integrated, not used)`
      : `${name} (${formatMemory(memoryBytes)}${kind === "unified" ? " of unified memory" : ""})`
  );
  return [
    `${cpu}, ${plural(cores, "core")}`,
    `${formatMemory(memoryBytes)} RAM`,
    cards.join(" + ") || "no GPU",
    ...wsl ? ["in WSL"] : [],
  ].join(", ");
}
