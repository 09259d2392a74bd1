import { join } from "node:path";
import { decodeDocument } from "../core/text.ts";
import { projectEntries, sift } from "./entries.ts";
import { gitExclusions } from "./git_folders.ts";
import { gitIgnores, type IgnoreRules, ignoreRules } from "./git_ignores.ts";
import type { PathGuard } from "./guard.ts";

export interface ListOptions {
  /** Also what only `info/exclude` ignores. Private tests are kept there, and a holdout must be known to be hidden. */
  withExcluded?: boolean;
}

/** Skipped even where no `.gitignore` says so. */
const DEPENDENCY_FOLDERS = new Set(["node_modules", ".venv", "venv", "__pycache__", ".tox"]);

/**
 * The project's own files, in order and without git's help: not links, dependencies, or what git ignores or
 * the guard hides. `enter` can prune the walk; it gets each folder's path with a final slash.
 * `wanted` picks files before the rules are asked, which is the slow part.
 */
export function listFiles(
  guard: PathGuard,
  enter: (folder: string) => boolean = () => true,
  wanted: (path: string) => boolean = () => true,
  { withExcluded }: ListOptions = {},
): AsyncGenerator<string> {
  const exclusions = withExcluded ? "" : gitExclusions(guard.root);
  async function* walk(folder: string, inherited: readonly IgnoreRules[]): AsyncGenerator<string> {
    const entries = projectEntries(join(guard.root, folder));
    const gitignore = entries.some((entry) => entry.name === ".gitignore" && entry.isFile)
      ? decodeDocument(await Deno.readFile(join(guard.root, folder, ".gitignore")))
      : "";
    const hasRules = gitignore || (!folder && exclusions);
    const rules = hasRules ? [...inherited, ignoreRules(folder, gitignore, exclusions)] : inherited;
    for (const entry of sift(entries, folder, wanted)) {
      const path = folder + entry.name + (entry.isDirectory ? "/" : "");
      if (/^\.+$/.test(entry.name) || guard.hides(path) || gitIgnores(rules, path)) continue;
      if (entry.isFile) yield path;
      else if (entry.isDirectory && !DEPENDENCY_FOLDERS.has(entry.name) && enter(path)) {
        yield* walk(path, rules);
      }
    }
  }
  return walk("", []);
}
