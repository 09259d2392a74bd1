import { join } from "node:path";
import { hashOf } from "./change.ts";
import type { PathGuard } from "./guard.ts";
import { listFiles } from "./list.ts";

/** Differs once any of the project's files has been written, added or removed. It reads none of them. */
export async function treeDigest(guard: PathGuard): Promise<string> {
  const stamps: string[] = [];
  for await (const path of listFiles(guard.withoutAgentignore())) {
    try {
      const { size, mtime, ctime } = Deno.lstatSync(join(guard.root, path));
      stamps.push([path, size, Number(mtime), Number(ctime)].join("\0"));
    } catch {
      // Removed since it was listed.
    }
  }
  return hashOf(stamps.join("\n"));
}
