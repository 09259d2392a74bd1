import { join } from "node:path";
import { invalid } from "../core/errors.ts";
import { ancestors } from "./paths.ts";

// File operations on folders where untested code has run. They follow no link, open no FIFO, and get past
// whatever permissions that code has set. They are synchronous because walks make thousands of them.

const MAX_READ_BYTES = 32 * 1024 * 1024;

export function orNull<T>(operation: () => T): T | null {
  try {
    return operation();
  } catch {
    return null;
  }
}

export const inspect = (path: string): Deno.FileInfo | null => orNull(() => Deno.lstatSync(path));

export const realPath = (path: string): string | null => orNull(() => Deno.realPathSync(path));

/** The real paths of those that exist. */
export const realPaths = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path && realPath(path)) || []);

export const entriesOf = (folder: string): Deno.DirEntry[] =>
  orNull(() => [...Deno.readDirSync(folder)]) ?? [];

/** The text of a small plain file, or "" for anything else. */
export function readPlainText(path: string): string {
  const info = orNull(() => Deno.statSync(path));
  return info?.isFile && info.size <= MAX_READ_BYTES ? orNull(() => Deno.readTextFileSync(path)) ?? "" : "";
}

/** As `inspect`, and gives the owner back the use of a folder. */
export function unlock(path: string): Deno.FileInfo | null {
  const info = inspect(path);
  if (info?.isDirectory && info.mode !== null && (info.mode & 0o700) !== 0o700) {
    orNull(() => Deno.chmodSync(path, info.mode! | 0o700));
  }
  return info;
}

function unlockAll(path: string): void {
  if (!unlock(path)?.isDirectory) return;
  for (const entry of entriesOf(path)) if (entry.isDirectory) unlockAll(join(path, entry.name));
}

export function removeTree(path: string): void {
  if (!inspect(path)) return;
  try {
    Deno.removeSync(path, { recursive: true });
  } catch {
    unlockAll(path);
    Deno.removeSync(path, { recursive: true });
  }
}

export function emptyFolder(path: string): void {
  removeTree(path);
  Deno.mkdirSync(path, { recursive: true });
}

/** What is at `path` under `base`, or null when the way there is not through real folders. */
export function inspectBelow(base: string, path: string): Deno.FileInfo | null {
  const open = ["", ...ancestors(path)].every((folder) => unlock(join(base, folder))?.isDirectory);
  return open ? inspect(join(base, path)) : null;
}

/** Makes `base` and the folders down to `path`, replacing whatever else stands there. */
export function makeWay(base: string, path: string): void {
  for (const folder of ["", ...ancestors(path)].map((way) => join(base, way))) {
    if (!unlock(folder)?.isDirectory) emptyFolder(folder);
  }
}

export interface PlainFile {
  content: Uint8Array;
  mode: number | undefined;
}

/** Reads what an inspection of `path` found, if that is a plain file. */
export function readInspected(base: string, path: string, info: Deno.FileInfo | null): PlainFile | null {
  if (!info?.isFile) return null;
  if (info.size > MAX_READ_BYTES) {
    throw invalid(
      `${path} is ${info.size} bytes, over the limit of 32 MB`,
      "Remove it, or have git ignore it.",
    );
  }
  return orNull(() => ({ content: Deno.readFileSync(join(base, path)), mode: permissionsOf(info) }));
}

export const readPlain = (base: string, path: string): PlainFile | null =>
  readInspected(base, path, inspectBelow(base, path));

/** As `inspectBelow`, for the user's own tree, where no permission may be changed. */
export function inspectOriginal(root: string, path: string): Deno.FileInfo | null {
  return ancestors(path).every((folder) => inspect(join(root, folder))?.isDirectory)
    ? inspect(join(root, path))
    : null;
}

/** Replaces whatever is at `path`; null removes it. Without `mode`, a file keeps its own. */
export function writePlain(base: string, path: string, content: Uint8Array | null, mode?: number): void {
  const file = join(base, path);
  const old = inspectBelow(base, path);
  if (old) removeTree(file);
  if (content === null) return;
  makeWay(base, path);
  Deno.writeFileSync(file, content, { createNew: true, mode: mode ?? permissionsOf(old) });
}

export const permissionsOf = (info: Deno.FileInfo | null): number | undefined =>
  info?.isFile && info.mode !== null ? info.mode & 0o777 : undefined;

/** Everything but folders under `base`, as paths from it. `enter` prunes the walk. */
export function* walkPlain(
  base: string,
  enter: (folder: string) => boolean = () => true,
  prefix = "",
): Generator<string> {
  unlock(join(base, prefix));
  for (const entry of entriesOf(join(base, prefix))) {
    const path = prefix + entry.name;
    if (!entry.isDirectory) yield path;
    else if (enter(path)) yield* walkPlain(base, enter, `${path}/`);
  }
}
