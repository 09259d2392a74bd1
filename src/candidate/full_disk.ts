import { statfs } from "node:fs/promises";
import { invalid } from "../core/errors.ts";
import type { ProcessResult } from "../core/process.ts";
import { formatBytes } from "../core/units.ts";

const NO_SPACE = /\bENOSPC\b|no space left|not enough space on the disk|disk is full/i;
/** With less than this, any failure may be the disk's. */
const FULL_BYTES = 1e6;
/** A command that ran out of space may have removed its own files since. */
const TIGHT_BYTES = 1e9;

/** Throws when a command failed for want of space in `cache`, where all that it writes goes. No change cures that. */
export async function refuseFullDisk({ code, output }: ProcessResult, cache: string): Promise<void> {
  const disk = code === 0 ? null : await statfs(cache).catch(() => null);
  if (!disk?.blocks) return;
  const freeBytes = disk.bavail * disk.bsize;
  if (freeBytes >= (NO_SPACE.test(output) ? TIGHT_BYTES : FULL_BYTES)) return;
  throw invalid(
    `The tests ran out of disk space: lex's cache, ${cache}, has ${formatBytes(freeBytes)} free`,
    "Free some space, or set LEX_HOME to a folder on a larger disk. The cache may be deleted between runs.",
  );
}
