import { join } from "node:path";
import type { Folders } from "../../core/config/folders.ts";
import { ifExists, removeIfEmpty, scratchFolder, writeAtomically } from "../../core/files.ts";
import { hashOf } from "../../workspace/change.ts";

const VERSION = 1;

// One small file a repository, so that processes which start at once need no lock.
const indexFolder = (folders: Folders): string => join(folders.data, "repositories");
const entryPath = (folders: Folders, root: string): string =>
  join(indexFolder(folders), `${hashOf(root).slice(0, 16)}.json`);

/** Notes that `root` has runs, for `lex report --all`. A run goes on even where this cannot be written. */
export async function rememberRepository(folders: Folders, root: string): Promise<void> {
  const path = entryPath(folders, root);
  if (await Deno.lstat(path).catch(() => null)) return;
  await writeAtomically(path, JSON.stringify({ version: VERSION, root }) + "\n", 0o600).catch(() => {});
}

/** A temporary folder for runs that leave no trace. */
export async function scratchRepository(
  folders: Folders,
  purpose: string,
): Promise<{ root: string } & AsyncDisposable> {
  const scratch = await scratchFolder(purpose);
  return {
    root: scratch.path,
    async [Symbol.asyncDispose]() {
      await using _scratch = scratch;
      await ifExists(Deno.remove(entryPath(folders, scratch.path)));
      await removeIfEmpty(indexFolder(folders));
    },
  };
}

export async function knownRepositories(folders: Folders): Promise<string[]> {
  const roots: string[] = [];
  for (const { name } of await ifExists(Array.fromAsync(Deno.readDir(indexFolder(folders)))) ?? []) {
    const entry = await Deno.readTextFile(join(indexFolder(folders), name)).then(JSON.parse).catch(() =>
      null
    );
    if (entry?.version === VERSION && typeof entry.root === "string") roots.push(entry.root);
  }
  return roots.sort();
}
