import { join } from "node:path";
import { hashOf } from "./change.ts";
import { projectEntries } from "./entries.ts";
import type { PathGuard } from "./guard.ts";
import { listFiles } from "./list.ts";

/** These change with every run or commit. */
const RESTLESS = new Set([".lex", ".git", "__pycache__"]);
const NO_FILE = (): boolean => false;

/**
 * Differs once any of the project's files has been written, added or removed. It reads none of them. What git ignores
 * counts where it lies beside them, as generated code does, and an ignored folder counts by its own time.
 */
export async function treeDigest(guard: PathGuard): Promise<string> {
  const folders = new Set([""]);
  await Array.fromAsync(listFiles(guard.withoutAgentignore(), (folder) => !!folders.add(folder), NO_FILE));
  const paths = [...folders].flatMap((folder) =>
    projectEntries(join(guard.root, folder))
      .filter(({ name }) => !RESTLESS.has(name) && !folders.has(`${folder}${name}/`))
      .map(({ name }) => folder + name)
  );
  const stamps: string[] = [];
  for (const path of paths) {
    try {
      const { size, mtime, ctime } = Deno.lstatSync(join(guard.root, path));
      stamps.push([path, size, Number(mtime), Number(ctime)].join("\0"));
    } catch {
      // Removed since it was listed.
    }
  }
  return hashOf(stamps.join("\n"));
}
