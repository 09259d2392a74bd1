import { basename, dirname, join } from "node:path";
import type { Job } from "../core/job.ts";
import { tryLock } from "../core/lock.ts";
import { hashOf } from "../workspace/change.ts";
import type { Candidate } from "./candidate.ts";
import { emptyFolder, entriesOf, inspect, orNull, readPlainText, removeTree } from "./plain_files.ts";

const KEEP_UNUSED_MS = 30 * 24 * 3600 * 1000;
/** The file that names a repository's root. Its time is that of the last use. */
const ROOT_FILE = "root";

/** A folder in lex's cache that one candidate has to itself, and leaves warm for the next. */
export interface Slot extends Disposable {
  /** Kept between candidates. */
  folder: string;
  /** Emptied when the candidate closes, or by the next lex if this one is killed. */
  scratch: string;
  /** Build caches that all of the repository's candidates share. */
  cache: string;
  /**
   * A short path to a folder in `scratch`, which lasts as long as the slot. A socket's path may have only 104 bytes,
   * and programs make their sockets in the temp folder.
   */
  shortWayTo(folder: string): string;
}

const lockPath = (slot: string): string => `${slot}.lock`;
const scratchOf = (slot: string): string => join(slot, "scratch");

/** A link to `folder` in /tmp, until `held` is disposed of. Where there can be none, the folder itself. */
function shortLink(folder: string, held: DisposableStack): string {
  if (Deno.build.os === "windows") return folder;
  return orNull(() => {
    const link = join(Deno.realPathSync("/tmp"), `lex-${crypto.randomUUID().slice(0, 8)}`);
    Deno.symlinkSync(folder, link);
    return held.adopt(link, removeTree);
  }) ?? folder;
}

/** Removes the scratch of killed processes, and all that is kept for a repository that is gone or long unused. */
async function sweep(repository: string): Promise<void> {
  const marker = join(repository, ROOT_FILE);
  const idleMs = Date.now() - (inspect(marker)?.mtime?.getTime() ?? Date.now());
  const root = readPlainText(marker);
  const abandoned = root !== "" && (idleMs > KEEP_UNUSED_MS || !inspect(root));
  using locks = new DisposableStack();
  let busy = false;
  for (const { name, isDirectory } of entriesOf(join(repository, "slots"))) {
    const slot = join(repository, "slots", name);
    if (!isDirectory || !(abandoned || inspect(scratchOf(slot)))) continue;
    if (locks.use(await tryLock(lockPath(slot)))) removeTree(scratchOf(slot));
    else busy = true;
  }
  if (abandoned && !busy) removeTree(repository);
}

/** The folder for all that lex keeps for this repository's candidates. */
export async function keptFolder(job: Job): Promise<string> {
  await Deno.mkdir(job.config.folders.cache, { recursive: true });
  const all = join(await Deno.realPath(job.config.folders.cache), "candidates");
  const label = basename(job.root).replace(/[^\w-]/g, "_").slice(0, 24);
  return join(all, `${label}-${hashOf(job.root).slice(0, 12)}`);
}

/** Takes the first slot of this kind that no other candidate holds. */
export async function takeSlot(job: Job, kind: Candidate["kind"]): Promise<Slot> {
  const repository = await keptFolder(job);
  const all = dirname(repository);
  const cache = join(repository, "cache");
  await Deno.mkdir(cache, { recursive: true, mode: 0o700 });
  await Deno.writeTextFile(join(repository, ROOT_FILE), job.root);
  // What cannot be cleaned now does this candidate no harm, and the next one tries again.
  for (const { name } of entriesOf(all)) await sweep(join(all, name)).catch(() => {});
  for (let number = 0;; number++) {
    const folder = join(repository, "slots", `${kind}-${number}`);
    const lock = await tryLock(lockPath(folder));
    if (!lock) continue;
    using taken = new DisposableStack();
    taken.use(lock);
    const scratch = scratchOf(folder);
    emptyFolder(scratch);
    taken.defer(() => removeTree(scratch));
    const held = taken.move();
    const ways = new Map<string, string>();
    const shortWayTo = (path: string): string => ways.getOrInsertComputed(path, () => shortLink(path, held));
    return { folder, scratch, cache, shortWayTo, [Symbol.dispose]: () => held.dispose() };
  }
}
