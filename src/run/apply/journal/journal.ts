import { join, posix } from "node:path";
import { ancestors } from "../../../candidate/paths.ts";
import { ifExists } from "../../../core/files.ts";
import { hashOf } from "../../../workspace/change.ts";
import type { PathGuard } from "../../../workspace/guard.ts";
import type { Disk } from "./disk.ts";

export const JOURNAL_VERSION = 1;

/** Null: the file does not exist. */
export type FileState = { hash: string; mode?: number } | null;

export interface JournalEntry {
  path: string;
  before: FileState;
  after: FileState;
}

/** `.lex/journal.json`, which exists from before a transaction's first step until after its last. */
export interface Journal {
  version: typeof JOURNAL_VERSION;
  id: string;
  entries: JournalEntry[];
  /** Folders that the transaction makes, and those that it removes if it leaves them empty. Parents first. */
  made: string[];
  emptied: string[];
}

export const journalPath = (root: string): string => join(root, ".lex", "journal.json");

export const modeOf = (info: Deno.FileInfo): number | undefined =>
  Deno.build.os === "windows" || info.mode === null ? undefined : info.mode & 0o7777;

/** The folders that writing these files would make, parents first. */
export async function missingFolders(root: string, paths: readonly string[]): Promise<string[]> {
  const missing: string[] = [];
  for (const folder of new Set(paths.flatMap(ancestors))) {
    if (!await ifExists(Deno.lstat(join(root, folder)))) missing.push(folder);
  }
  return missing;
}

/**
 * Where an entry's new content waits, and its old content is kept: in the nearest folder that existed
 * beforehand, so that placing it, or taking it back, is one rename, which needs no free space.
 */
export function sideFiles(root: string, journal: Journal, index: number): { staged: string; backup: string } {
  let folder = posix.dirname(journal.entries[index]!.path);
  while (folder !== "." && journal.made.includes(folder)) folder = posix.dirname(folder);
  const stem = join(root, folder, `.lex-${journal.id}-${index}`);
  return { staged: `${stem}.new`, backup: `${stem}.old` };
}

/** What is at `path` now. Anything but a plain file matches no state that a journal records. */
export async function stateAt(path: string): Promise<FileState> {
  const info = await ifExists(Deno.lstat(path));
  return info && { hash: info.isFile ? hashOf(await Deno.readFile(path)) : "", mode: modeOf(info) };
}

/** Removes the side files, the empty ones of `folders`, and last of all the journal. */
export async function closeJournal(
  root: string,
  journal: Journal,
  folders: readonly string[],
  disk: Disk,
): Promise<void> {
  for (const index of journal.entries.keys()) {
    for (const path of Object.values(sideFiles(root, journal, index))) {
      if (await ifExists(Deno.lstat(path))) await disk.remove(path);
    }
  }
  for (const folder of folders.toReversed().map((name) => join(root, name))) {
    if (!(await ifExists(Deno.lstat(folder)))?.isDirectory) continue;
    if ((await Array.fromAsync(Deno.readDir(folder))).length === 0) await disk.remove(folder);
  }
  await disk.remove(journalPath(root));
}

const RECORD_PATH = /^\.lex\/runs\/[a-z0-9]+\/run\.json$/;

async function isOwnPath(guard: PathGuard, path: unknown): Promise<boolean> {
  if (typeof path !== "string" || path === ".") return false;
  if (!RECORD_PATH.test(path)) return await guard.resolve(path).catch(() => undefined) === path;
  for (const folder of ancestors(path)) {
    if ((await ifExists(Deno.lstat(join(guard.root, folder))))?.isSymlink) return false;
  }
  return true;
}

/** Null unless it is a whole journal whose paths all pass the guard: it may have come with a clone. */
export async function parseJournal(text: string, guard: PathGuard): Promise<Journal | null> {
  try {
    const journal: Journal = JSON.parse(text);
    const { version, id, entries, made, emptied } = journal;
    if (version !== JOURNAL_VERSION || !/^[0-9a-f]{8}$/.test(id)) return null;
    if (![entries, made, emptied].every(Array.isArray)) return null;
    const states = entries.flatMap(({ before, after }) => [before, after]);
    if (!states.every((state) => state === null || /^[0-9a-f]{64}$/.test(state.hash))) return null;
    for (const path of [...entries.map((entry) => entry.path), ...made, ...emptied]) {
      if (!await isOwnPath(guard, path)) return null;
    }
    return journal;
  } catch {
    return null;
  }
}
