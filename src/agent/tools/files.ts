import { ancestors } from "../../candidate/paths.ts";
import type { Remote } from "../../core/confined.ts";
import { invalid } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { nearest } from "../../core/nearest.ts";
import { isTestConfiguration } from "../../verify/tests/test_paths.ts";
import type { FileChange } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { isUnder, Snapshot } from "../../workspace/snapshot.ts";
import type { Call } from "./tool.ts";

const MAX_FILES_COMPARED = 2000;

/** The files that a task works on, as the host keeps them. Paths have passed the guard. */
export interface TaskFiles {
  read(path: string): Promise<Uint8Array | null>;
  /** What the task has changed so far. */
  changes(): Promise<FileChange[]>;
  /** Throws when it is not approved. */
  write(call: Call, changes: FileChange[]): Promise<void>;
  makeFolder(call: Call, path: string): Promise<void>;
}

/** Which files a task may change, as resolved paths. */
export interface WriteLimits {
  /** Unset, any that the guard admits. */
  only?: string[];
  /** The tests that judge the task. Unset when none does. */
  never?: string[];
}

async function resolveWithin(limits: WriteLimits, disk: Snapshot, path: string): Promise<string> {
  const resolved = await disk.guard.resolveForWrite(path, limits.only);
  await disk.refuseSecrets(resolved);
  // Without regard to case, since the file system may have none.
  const judges = limits.never?.some((test) => test.toLowerCase() === resolved.toLowerCase());
  // A new conftest.py, say, would decide what the tests do.
  if (judges || (limits.never && !limits.only && isTestConfiguration(resolved))) {
    throw invalid(`${resolved} is part of the tests that judge this task`, "Change the code under test.");
  }
  return resolved;
}

export const refusedNote = (paths: readonly string[]): string =>
  paths.length > 0 ? `[Not yours to change, so not kept: ${clip(paths.join(", "), 200)}]` : "";

/** Splits what a command wrote into what the task may change, and the paths of the rest. */
export async function sortByLimits(
  limits: WriteLimits,
  disk: Snapshot,
  changes: readonly FileChange[],
): Promise<{ kept: FileChange[]; refused: string[] }> {
  const kept: FileChange[] = [];
  const refused: string[] = [];
  for (const change of changes) {
    const resolved = await resolveWithin(limits, disk, change.path).catch(() => undefined);
    if (resolved === change.path) kept.push(change);
    else refused.push(change.path);
  }
  return { kept, refused };
}

/** The Worker's view of the tree: the repository on disk, with the task's changes laid over it. */
export class Files {
  readonly guard: PathGuard;

  constructor(
    private readonly disk: Snapshot,
    readonly tree: Remote<TaskFiles>,
    private readonly limits: WriteLimits,
  ) {
    this.guard = disk.guard;
  }

  async forWrite(path: string): Promise<string> {
    const resolved = await resolveWithin(this.limits, this.disk, path);
    for (const folder of ancestors(resolved)) {
      const isFile = await this.tree.read(folder).catch(() => null);
      if (isFile) throw invalid(`${folder} is a file`, "Choose another folder.");
    }
    return resolved;
  }

  /** The files under a resolved path, in order, each with a way to read it. */
  async under(folder: string): Promise<Map<string, () => Promise<Uint8Array | null>>> {
    const now = new Snapshot(this.guard, await this.tree.changes(), this.disk.granted);
    const paths = (await now.pathsUnder(folder)).sort();
    return new Map(paths.map((path) => [path, () => now.read(path).catch(() => null)]));
  }

  /** The bytes of a file that has to exist. */
  async existing(path: string): Promise<Uint8Array> {
    await this.disk.refuseSecrets(path);
    const bytes = await this.tree.read(path);
    if (bytes) return bytes;
    const paths = [...(await this.under(".")).keys()];
    if (paths.some((other) => isUnder(path, other))) throw invalid(`${path} is a folder`, "Use list_files.");
    const meant = paths.find((other) => other.endsWith(`/${path}`) || path.endsWith(`/${other}`)) ??
      nearest(path, paths.slice(0, MAX_FILES_COMPARED));
    throw invalid(`There is no file ${path}`, meant ? `Did you mean ${meant}?` : "The repository is empty.");
  }
}
