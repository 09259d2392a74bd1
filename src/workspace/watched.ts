import { fingerprint } from "./change.ts";
import { readFile } from "./read.ts";

/** By path. Null: the file does not exist. */
export type Hashes = Record<string, string | null>;

/** The hashes of files that the guard has resolved. What cannot be read counts as missing. */
export async function hashFiles(root: string, paths: Iterable<string>): Promise<Hashes> {
  const hashes: [string, string | null][] = [];
  for (const path of new Set(paths)) {
    hashes.push([
      path,
      fingerprint(await readFile(root, path).catch(() => null)),
    ]);
  }
  return Object.fromEntries(hashes);
}
