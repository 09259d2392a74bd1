import { Buffer } from "node:buffer";
import { type FileChange, isExecutable } from "../workspace/change.ts";
import { gitExclusions } from "../workspace/git_folders.ts";
import { gitIgnores, type IgnoreRules, ignoreRules } from "../workspace/git_ignores.ts";
import { PathGuard } from "../workspace/guard.ts";
import { listFiles } from "../workspace/list.ts";
import { ancestors, isCovered } from "./paths.ts";
import { inspectOriginal, type PlainFile, readInspected } from "./plain_files.ts";
import type { Survey } from "./survey.ts";
import type { ChangeSearch } from "./tree/tree.ts";

const TOOL_FOLDER =
  /(^|\/)(node_modules|__pycache__|\.?venv|\.tox|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.gradle|[^/]+\.egg-info|target\/(debug|release|(test-)?classes))$/;
const TOOL_FILE =
  /\.(py[co]|o|class|tsbuildinfo)$|(^|\/)(\.coverage|\.DS_Store|\.rustc_info\.json|CACHEDIR\.TAG|nohup\.out)$/;

export interface DiffSource {
  changed(search: Omit<ChangeSearch, "missing">): Promise<string[]>;
  read(path: string): Promise<PlainFile | null>;
}

/** Remembers what a candidate began from, so that an edit which the user makes meanwhile shows as drift. */
export class Origin {
  readonly #startedAt = Date.now();
  readonly #originals = new Map<string, PlainFile | null>();
  /** Written on purpose, and so part of the change even where git ignores them. */
  readonly #written = new Set<string>();

  constructor(private readonly root: string, readonly survey: Survey) {}

  /** Call before lex writes to a file of the candidate. */
  noteWrite(path: string): void {
    this.#written.add(path);
    this.#original(path);
  }

  #original(path: string): PlainFile | null {
    const read = (): PlainFile | null => readInspected(this.root, path, inspectOriginal(this.root, path));
    return this.#originals.getOrInsertComputed(path, read);
  }

  /** Call before `#original`. Whether the user has changed a file whose earlier text lex never saw. */
  #wasLost(path: string): boolean {
    const { mtime, ctime } = inspectOriginal(this.root, path) ?? {};
    // Deno gives ctime in whole seconds, and mtime can be set to anything.
    const changedAt = Math.max(Number(ctime ?? 0), Number(mtime) <= Date.now() ? Number(mtime) : 0);
    return !this.#originals.has(path) && changedAt > this.#startedAt;
  }

  async diff(source: DiffSource, wanted: (path: string) => boolean): Promise<FileChange[]> {
    const { absent, standIns, buildFolders, virtualenvs } = this.survey;
    const guard = await PathGuard.open(this.root);
    const excluded = new Set([...absent, ...standIns.keys(), ...buildFolders, ...virtualenvs]);
    const enter = (folder: string): boolean =>
      !excluded.has(folder) && !TOOL_FOLDER.test(folder) && !guard.hides(`${folder}/`);
    const listed = await Array.fromAsync(listFiles(guard, (folder) => enter(folder.slice(0, -1)), wanted));
    const known = new Set(listed.filter((path) => !excluded.has(path)));
    const isIgnored = ignoredIn(this.root, source);
    const changes: FileChange[] = [];
    const touched = new Set([...await source.changed({ known: [...known], enter }), ...this.#written]);
    for (const path of [...touched].filter(wanted).sort()) {
      const isByproduct = !known.has(path) && !this.#written.has(path) &&
        (isCovered(excluded, path) || guard.hides(path) || TOOL_FILE.test(path) || await isIgnored(path));
      const change = isByproduct ? undefined : this.#compare(path, await source.read(path));
      if (change) changes.push(change);
    }
    return changes;
  }

  #compare(path: string, after: PlainFile | null): FileChange | undefined {
    // No text that the user has now can be the one it began from: an empty one makes `apply` hold back.
    if (this.#wasLost(path)) this.#originals.set(path, { content: new Uint8Array(), mode: after?.mode });
    const before = this.#original(path);
    const modeChanged = after !== null && isExecutable(before?.mode) !== isExecutable(after.mode);
    const same = before && after ? Buffer.compare(before.content, after.content) === 0 : before === after;
    if (same && !modeChanged) return undefined;
    return {
      path,
      before: before?.content ?? null,
      after: after?.content ?? null,
      ...modeChanged && { mode: after.mode },
    };
  }
}

/** Tests a path against the candidate's `.gitignore` files, and the repository's private exclusions. */
function ignoredIn(root: string, source: DiffSource): (path: string) => Promise<boolean> {
  const exclusions = gitExclusions(root);
  const rules = new Map<string, IgnoreRules>();
  return async (path) => {
    const folders = ["", ...ancestors(path).map((folder) => `${folder}/`)];
    for (const folder of folders.filter((each) => !rules.has(each))) {
      const gitignore = new TextDecoder().decode((await source.read(`${folder}.gitignore`))?.content);
      rules.set(folder, ignoreRules(folder, gitignore, exclusions));
    }
    return gitIgnores(folders.map((folder) => rules.get(folder)!), path);
  };
}
