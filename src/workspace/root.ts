import { dirname, join, resolve } from "node:path";
import { invalid } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";

/** The real path of the repository: `named` if given, else the git root above `cwd`, else `cwd`. */
export async function findRoot(cwd: string, named?: string): Promise<string> {
  const start = await ifExists(Deno.realPath(resolve(cwd, named ?? ".")));
  if (start === null || !(await Deno.stat(start)).isDirectory) {
    throw invalid(`The root ${named ?? cwd} is not a folder`, "Name the repository's folder.");
  }
  if (named !== undefined) return start;
  for (let folder = start;; folder = dirname(folder)) {
    if (await Deno.lstat(join(folder, ".git")).catch(() => null)) return folder;
    if (folder === dirname(folder)) return start;
  }
}
