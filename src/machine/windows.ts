import { GIB } from "../core/units.ts";
import type { Found, Gpu } from "./hardware.ts";
import { queryNvidia } from "./nvidia.ts";
import type { System } from "./system.ts";

const DISPLAY_CLASS = String
  .raw`HKLM:\SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}`;

// Win32_VideoController says which cards are present, but its AdapterRAM stops at 4 GB: the registry has the size.
const QUERY = `$ErrorActionPreference = 'SilentlyContinue'; ConvertTo-Json -Compress -Depth 4 @{
  cpu = @(Get-CimInstance Win32_Processor)[0].Name;
  installed = (Get-CimInstance Win32_PhysicalMemory | Measure-Object Capacity -Sum).Sum;
  visible = (Get-CimInstance Win32_ComputerSystem).TotalPhysicalMemory;
  present = @(Get-CimInstance Win32_VideoController | ForEach-Object { $_.Name });
  cards = @(Get-ItemProperty '${DISPLAY_CLASS}\\0*' | ForEach-Object {
    @{ name = $_.DriverDesc; memory = $_.'HardwareInformation.qwMemorySize' } })
}`.replace(/\s*\n\s*/g, " ");

interface Report {
  cpu?: string;
  installed?: number;
  visible?: number;
  present?: string[];
  /** Some drivers store the size as little-endian bytes. */
  cards?: { name?: string; memory?: number | number[] }[];
}

function gpuOf(name: string, memory: number | number[]): Gpu[] {
  const vendor = (["nvidia", "amd", "intel"] as const).find((maker) =>
    name.toLowerCase().replace("radeon", "amd").includes(maker)
  );
  if (!vendor) return [];
  const memoryBytes = Array.isArray(memory) ? memory.reduceRight((sum, byte) => sum * 256 + byte, 0) : memory;
  if (/Radeon.* 80[456]0S/.test(name)) return [{ vendor, name, memoryBytes, kind: "unified" }];
  const onChip = /Radeon(\(TM\))? (Graphics|\d{3}M|Vega)|UHD|Iris|Arc(\(TM\))? (Graphics|1\d0[TV])/.test(
    name,
  );
  const integrated = onChip || (vendor !== "nvidia" && memoryBytes <= 2 * GIB);
  return [{ vendor, name, memoryBytes, kind: integrated ? "integrated" : "dedicated" }];
}

function parseWindowsReport(output: string): Found {
  try {
    const { cpu, installed, visible, present, cards }: Report = JSON.parse(output);
    // The registry keeps the entries of cards that were taken out.
    const names = present?.length ? present : (cards ?? []).map((card) => card.name ?? "");
    return {
      cpu: cpu?.trim(),
      memoryBytes: installed || visible || undefined,
      gpus: names.flatMap((name) => gpuOf(name, cards?.find((card) => card.name === name)?.memory ?? 0)),
    };
  } catch {
    return {};
  }
}

export async function queryWindows(system: System): Promise<Found> {
  const output = await system.run(["powershell", "-NoProfile", "-NonInteractive", "-Command", QUERY]);
  const found = parseWindowsReport(output ?? "");
  const nvidia = await queryNvidia(system, found.memoryBytes ?? system.usableBytes);
  if (nvidia.length > 0 && nvidia.every((gpu) => gpu.memoryBytes > 0)) {
    return { ...found, gpus: [...nvidia, ...found.gpus?.filter((gpu) => gpu.vendor !== "nvidia") ?? []] };
  }
  return found.gpus
    ? found
    : { ...found, guesses: ["The graphics cards could not be read, so none is assumed."] };
}
