import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

// A limit on address space kills Node and Deno at their start, one on data kills sanitizers, and both count each
// process alone. So what a whole tree of processes really holds is measured.

/** A look comes before a program that fills memory this fast could pass the limit. */
const FASTEST_BYTES_A_MS = 4e6;
const MAX_INTERVAL_MS = 1000;
/** Elsewhere than on Linux, each look starts a program. */
const MIN_INTERVAL_MS = Deno.build.os === "linux" ? 20 : Deno.build.os === "windows" ? 5000 : 250;

const WINDOWS_QUERY = "Get-CimInstance Win32_Process | ForEach-Object " +
  "{ '{0} {1} 0 {2}' -f $_.ProcessId, $_.ParentProcessId, ($_.PrivatePageCount -shr 10) }";

export interface ProcessUse {
  pid: number;
  parent: number;
  group: number;
  bytes(): number;
}

/** The RAM of this machine, or of its container. */
export const installedMemory = (): number =>
  Math.min(Deno.systemMemoryInfo().total, process.constrainedMemory() || Infinity);

function procFile(pid: string, name: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/${name}`);
  } catch {
    return "";
  }
}

/** For one that has ended, `parent` and `group` are NaN. */
export function linuxProcess(pid: string): ProcessUse {
  const [, parent, group] = procFile(pid, "stat").replace(/^.*\) /s, "").split(" ");
  // Mapped files are left out: processes share them, and the system can drop them.
  const bytes = (): number => Number(/^RssAnon:\s*(\d+)/m.exec(procFile(pid, "status"))?.[1] ?? 0) * 1024;
  return { pid: Number(pid), parent: Number(parent), group: Number(group), bytes };
}

export const linuxProcesses = (): ProcessUse[] =>
  [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).map(({ name }) =>
    linuxProcess(name)
  );

/** Reads lines of a process's id, its parent's, its group's, and its memory in KiB. */
export function parseProcesses(listing: string): ProcessUse[] {
  return [...listing.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\d+)/gm)].map(([, pid, parent, group, kib]) => (
    { pid: Number(pid), parent: Number(parent), group: Number(group), bytes: () => Number(kib) * 1024 }
  ));
}

/** The arguments of a program that prints what `parseProcesses` reads. */
export const PROCESS_LISTER = Deno.build.os === "windows"
  ? ["powershell", "-NoProfile", "-NonInteractive", "-Command", WINDOWS_QUERY]
  : ["/bin/ps", "-axo", "pid=,ppid=,pgid=,rss="];

/** A process, its group, and all below them. */
export function processTree(all: readonly ProcessUse[], leader: number): ProcessUse[] {
  const children = Map.groupBy(all, ({ parent }) => parent);
  const tree = new Set(all.filter(({ pid, group }) => pid === leader || group === leader));
  for (const { pid } of tree) for (const child of children.get(pid) ?? []) tree.add(child);
  return [...tree];
}

export const treeBytes = (all: readonly ProcessUse[], leader: number): number =>
  processTree(all, leader).reduce((sum, each) => sum + each.bytes(), 0);

/** Settles once the tree under `leader` holds more than `limitBytes`. Rejects when `signal` aborts. */
export async function memoryExceeded(
  leader: number,
  limitBytes: number,
  outputOf: (argv: string[]) => Promise<string>,
  signal: AbortSignal,
): Promise<void> {
  const list = async (): Promise<ProcessUse[]> =>
    Deno.build.os === "linux" ? linuxProcesses() : parseProcesses(await outputOf(PROCESS_LISTER));
  for (let used = 0; used <= limitBytes; used = treeBytes(await list(), leader)) {
    const safeMs = Math.min(MAX_INTERVAL_MS, (limitBytes - used) / FASTEST_BYTES_A_MS);
    await sleep(Math.max(MIN_INTERVAL_MS, safeMs), undefined, { signal });
  }
}
