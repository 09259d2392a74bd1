import { join } from "node:path";
import ignore from "ignore";
import { decodeDocument } from "../core/text.ts";
import { projectEntries, sift } from "./entries.ts";
import type { PathGuard } from "./guard.ts";

type Rules = { folder: string; matcher: ReturnType<typeof ignore> };

/** Skipped even where no `.gitignore` says so. */
const DEPENDENCY_FOLDERS = new Set(["node_modules", ".venv", "venv", "__pycache__", ".tox"]);

function gitIgnores(rules: readonly Rules[], path: string): boolean {
  for (const { folder, matcher } of rules.toReversed()) {
    const { ignored, unignored } = matcher.test(path.slice(folder.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/**
 * The project's own files, in order and without git's help: not links, dependencies, or what `.gitignore` or
 * the guard hides. `enter` can prune the walk; it gets each folder's path with a final slash.
 * `wanted` picks files before the rules are asked, which is the slow part.
 */
export function listFiles(
  guard: PathGuard,
  enter: (folder: string) => boolean = () => true,
  wanted: (path: string) => boolean = () => true,
): AsyncGenerator<string> {
  async function* walk(folder: string, inherited: readonly Rules[]): AsyncGenerator<string> {
    const entries = projectEntries(join(guard.root, folder));
    const rules = [...inherited];
    if (entries.some((entry) => entry.name === ".gitignore" && entry.isFile)) {
      const text = decodeDocument(await Deno.readFile(join(guard.root, folder, ".gitignore")));
      rules.push({ folder, matcher: ignore({ ignorecase: false }).add(text) });
    }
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
