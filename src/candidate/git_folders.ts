import { join, resolve } from "node:path";
import { inspect, readPlainText, realPath } from "./plain_files.ts";

export interface GitFolders {
  /** Holds HEAD and the index. */
  own: string;
  /** Holds the objects, refs and configuration. Another folder in a linked worktree. */
  common: string;
}

/** Where git keeps the data of the working tree at `root`, found without running git. */
export function gitFolders(root: string): GitFolders | undefined {
  const pointer = /^gitdir: (.+?)\s*$/m.exec(readPlainText(join(root, ".git")))?.[1];
  const own = realPath(resolve(root, pointer ?? ".git"));
  if (!own || !inspect(join(own, "HEAD"))) return undefined;
  const common = resolve(own, readPlainText(join(own, "commondir")).trim());
  return inspect(join(common, "objects")) ? { own, common } : undefined;
}
