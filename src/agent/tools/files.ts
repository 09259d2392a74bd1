import { join, posix } from "node:path";
import { ancestors } from "../../candidate/paths.ts";
import { readPlainText } from "../../candidate/plain_files.ts";
import { mayHoldSecrets, standIn } from "../../workspace/secrets.ts";
import type { Remote } from "../../core/confined.ts";
import { invalid, LexError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { nearest } from "../../core/nearest.ts";
import { isTestConfiguration } from "../../verify/tests/test_paths.ts";
import type { FileChange } from "../../workspace/change.ts";
import type { PathGuard } from "../../workspace/guard.ts";
import { listFiles } from "../../workspace/list.ts";
import { readFile } from "../../workspace/read.ts";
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

/** The sandbox masks such a file for commands, and an answer may go on to a cloud planner. */
const holdsSecrets = (root: string, path: string): boolean =>
  mayHoldSecrets(posix.basename(path)) &&
  standIn(posix.basename(path), readPlainText(join(root, path))) !== undefined;

function refuseSecrets(root: string, path: string): void {
  if (holdsSecrets(root, path)) {
    throw invalid(`${path} holds secrets, and is closed to you`, "Go on without it.");
  }
}

async function resolveWithin(limits: WriteLimits, guard: PathGuard, path: string): Promise<string> {
  const resolved = await guard.resolveForWrite(path, limits.only);
  refuseSecrets(guard.root, resolved);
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
  guard: PathGuard,
  changes: readonly FileChange[],
): Promise<{ kept: FileChange[]; refused: string[] }> {
  const kept: FileChange[] = [];
  const refused: string[] = [];
  for (const change of changes) {
    const resolved = await resolveWithin(limits, guard, change.path).catch(() => undefined);
    if (resolved === change.path) kept.push(change);
    else refused.push(change.path);
  }
  return { kept, refused };
}

/** Whether `path` is `folder`, or lies in it. */
export const isUnder = (folder: string, path: string): boolean =>
  folder === "." || `${path}/`.startsWith(`${folder}/`);

/** The Worker's view of the tree: the repository on disk, with the task's changes laid over it. */
export class Files {
  constructor(
    readonly guard: PathGuard,
    readonly tree: Remote<TaskFiles>,
    private readonly limits: WriteLimits,
  ) {}

  async forWrite(path: string): Promise<string> {
    const resolved = await resolveWithin(this.limits, this.guard, path);
    for (const folder of ancestors(resolved)) {
      const isFile = await this.tree.read(folder).catch(() => null);
      if (isFile) throw invalid(`${folder} is a file`, "Choose another folder.");
    }
    return resolved;
  }

  /** The files under a resolved path, in order, each with a way to read it. */
  async under(folder: string): Promise<Map<string, () => Promise<Uint8Array | null>>> {
    const found = new Map<string, () => Promise<Uint8Array | null>>();
    const onTheWay = (entered: string): boolean =>
      isUnder(folder, entered) || `${folder}/`.startsWith(entered);
    for await (const path of listFiles(this.guard, onTheWay)) {
      found.set(path, () => this.#readDisk(path));
    }
    for (const { path, after } of await this.tree.changes()) {
      if (after) found.set(path, () => Promise.resolve(after));
      else found.delete(path);
    }
    return new Map([...found].filter(([path]) => isUnder(folder, path)).sort(([a], [b]) => a < b ? -1 : 1));
  }

  /** The bytes of a file that has to exist. */
  async existing(path: string): Promise<Uint8Array> {
    refuseSecrets(this.guard.root, path);
    const bytes = await this.tree.read(path);
    if (bytes) return bytes;
    const paths = [...(await this.under(".")).keys()];
    if (paths.some((other) => isUnder(path, other))) throw invalid(`${path} is a folder`, "Use list_files.");
    const meant = paths.find((other) => other.endsWith(`/${path}`) || path.endsWith(`/${other}`)) ??
      nearest(path, paths.slice(0, MAX_FILES_COMPARED));
    throw invalid(`There is no file ${path}`, meant ? `Did you mean ${meant}?` : "The repository is empty.");
  }

  /** Null for a file that holds secrets, is too big to read, or has just gone. */
  async #readDisk(path: string): Promise<Uint8Array | null> {
    if (holdsSecrets(this.guard.root, path)) return null;
    try {
      return await readFile(this.guard.root, path);
    } catch (error) {
      if (error instanceof LexError || error instanceof Deno.errors.PermissionDenied) return null;
      throw error;
    }
  }
}
