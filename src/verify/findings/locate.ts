import { posix, win32 } from "node:path";
import type { Snapshot } from "../../workspace/snapshot.ts";
import type { ToolFinding } from "./finding.ts";

const ENTERED = /Entering directory [`'‘](.*)['’]$/gm;

const withAncestors = (folder: string): string[] =>
  posix.dirname(folder) === folder ? [folder] : [folder, ...withAncestors(posix.dirname(folder))];

/** Spells findings' paths from the root. A tool prints them from where it ran, which a script may hide. */
export class Locator {
  #all: Promise<string[]> | undefined;

  /** `folders` are where the command's steps run, as far as that can be told. */
  constructor(private readonly files: Snapshot, private readonly folders: readonly string[]) {}

  /** A path that is no file of the repository stays as it is. From an unknown tool, it may be no finding at all. */
  async locate(findings: readonly ToolFinding[], output: string): Promise<ToolFinding[]> {
    const entered = [...output.matchAll(ENTERED)].map((match) => match[1]!);
    const folders = [...new Set([...entered.reverse(), ...this.folders, "."].flatMap(withAncestors))];
    const paths = new Map<string, string | undefined>();
    for (const { path } of findings) {
      if (!paths.has(path)) paths.set(path, await this.#find(path.replaceAll("\\", "/"), folders, output));
    }
    const isOutside = (path: string): boolean => win32.isAbsolute(path) || path.startsWith("..");
    return findings.filter(({ path, tool }) => paths.get(path) || tool || isOutside(path))
      .map((finding) => ({ ...finding, path: paths.get(finding.path) ?? finding.path }));
  }

  async #find(path: string, folders: readonly string[], output: string): Promise<string | undefined> {
    const isAbsolute = win32.isAbsolute(path);
    const found = new Set<string>();
    for (const spelling of isAbsolute ? [path] : folders.map((folder) => posix.join(folder, path))) {
      const entry = await this.files.lookUp(spelling);
      if (entry && !entry.isFolder) found.add(entry.path);
    }
    if (found.size > 1 && found.has(path) && output.includes(`${this.files.guard.root}/${path}`)) return path;
    if (found.size > 0 || isAbsolute) return [...found][0];
    const ending = `/${posix.normalize(path)}`;
    const alike = (await (this.#all ??= this.files.pathsUnder("."))).filter((each) => each.endsWith(ending));
    return alike.length === 1 ? alike[0] : undefined;
  }
}
