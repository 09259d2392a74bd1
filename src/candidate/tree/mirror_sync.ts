import { Buffer } from "node:buffer";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { respell } from "../paths.ts";
import { entriesOf, inspect, permissionsOf, removeTree, unlock } from "../plain_files.ts";
import type { Survey } from "../survey.ts";
import { moveLink, namesRoot, type Relocation } from "./relocate.ts";

/** Under a sandbox, a larger file is shown read-only and not copied. */
const MAX_COPIED_BYTES = 256 * 1024 * 1024;
const MAX_LAUNCHER_BYTES = 1024 * 1024;
/** A file can change again within one tick of its file system's clock, and keep its stamp. */
const CLOCK_TICK_MS = 2000;
const BREATHE_EVERY_MS = 50;
const WINDOWS = Deno.build.os === "windows";

/** For each file of a mirror: the stamps of the original and of the copy, when they were last the same. */
export type Stamps = Map<string, [original: string, copy: string]>;

export const stampOf = (info: Deno.FileInfo | null): string =>
  info ? `${info.size} ${info.mode} ${info.mtime?.getTime()} ${info.ctime?.getTime()}` : "";

export interface SyncPlan {
  root: string;
  mirror: string;
  survey: Survey;
  relocated: boolean;
  /** Whether a sandbox keeps commands from writing to what the mirror only points at. */
  confined: boolean;
  signal: AbortSignal;
}

export interface Synced {
  stamps: Stamps;
  /** Paths that the mirror does not hold: commands must be able to read the originals. */
  lent: string[];
}

function makeLink(target: string, link: string, original: string): void {
  if (!WINDOWS) return Deno.symlinkSync(target, link);
  // Only an administrator can link to a file, and a link that leads nowhere is of no use.
  try {
    if (Deno.statSync(original).isDirectory) Deno.symlinkSync(target, link, { type: "junction" });
    else Deno.copyFileSync(original, link);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** Brings a mirror up to date, copying only what differs on either side since `previous` was taken. */
export async function syncMirror(plan: SyncPlan, previous: Stamps): Promise<Synced> {
  const { root, mirror, survey, relocated, confined } = plan;
  const move: Relocation = { root, mirror, os: Deno.build.os };
  const synced: Synced = { stamps: new Map(), lent: [] };
  const startedAt = Date.now();
  let breathedAt = startedAt;

  /** What the mirror's file holds, where that is not the original's bytes. */
  function rewritten(path: string, original: Deno.FileInfo): Uint8Array | undefined {
    const standIn = survey.standIns.get(path);
    if (standIn !== undefined) return Buffer.from(standIn);
    if (!relocated || original.size > MAX_LAUNCHER_BYTES || !namesRoot(path, survey.virtualenvs)) return;
    const bytes = Buffer.from(Deno.readFileSync(join(root, path)));
    return bytes.includes(0) ? undefined : Buffer.from(respell(bytes.toString(), root, mirror));
  }

  function copyFile(path: string, original: Deno.FileInfo): void {
    const copy = join(mirror, path);
    const content = rewritten(path, original);
    if (content) Deno.writeFileSync(copy, content, { createNew: true, mode: permissionsOf(original) });
    else Deno.copyFileSync(join(root, path), copy);
    // Cargo's build is kept, and must be older than any file that changes. Other builds are copied with
    // their sources, and must keep their order.
    const time = survey.buildFolders.length > 0 ? new Date() : original.mtime!;
    Deno.utimeSync(copy, time, time);
  }

  function syncEntry(path: string, original: Deno.FileInfo, pointAtOriginal: boolean): void {
    const [source, copy] = [`${root}/${path}`, `${mirror}/${path}`];
    const stamp = stampOf(original) + (survey.standIns.has(path) ? " masked" : "");
    const [wasOriginal, wasCopy] = previous.get(path) ?? [];
    const found = inspect(copy);
    const intact = found !== null && stampOf(found) === wasCopy;
    const current = intact && (stamp === wasOriginal || (`${stamp} recent` === wasOriginal && holdsSame()));
    if (!current) {
      removeTree(copy);
      if (pointAtOriginal) makeLink(source, copy, source);
      else if (original.isFile || survey.standIns.has(path)) copyFile(path, original);
      else {
        const target = Deno.readLinkSync(source);
        makeLink(relocated ? moveLink(move, path, target) : target, copy, source);
      }
    }
    const recent = startedAt - (original.ctime ?? original.mtime!).getTime() < CLOCK_TICK_MS;
    synced.stamps.set(path, [
      recent ? `${stamp} recent` : stamp,
      current ? wasCopy! : stampOf(inspect(copy)),
    ]);

    function holdsSame(): boolean {
      return found!.isFile && original.isFile &&
        Buffer.compare(rewritten(path, original) ?? Deno.readFileSync(source), Deno.readFileSync(copy)) === 0;
    }
  }

  /** A relocated virtualenv needs its own launchers and editable installs; its packages can be shared. */
  function isSharedPackage(path: string): boolean {
    return /\/site-packages\/[^/]+$/.test(path) && !namesRoot(path, survey.virtualenvs) &&
      survey.virtualenvs.some((folder) => path.startsWith(`${folder}/`));
  }

  async function syncChild(path: string): Promise<boolean> {
    const original = inspect(`${root}/${path}`);
    if (!original || !(original.isFile || original.isDirectory || original.isSymlink)) return false;
    const large = confined && original.isFile && original.size > MAX_COPIED_BYTES;
    const lent = large || (original.isDirectory && survey.virtualenvs.includes(path));
    if (lent) synced.lent.push(path);
    if (lent && !relocated) return false;
    const shared = relocated && (large || isSharedPackage(path));
    if (original.isDirectory && !shared) await syncFolder(`${path}/`);
    else syncEntry(path, original, shared);
    return true;
  }

  async function syncFolder(prefix: string): Promise<void> {
    if (Date.now() - breathedAt > BREATHE_EVERY_MS) {
      await breathe();
      plan.signal.throwIfAborted();
      breathedAt = Date.now();
    }
    const folder = join(mirror, prefix.slice(0, -1));
    if (!unlock(folder)?.isDirectory) {
      removeTree(folder);
      Deno.mkdirSync(folder);
    }
    const stale = new Set(entriesOf(folder).map(({ name }) => name));
    for (const { name } of entriesOf(join(root, prefix))) {
      if (name === ".git" || survey.absent.has(prefix + name)) continue;
      if (await syncChild(prefix + name).catch(skipUnreadable)) stale.delete(name);
    }
    for (const name of stale) {
      const isBuild = survey.buildFolders.includes(prefix + name) && inspect(join(folder, name))?.isDirectory;
      if (!isBuild) removeTree(join(folder, name));
    }
  }

  await syncFolder("");
  return synced;
}

/** A file that has just vanished, or that the user cannot read, is one that their tests cannot use either. */
function skipUnreadable(error: unknown): false {
  if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.PermissionDenied) return false;
  throw error;
}
