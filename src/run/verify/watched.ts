import { fingerprint } from "../../workspace/change.ts";
import { readFile } from "../../workspace/read.ts";
import type { RunRecord } from "../record.ts";

/** The hashes of files that the guard has resolved. What cannot be read counts as missing. */
export async function hashFiles(root: string, paths: Iterable<string>): Promise<RunRecord["watched"]> {
  const hashes: [string, string | null][] = [];
  for (const path of new Set(paths)) {
    hashes.push([
      path,
      fingerprint(await readFile(root, path).catch(() => null)),
    ]);
  }
  return Object.fromEntries(hashes);
}
