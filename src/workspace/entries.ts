/** A folder changed this recently could change again within the same tick of its file system's clock. */
const SETTLED_MS = 2500;
const MAX_REMEMBERED_FOLDERS = 200_000;

const remembered = new Map<string, { stamp: string; entries: readonly Deno.DirEntry[] }>();

/**
 * What is in one of the user's folders, in order; nothing if it cannot be read. A run walks the repository several
 * times, so a folder is read again only when its own time says that a name in it has changed.
 */
export function projectEntries(folder: string): readonly Deno.DirEntry[] {
  try {
    const { mtime, ctime, ino } = Deno.statSync(folder);
    const stamp = `${ino} ${Number(mtime)} ${Number(ctime)}`;
    const known = remembered.get(folder);
    if (known?.stamp === stamp) return known.entries;
    const changedAt = Math.max(Number(mtime ?? Infinity), Number(ctime ?? 0));
    const isSettled = Date.now() - changedAt > SETTLED_MS;
    const entries = [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1);
    if (remembered.size >= MAX_REMEMBERED_FOLDERS) remembered.clear();
    // FAT and exFAT, which Windows still mounts, do not date a folder when its names change.
    if (isSettled && Deno.build.os !== "windows") remembered.set(folder, { stamp, entries });
    return entries;
  } catch {
    return [];
  }
}

type Wanted = (path: string) => boolean;

const sifted = new WeakMap<
  readonly Deno.DirEntry[],
  WeakMap<Wanted, { prefix: string; kept: Deno.DirEntry[] }>
>();

/** Of the entries of the folder at `prefix`: all but the plain files that are not wanted. Remembered with them. */
export function sift(entries: readonly Deno.DirEntry[], prefix: string, wanted: Wanted): Deno.DirEntry[] {
  if (!sifted.has(entries)) sifted.set(entries, new WeakMap());
  const known = sifted.get(entries)!.get(wanted);
  if (known?.prefix === prefix) return known.kept;
  const kept = entries.filter(({ name, isFile }) => !isFile || wanted(prefix + name));
  sifted.get(entries)!.set(wanted, { prefix, kept });
  return kept;
}
