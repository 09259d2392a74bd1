import { GIB } from "../core/units.ts";
import type { Found, Gpu } from "./hardware.ts";
import { queryNvidia, unifiedBoard } from "./nvidia.ts";
import type { System } from "./system.ts";

const VENDORS: Record<string, Gpu["vendor"]> = { "0x10de": "nvidia", "0x1002": "amd", "0x8086": "intel" };
/** Strix Halo: the one integrated AMD GPU that Ollama uses. */
const AMD_UNIFIED_DEVICE = "0x1586";

const parseMeminfo = (text: string): number | undefined =>
  Number(/^MemTotal:\s*(\d+) kB/m.exec(text)?.[1]) * 1024 || undefined;

const parseCpuinfo = (text: string): string | undefined =>
  /^(?:model name|Model|Hardware)\s*: (.+)$/m.exec(text)?.[1]?.replace(/\s+/g, " ").trim();

const parseJetpack = (text: string): number | undefined =>
  ({ R35: 5, R36: 6 })[/\bR3[56]\b/.exec(text)?.[0] ?? ""];

/** The files that can limit this process's memory: its own cgroup's and each ancestor's, in both versions. */
function cgroupLimitFiles(ownCgroups: string): string[] {
  const upward = (base: string, path = "", file: string): string[] =>
    path.replace(/\/$/, "").split("/").map((_, index, parts) =>
      `${base}${parts.slice(0, index + 1).join("/")}/${file}`
    );
  return [
    ...upward("/sys/fs/cgroup", /^0::(.*)$/m.exec(ownCgroups)?.[1], "memory.max"),
    ...upward("/sys/fs/cgroup/memory", /^\d+:memory:(.*)$/m.exec(ownCgroups)?.[1], "memory.limit_in_bytes"),
  ];
}

async function queryMemory(system: System): Promise<number | undefined> {
  const files = cgroupLimitFiles(await system.read("/proc/self/cgroup") ?? "");
  const limits = (await Promise.all(files.map(system.read))).map(Number).filter((bytes) => bytes > 0);
  const total = parseMeminfo(await system.read("/proc/meminfo") ?? "");
  return total && Math.min(total, ...limits);
}

async function queryCard(system: System, card: string): Promise<Gpu | undefined> {
  const device = `/sys/class/drm/${card}/device`;
  const text = async (file: string): Promise<string> => (await system.read(`${device}/${file}`) ?? "").trim();
  const bytes = async (file: string): Promise<number> => Number(await text(file)) || 0;
  const vendor = VENDORS[await text("vendor")];
  if (vendor === "amd") {
    const name = await text("product_name") || "AMD GPU";
    const memoryBytes = await bytes("mem_info_vram_total");
    if (await text("device") !== AMD_UNIFIED_DEVICE) {
      return { vendor, name, memoryBytes, kind: memoryBytes > 2 * GIB ? "dedicated" : "integrated" };
    }
    return { vendor, name, memoryBytes: memoryBytes + await bytes("mem_info_gtt_total"), kind: "unified" };
  }
  if (vendor === "intel") {
    const tiles = (await system.list(device)).filter((name) => /^tile\d+$/.test(name));
    const files = [
      ...tiles.map((tile) => `${tile}/physical_vram_size_bytes`),
      `drm/${card}/lmem_total_bytes`,
    ];
    const memoryBytes = (await Promise.all(files.map(bytes))).reduce((sum, each) => sum + each);
    return { vendor, name: "Intel GPU", memoryBytes, kind: memoryBytes > 0 ? "dedicated" : "integrated" };
  }
  // Only nvidia-smi tells an NVIDIA card's memory.
  return vendor && { vendor, name: "NVIDIA GPU", memoryBytes: 0, kind: "dedicated" };
}

export async function queryLinux(system: System): Promise<Found> {
  const memoryBytes = await queryMemory(system);
  const ram = memoryBytes ?? 0;
  const wsl = /microsoft/i.test(await system.read("/proc/sys/kernel/osrelease") ?? "");
  const jetpack = parseJetpack(await system.read("/etc/nv_tegra_release") ?? "");
  const nvidia = await queryNvidia(system, ram, wsl ? "/usr/lib/wsl/lib/nvidia-smi" : undefined);
  if (jetpack && nvidia.length === 0) nvidia.push(unifiedBoard("NVIDIA Jetson", ram));
  const names = wsl ? [] : (await system.list("/sys/class/drm")).filter((name) => /^card\d+$/.test(name));
  const cards = (await Promise.all(names.sort().map((name) => queryCard(system, name))))
    .filter((card) => card !== undefined);
  const gpus = [...nvidia, ...cards.filter((card) => card.vendor !== "nvidia" || nvidia.length === 0)];
  return { cpu: parseCpuinfo(await system.read("/proc/cpuinfo") ?? ""), memoryBytes, gpus, wsl, jetpack };
}
