import { dirname, join } from "node:path";
import { isHeldOpen } from "./errors.ts";

const HELD_OPEN_WAITS_MS = [10, 30, 100, 300, 600, 1000];

/** Waits a little for a file that is held open: on Windows, a virus scanner opens each file that was just written. */
export async function onceReleased<T>(operation: () => Promise<T>): Promise<T> {
  for (const waitMs of HELD_OPEN_WAITS_MS) {
    try {
      return await operation();
    } catch (error) {
      if (!isHeldOpen(error)) throw error;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
  }
  return await operation();
}

/** The result of a file operation, or null when the path does not exist. */
export async function ifExists<T>(operation: Promise<T>): Promise<T | null> {
  try {
    return await operation;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return null;
    throw error;
  }
}

/** Replaces a file in one step, making its folder: a reader, or a crash, sees the old content or the new. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  mode?: number,
): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true });
  const staged = join(dirname(path), `.lex-${crypto.randomUUID()}.tmp`);
  try {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    await Deno.writeFile(staged, bytes, { createNew: true, mode });
    await onceReleased(() => Deno.rename(staged, path));
  } catch (error) {
    await ifExists(Deno.remove(staged));
    throw error;
  }
}

/** Removes a file, or a folder with all that it holds, if it is there. */
export async function removeAll(path: string): Promise<void> {
  await ifExists(Deno.remove(path, { recursive: true }));
}

/** Removes, in order, each of these that is an empty folder, and no link to one. */
export async function removeIfEmpty(...folders: string[]): Promise<void> {
  for (const folder of folders) {
    if ((await ifExists(Deno.lstat(folder)))?.isDirectory) await Deno.remove(folder).catch(() => {});
  }
}

/** A new temporary folder, by its real path. It goes with all that it holds, if the system lets it. */
export async function scratchFolder(purpose: string): Promise<{ path: string } & AsyncDisposable> {
  const path = await Deno.realPath(await Deno.makeTempDir({ prefix: `lex-${purpose}-` }));
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }).catch(() => {}) };
}
