import { join } from "node:path";
import { gitFolders } from "../../workspace/git_folders.ts";
import { entriesOf, inspect, makeWay, readPlainText, removeTree, writePlain } from "../plain_files.ts";
import { redact } from "../../workspace/secrets.ts";

const COMMON = ["refs", "reftable", "packed-refs", "shallow", "info/exclude", "info/sparse-checkout"];

/**
 * Gives a mirror a `.git` of its own, with copies of the refs and index, that reads the repository's objects.
 * No git command run there can change the user's, even without a sandbox. Returns the folder that it reads.
 */
export function borrowGit(root: string, mirror: string, objectsSeenAt?: string): string | undefined {
  removeTree(join(mirror, ".git"));
  const git = gitFolders(root);
  if (!git) return undefined;
  const put = (path: string, text: string): void =>
    writePlain(mirror, `.git/${path}`, new TextEncoder().encode(text));
  const copy = (from: string, path: string): void => {
    for (const { name } of entriesOf(join(from, path))) copy(from, `${path}/${name}`);
    if (!inspect(join(from, path))?.isFile) return;
    makeWay(mirror, `.git/${path}`);
    Deno.copyFileSync(join(from, path), join(mirror, ".git", path));
  };
  const objects = join(git.common, "objects");
  put("objects/info/alternates", `${objectsSeenAt ?? objects}\n`);
  put(
    "config",
    redact(readPlainText(join(git.common, "config"))).replace(/^\s*(worktree|bare)\s*=.*\n/gim, ""),
  );
  Deno.mkdirSync(join(mirror, ".git", "refs"));
  for (const path of COMMON) copy(git.common, path);
  for (const { name } of Deno.readDirSync(git.own)) {
    if (/^(HEAD|index|sharedindex\..*)$/.test(name)) copy(git.own, name);
  }
  return objects;
}
