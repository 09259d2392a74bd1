import { join } from "node:path";
import { decodeDocument } from "../core/text.ts";
import type { FileChange } from "./change.ts";
import type { PathGuard } from "./guard.ts";
import { listFiles } from "./list.ts";
import { readFile } from "./read.ts";

/** The repository's files with the fixtures laid over them: what the candidate holds before the change. */
export class Snapshot {
  constructor(readonly guard: PathGuard, readonly fixtures: readonly FileChange[]) {}

  pathsUnder(folder: string): Promise<string[]> {
    const prefix = `${folder}/`;
    return this.list(
      (entered) => entered.startsWith(prefix) || prefix.startsWith(entered),
      (path) => path.startsWith(prefix),
    );
  }

  async list(enter: (folder: string) => boolean, wanted: (path: string) => boolean): Promise<string[]> {
    const laid = this.fixtures.filter(({ after }) => after).map(({ path }) => path).filter(wanted);
    return [...new Set([...laid, ...await Array.fromAsync(listFiles(this.guard, enter, wanted))])];
  }

  /** Null for what is missing, no plain file, or too big. */
  async bytes(path: string): Promise<Uint8Array | null> {
    const fixture = this.fixtures.findLast((change) => change.path === path);
    return fixture ? fixture.after : await readFile(this.guard.root, path).catch(() => null);
  }

  async text(path: string): Promise<string> {
    return textOf(await this.bytes(path));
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
