import { dirname, join } from "node:path";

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
    await Deno.rename(staged, path);
  } catch (error) {
    await ifExists(Deno.remove(staged));
    throw error;
  }
}
