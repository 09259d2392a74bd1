import { ifExists, onceReleased, writeAtomically } from "../../../core/files.ts";

export interface Attributes {
  mode?: number;
  owner?: { uid: number | null; gid: number | null };
}

/** Every way in which a transaction changes the disk, so that each step can be made to fail in turn. */
export interface Disk {
  /** Makes a file that does not exist yet. */
  create(path: string, content: Uint8Array, attributes: Attributes): Promise<void>;
  replace(path: string, text: string): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  makeFolder(path: string): Promise<void>;
  /** A file or an empty folder. One that is already gone is no error. */
  remove(path: string): Promise<void>;
}

export const REAL_DISK: Disk = {
  async create(path, content, { mode, owner }) {
    const privately = mode === undefined ? undefined : 0o600;
    using file = await Deno.open(path, { createNew: true, write: true, mode: privately });
    for (let written = 0; written < content.length;) written += await file.write(content.subarray(written));
    await file.syncData();
    if (Deno.build.os === "windows") return;
    // Only root may give a file away, and some file systems keep no modes.
    if (owner) await Deno.chown(path, owner.uid, owner.gid).catch(() => {});
    if (mode !== undefined) await Deno.chmod(path, mode).catch(() => {});
  },
  replace: writeAtomically,
  rename: (from, to) => onceReleased(() => Deno.rename(from, to)),
  makeFolder: (path) => Deno.mkdir(path, { recursive: true }),
  remove: async (path) => void await ifExists(onceReleased(() => Deno.remove(path))),
};
