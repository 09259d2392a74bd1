import { join } from "node:path";
import { invalid } from "../../../core/errors.ts";
import { ifExists } from "../../../core/files.ts";
import { clip } from "../../../core/text.ts";
import type { PathGuard } from "../../../workspace/guard.ts";
import type { Disk } from "./disk.ts";
import {
  closeJournal,
  type Journal,
  JOURNAL_VERSION,
  journalPath,
  parseJournal,
  sideFiles,
  stateAt,
} from "./journal.ts";

/** Where one file stands. `edited`: someone else wrote it, after the transaction did or before it could. */
async function progressOf(root: string, journal: Journal, index: number): Promise<"old" | "new" | "edited"> {
  const { path, before, after } = journal.entries[index]!;
  if (await ifExists(Deno.lstat(sideFiles(root, journal, index).staged))) return "old";
  const now = await stateAt(join(root, path));
  const modeOnly = before?.hash === after?.hash;
  if (now?.hash === before?.hash && (!modeOnly || now?.mode === before?.mode)) return "old";
  return now?.hash === after?.hash ? "new" : "edited";
}

/** Takes back each file that is still as the transaction wrote it, and returns those that it had to leave. */
export async function rollBack(root: string, journal: Journal, disk: Disk): Promise<string[]> {
  const left: string[] = [];
  for (const [index, { path, before }] of [...journal.entries.entries()].reverse()) {
    const progress = await progressOf(root, journal, index);
    const { backup } = sideFiles(root, journal, index);
    if (progress === "old") continue;
    if (progress === "new" && before === null) await disk.remove(join(root, path));
    else if (progress === "new" && (await stateAt(backup))?.hash === before?.hash) {
      await disk.rename(backup, join(root, path));
    } else left.push(path);
  }
  await closeJournal(root, journal, journal.made, disk);
  return left;
}

/** Settles a transaction whose process died, and says what it did. The caller holds the write lock. */
export async function recover(guard: PathGuard, disk: Disk): Promise<string | undefined> {
  const { root } = guard;
  const info = await ifExists(Deno.lstat(journalPath(root)));
  if (!info) return undefined;
  const text = info.isFile ? await Deno.readTextFile(journalPath(root)) : "";
  if (Number(/^\{\s*"version":\s*(\d+)/.exec(text)?.[1]) > JOURNAL_VERSION) {
    throw invalid(`${journalPath(root)} holds an unfinished write by a newer lex`, "Upgrade lex.");
  }
  const journal = await parseJournal(text, guard);
  if (!journal) {
    const aside = `journal-${crypto.randomUUID().slice(0, 8)}.damaged`;
    await disk.rename(journalPath(root), join(root, ".lex", aside));
    return `A journal that is damaged, or names files that lex may not write, was moved to .lex/${aside}. ` +
      "No file was changed; check the last apply or undo.";
  }
  for (const index of journal.entries.keys()) {
    if (await progressOf(root, journal, index) !== "old") continue;
    const left = await rollBack(root, journal, disk);
    const kept = left.length > 0 ? ` Left as you have edited them since: ${clip(left.join(", "), 300)}.` : "";
    return `An interrupted apply or undo was rolled back.${kept}`;
  }
  await closeJournal(root, journal, journal.emptied, disk);
  return "An interrupted apply or undo had written all its files, and stands.";
}
