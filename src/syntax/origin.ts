import { posix } from "node:path";

/** Where in the project something that a statement imports may be defined. */
export interface ImportOrigin {
  /** What the importing file calls it. Without a name, all that the place defines is brought in. */
  name?: string;
  /** The first that holds it counts. */
  places: ModulePlace[];
}

export interface ModulePlace {
  /** A file, or with a final slash a folder whose files form one module. */
  path: string;
  /** Its name there. Without one, the module itself is meant. */
  member?: string;
}

/** Reads an import, or a statement that passes on another file's names. `read` is empty for a missing file. */
export type Origins = (
  statement: string,
  from: string,
  read: (path: string) => Promise<string>,
) => ImportOrigin[] | Promise<ImportOrigin[]>;

/** The folders that hold a file, from its own up to the root. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === posix.dirname(folder) ? [folder] : [folder, ...foldersAbove(folder)];
}

/** A path below each folder that holds `from`, and below the `sources` that those folders may have. */
export const belowEachRoot = (path: string, from: string, ...sources: string[]): string[] =>
  foldersAbove(from).flatMap((folder) => ["", ...sources].map((source) => posix.join(folder, source, path)));

export const placesAt = (paths: readonly string[], member?: string): ModulePlace[] =>
  paths.map((path) => ({ path, member }));
