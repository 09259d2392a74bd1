import { homedir } from "node:os";
import { dirname, sep } from "node:path";
import { below } from "../candidate/paths.ts";
import { lexFolders } from "../core/config/folders.ts";
import { invalid } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";
import { type Env, homeFolder } from "../core/platform.ts";
import { PathGuard } from "../workspace/guard.ts";
import { findRoot } from "../workspace/root.ts";

const FIX = "Give the absolute path of the project's own folder as `root`.";
/** Folders of the home folder where programs keep their settings and keys. */
const SETTINGS_FOLDER = /^(\.|(Library|AppData)(\/|$))/i;

const real = async (path: string): Promise<string> => await ifExists(Deno.realPath(path)) ?? path;

async function refusal(root: string, env: Env): Promise<string | undefined> {
  const home = await real(homeFolder(env) || homedir());
  if (root === dirname(root) || below(root, home) !== undefined) return "is the home folder, or above it";

  // Whoever can write lex's configuration can turn the sandbox off.
  const guard = await PathGuard.open(root);
  for (const folder of await Promise.all(Object.values(lexFolders(env)).map(real))) {
    if (below(folder, root) !== undefined) return "is among lex's own files";
    const inRoot = below(root, folder);
    if (inRoot && !guard.hides(`${inRoot}/`)) return "holds lex's own files";
  }

  const repository = await findRoot(root);
  const inside = below(repository, root);
  if (inside && (await PathGuard.open(repository)).hides(`${inside}/`)) {
    return `is kept from the model in ${repository}`;
  }

  // Hosts keep their worktrees in such folders, so a repository there is fine.
  const isRepository = below(home, repository) && await ifExists(Deno.lstat(`${repository}${sep}.git`));
  if (!isRepository && SETTINGS_FOLDER.test(below(home, root) ?? "")) return "holds settings, not a project";
}

/** The repository that a call works in. The server is outside its host's sandbox, so not every folder will do. */
export async function confinedRoot(cwd: string, named: string | undefined, env: Env): Promise<string> {
  const root = await findRoot(cwd, named);
  const why = await refusal(root, env);
  if (why) throw invalid(`The root ${root} ${why}`, FIX);
  return root;
}
