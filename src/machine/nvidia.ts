import { MIB } from "../core/units.ts";
import type { Gpu } from "./hardware.ts";
import type { System } from "./system.ts";

/** The share of the RAM that a board with unified memory can give to a model. */
const UNIFIED_SHARE = 0.75;

export function unifiedBoard(name: string, ramBytes: number): Gpu {
  return { vendor: "nvidia", name, memoryBytes: ramBytes * UNIFIED_SHARE, kind: "unified" };
}

/** Rows of `memory.total, name[, addressing_mode]`. */
function parseNvidiaSmi(output: string, ramBytes: number): Gpu[] {
  return output.split("\n").flatMap((line): Gpu[] => {
    const [memory = "", name, addressing] = line.split(",").map((cell) => cell.trim());
    if (!name || !/^(\d+|\[.*\])$/.test(memory)) return [];
    const stated = Number(memory) * MIB;
    if (/GB10|nvgpu/i.test(name) || (addressing === "ATS" && !stated)) return [unifiedBoard(name, ramBytes)];
    return [{ vendor: "nvidia", name, memoryBytes: stated || 0, kind: "dedicated" }];
  });
}

export async function queryNvidia(system: System, ramBytes: number, program = "nvidia-smi"): Promise<Gpu[]> {
  const ask = (fields: string): Promise<string | undefined> =>
    system.run([program, `--query-gpu=${fields}`, "--format=csv,noheader,nounits"]);
  // Older drivers reject the third field.
  const output = await ask("memory.total,name,addressing_mode") ?? await ask("memory.total,name");
  return parseNvidiaSmi(output ?? "", ramBytes);
}
