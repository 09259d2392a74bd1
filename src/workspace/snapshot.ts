import { join, posix } from "node:path";
import { invalid } from "../core/errors.ts";
import type { Job } from "../core/job.ts";
import { shellQuote } from "../core/platform.ts";
import { decodeDocument } from "../core/text.ts";
import type { FileChange } from "./change.ts";
import type { PathGuard } from "./guard.ts";
import { listFiles, type ListOptions } from "./list.ts";
import { readFile } from "./read.ts";
import { mayHoldSecrets, standIn } from "./secrets.ts";

/** Whether `path` is `folder`, or lies in it. */
export const isUnder = (folder: string, path: string): boolean =>
  folder === "." || `${path}/`.startsWith(`${folder}/`);

/** What `lex allow --read` has opened. */
export const grantedReads = ({ root, config }: Pick<Job, "root" | "config">): string[] =>
  config.settings.grants[root]?.read ?? [];

/** The repository's files with changes laid over them, behind the rules for secrets. Paths have passed the guard. */
export class Snapshot {
  constructor(
    readonly guard: PathGuard,
    readonly fixtures: readonly FileChange[],
    readonly granted: readonly string[] = [],
  ) {}

  /** The sandbox masks such a file for commands, and what a model reads may go on to a cloud planner. */
  async holdsSecrets(path: string): Promise<boolean> {
    const name = posix.basename(path);
    if (!mayHoldSecrets(name)) return false;
    for (const grant of this.granted) {
      if (await this.guard.resolve(grant).then((folder) => isUnder(folder, path), () => false)) return false;
    }
    return standIn(name, textOf(await readFile(this.guard.root, path).catch(() => null))) !== undefined;
  }

  async refuseSecrets(path: string): Promise<void> {
    if (!await this.holdsSecrets(path)) return;
    throw invalid(
      `${path} holds secrets, and is closed to the model`,
      `Go on without it. The user can open it with: lex allow --read ${shellQuote(path)}`,
    );
  }

  /** For a model's eyes. Null when there is no such file; throws for one that cannot be shown. */
  async read(path: string): Promise<Uint8Array | null> {
    await this.refuseSecrets(path);
    return await this.#laidOver(path);
  }

  async #laidOver(path: string): Promise<Uint8Array | null> {
    const fixture = this.fixtures.findLast((change) => change.path === path);
    return fixture ? fixture.after : await readFile(this.guard.root, path);
  }

  pathsUnder(folder: string, options?: ListOptions): Promise<string[]> {
    return this.list(
      (entered) => isUnder(folder, entered) || `${folder}/`.startsWith(entered),
      (path) => isUnder(folder, path),
      options,
    );
  }

  async list(
    enter: (folder: string) => boolean,
    wanted: (path: string) => boolean,
    options?: ListOptions,
  ): Promise<string[]> {
    const laid = new Map(this.fixtures.map(({ path, after }) => [path, after]));
    const onDisk = await Array.fromAsync(listFiles(this.guard, enter, wanted, options));
    return [...new Set([...laid.keys().filter(wanted), ...onDisk])].filter((path) => laid.get(path) !== null);
  }

  /** For lex's own comparisons, so secrets too. Null for what is missing, no plain file, or too big. */
  bytes(path: string): Promise<Uint8Array | null> {
    return this.#laidOver(path).catch(() => null);
  }

  /** Empty for what `read` does not give. */
  async text(path: string): Promise<string> {
    return textOf(await this.read(path).catch(() => null));
  }

  /** What a word from a command or a log names, if it is anything that the guard admits. */
  async lookUp(written: string): Promise<{ path: string; isFolder: boolean } | undefined> {
    const path = await this.guard.resolve(written).catch(() => undefined);
    if (path === undefined) return undefined;
    if (this.fixtures.some((change) => change.path === path)) return { path, isFolder: false };
    const info = await Deno.stat(join(this.guard.root, path)).catch(() => null);
    const isFolder = info?.isDirectory ?? this.fixtures.some((change) => change.path.startsWith(`${path}/`));
    return info || isFolder ? { path, isFolder } : undefined;
  }
}

export const textOf = (bytes: Uint8Array | null): string => bytes ? decodeDocument(bytes) : "";
