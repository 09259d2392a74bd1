import { join, resolve } from "node:path";

export interface GitFolders {
  /** Holds HEAD and the index. */
  own: string;
  /** Holds the objects, refs and configuration. Another folder in a linked worktree. */
  common: string;
}

/** Undefined on any failure. A linked worktree's data lies outside the root, where the Worker may not look. */
function ifReadable<T>(path: string, read: (path: string) => T): T | undefined {
  try {
    return Deno.permissions.querySync({ name: "read", path }).state === "granted" ? read(path) : undefined;
  } catch {
    return undefined;
  }
}

const exists = (path: string): boolean => ifReadable(path, Deno.lstatSync) !== undefined;

const textAt = (path: string): string =>
  ifReadable(path, Deno.statSync)?.isFile && ifReadable(path, Deno.readTextFileSync) || "";

/** Where git keeps the data of the working tree at `root`, found without running git. */
export function gitFolders(root: string): GitFolders | undefined {
  const pointer = /^gitdir: (.+?)\s*$/m.exec(textAt(join(root, ".git")))?.[1];
  const own = ifReadable(resolve(root, pointer ?? ".git"), Deno.realPathSync);
  if (!own || !exists(join(own, "HEAD"))) return undefined;
  const common = resolve(own, textAt(join(own, "commondir")).trim());
  return exists(join(common, "objects")) ? { own, common } : undefined;
}

/** The text of `info/exclude`: what this clone alone ignores. */
export function gitExclusions(root: string): string {
  const git = gitFolders(root);
  return git ? textAt(join(git.common, "info/exclude")) : "";
}
