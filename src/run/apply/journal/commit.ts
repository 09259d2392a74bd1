import { join } from "node:path";
import { ancestors } from "../../../candidate/paths.ts";
import { invalid } from "../../../core/errors.ts";
import { ifExists } from "../../../core/files.ts";
import { fingerprint, hashOf } from "../../../workspace/change.ts";
import type { PathGuard } from "../../../workspace/guard.ts";
import type { Disk } from "./disk.ts";
import {
  closeJournal,
  type Journal,
  JOURNAL_VERSION,
  type JournalEntry,
  journalPath,
  missingFolders,
  modeOf,
  sideFiles,
  stateAt,
} from "./journal.ts";
import { rollBack } from "./recover.ts";

export interface Write {
  path: string;
  /** The hash that the file must have now; null if it must not exist. */
  expected: string | null;
  /** Null removes the file. */
  content: Uint8Array | null;
  /** Unset, an existing file keeps its own. */
  mode?: number;
}

export interface Transaction {
  writes: Write[];
  /** The paths that a packet names. Only so may lex's own limits, such as `.agentignore`, be written. */
  listed: string[];
  /** Run records, which change together with the files or not at all. */
  records: { id: string; text: string }[];
  /** Folders to remove if they end up empty, parents first. */
  emptied: string[];
}

interface Step {
  entry: JournalEntry;
  content: Uint8Array | null;
  old: { content: Uint8Array; info: Deno.FileInfo } | null;
}

async function stepFor(root: string, { path, content, mode }: Omit<Write, "expected">): Promise<Step> {
  const info = await ifExists(Deno.lstat(join(root, path)));
  const old = info && { content: await Deno.readFile(join(root, path)), info };
  const before = old && { hash: hashOf(old.content), mode: modeOf(old.info) };
  const wanted = Deno.build.os === "windows" || mode === undefined ? before?.mode : mode & 0o7777;
  return { entry: { path, before, after: content && { hash: hashOf(content), mode: wanted } }, content, old };
}

/** Whether the path still names a plain file or a free place, with no link or file on the way. */
async function isInPlace(guard: PathGuard, path: string, listed: readonly string[]): Promise<boolean> {
  if (
    await guard.resolveForWrite(path, listed.includes(path) ? [await guard.resolve(path)] : undefined) !==
      path
  ) {
    return false;
  }
  for (const folder of ancestors(path)) {
    if ((await ifExists(Deno.lstat(join(guard.root, folder))))?.isDirectory === false) return false;
  }
  return (await ifExists(Deno.lstat(join(guard.root, path))))?.isFile !== false;
}

async function stage(root: string, journal: Journal, steps: readonly Step[], disk: Disk): Promise<void> {
  for (const [index, { entry, content, old }] of steps.entries()) {
    const { staged, backup } = sideFiles(root, journal, index);
    if (old) await disk.create(backup, old.content, { mode: entry.before?.mode, owner: old.info });
    if (content) await disk.create(staged, content, { mode: entry.after?.mode, owner: old?.info });
  }
}

/** Returns the path of a file that changed while the others were being written, if one did. */
async function place(root: string, journal: Journal, disk: Disk): Promise<string | undefined> {
  for (const folder of journal.made) await disk.makeFolder(join(root, folder));
  for (const [index, { path, before, after }] of journal.entries.entries()) {
    const target = join(root, path);
    if ((await stateAt(target))?.hash !== before?.hash) return path;
    if (after) await disk.rename(sideFiles(root, journal, index).staged, target);
    else await disk.remove(target);
  }
}

/**
 * Writes all the files or none, and returns the paths that are not as expected, in which case it is none.
 * The caller holds the write lock, and has settled any earlier journal.
 */
export async function commit(guard: PathGuard, transaction: Transaction, disk: Disk): Promise<string[]> {
  const { root } = guard;
  const { writes, listed, records } = transaction;
  if (new Set(writes.map(({ path }) => path)).size < writes.length) {
    throw invalid("The change names one file twice", "Run its packet again.");
  }
  const drifted: string[] = [];
  let steps: Step[] = [];
  for (const write of writes) {
    const step = await isInPlace(guard, write.path, listed) ? await stepFor(root, write) : undefined;
    if (step && fingerprint(step.old?.content ?? null) === write.expected) steps.push(step);
    else drifted.push(write.path);
  }
  if (drifted.length > 0) return drifted;
  for (const { id, text } of records) {
    steps.push(
      await stepFor(root, { path: `.lex/runs/${id}/run.json`, content: new TextEncoder().encode(text) }),
    );
  }
  steps = steps.filter(({ entry }) => JSON.stringify(entry.before) !== JSON.stringify(entry.after));

  const journal: Journal = {
    version: JOURNAL_VERSION,
    id: crypto.randomUUID().slice(0, 8),
    entries: steps.map(({ entry }) => entry),
    made: await missingFolders(root, steps.filter(({ content }) => content).map(({ entry }) => entry.path)),
    emptied: transaction.emptied.filter((folder) => writes.some(({ path }) => path.startsWith(`${folder}/`))),
  };
  await disk.replace(journalPath(root), JSON.stringify(journal));
  let changed: string | undefined;
  try {
    await stage(root, journal, steps, disk);
    changed = await place(root, journal, disk);
  } catch (error) {
    // Should this fail too, the journal stays, and the next command tries again.
    await rollBack(root, journal, disk).catch(() => {});
    throw error;
  }
  if (changed !== undefined) {
    await rollBack(root, journal, disk);
    return [changed];
  }
  // Every file is in place, so the write has succeeded, even if the tidying is left to the next command.
  await closeJournal(root, journal, journal.emptied, disk).catch(() => {});
  return [];
}
