import { formatMemory, GIB, MIB } from "../core/units.ts";
import type { Found } from "./hardware.ts";
import type { System } from "./system.ts";

/** The part of the RAM that Metal lets a program use. No command prints it. */
function metalShare(memoryBytes: number, macosVersion: number): number {
  if (macosVersion < 26) return memoryBytes > 32 * GIB ? 3 / 4 : 2 / 3;
  return memoryBytes > 64 * GIB ? 0.84 : 0.74;
}

/** Lines of `name: value`. */
function parseSysctl(output: string): Found {
  const values = new Map(output.split("\n").map((line) => line.split(/: (.*)/, 2) as [string, string]));
  const cpu = values.get("machdep.cpu.brand_string")?.trim();
  const memoryBytes = Number(values.get("hw.memsize")) || undefined;
  if (!cpu?.includes("Apple") || !memoryBytes) return { cpu, memoryBytes };
  const override = Number(values.get("iogpu.wired_limit_mb")) * MIB;
  const limit = override ||
    memoryBytes * metalShare(memoryBytes, parseInt(values.get("kern.osproductversion") ?? ""));
  return {
    cpu,
    memoryBytes,
    gpus: [{ vendor: "apple", name: `${cpu} GPU`, memoryBytes: limit, kind: "unified" }],
    guesses: override ? [] : [`Metal is taken to allow ${formatMemory(limit)}, its usual share.`],
  };
}

export async function queryMacos(system: System): Promise<Found> {
  // One query a name, because sysctl fails as a whole on a name that this Mac lacks.
  const names = ["machdep.cpu.brand_string", "hw.memsize", "iogpu.wired_limit_mb", "kern.osproductversion"];
  const lines = await Promise.all(names.map((name) => system.run(["/usr/sbin/sysctl", name])));
  return parseSysctl(lines.join("\n"));
}
