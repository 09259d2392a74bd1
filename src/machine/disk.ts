import { statfs } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { invalid } from "../core/errors.ts";
import { type Env, homeFolder } from "../core/platform.ts";
import { formatBytes } from "../core/units.ts";
import type { DiskSpace } from "./hardware.ts";
import { inTime } from "./system.ts";

/** Left free, so that a download does not fill the disk to its last byte. */
const SPARE_BYTES = 500e6;
/** The home of the Linux service that Ollama's own installer makes. */
const SERVICE_HOME = "/usr/share/ollama";

export async function modelsFolder(env: Env): Promise<string> {
  if (env.OLLAMA_MODELS) return resolve(env.OLLAMA_MODELS);
  const service = await Deno.stat(SERVICE_HOME).catch(() => null);
  return join(service ? SERVICE_HOME : homeFolder(env) ?? "/", ".ollama", "models");
}

/** The disk that holds `path`, or that will once it is made. */
export async function diskAt(path: string): Promise<DiskSpace | undefined> {
  for (let folder = path;; folder = dirname(folder)) {
    const stats = await inTime(statfs(folder));
    if (stats) return { path, freeBytes: stats.bavail * stats.bsize };
    if (folder === dirname(folder)) return undefined;
  }
}

export const hasRoom = (disk: DiskSpace | undefined, bytes: number): boolean =>
  !disk || disk.freeBytes >= bytes + SPARE_BYTES;

export function requireRoom(disk: DiskSpace | undefined, bytes: number, what: string): void {
  if (!disk || hasRoom(disk, bytes)) return;
  throw invalid(
    `${what} needs ${formatBytes(bytes + SPARE_BYTES)} of disk, and ${disk.path} has ${
      formatBytes(disk.freeBytes)
    } free`,
    "Free some space, or move the folder to a larger disk: OLLAMA_MODELS for models, LEX_HOME for lex's files.",
  );
}
