import { isUtf8 } from "node:buffer";
import { cp } from "node:fs/promises";
import { ifExists, writeAtomically } from "../../core/files.ts";
import { hashOf } from "../../workspace/change.ts";
import type { Manifest, ManifestEntry } from "./manifest.ts";
import { readPart, type SharedPart, writePart } from "./part.ts";
import { exists, type HostPiece } from "./pieces.ts";
import { argvOf, overTheirs } from "./server_entry.ts";

export type Action = "created" | "updated" | "replaced" | "removed" | "restored" | "unchanged" | "skipped";

/** What happens to one path. A dry run reports it without calling `perform`. */
export interface Change {
  action: Action;
  /** Gives the path of the backup, when something that lex did not write was replaced. */
  perform?(): Promise<string | void>;
}

export type Owner = Pick<ManifestEntry, "hosts" | "scope">;

export async function readHostFile(path: string): Promise<string | null> {
  const info = await ifExists(Deno.stat(path));
  if (!info) return null;
  if (!info.isFile) throw new Error("not a plain file");
  const bytes = await Deno.readFile(path);
  if (bytes.includes(0) || !isUtf8(bytes)) throw new Error("not UTF-8 text");
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

/** The permissions to keep. An atomic write would get past a read-only file, so that is refused here. */
async function writableMode(path: string): Promise<number | undefined> {
  const mode = (await ifExists(Deno.stat(path)))?.mode ?? undefined;
  if (mode !== undefined && !(mode & 0o200)) throw new Error("read-only");
  return mode && mode & 0o777;
}

async function move(from: string, to: string): Promise<void> {
  await cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  await Deno.remove(from, { recursive: true });
}

function withPart(current: string | null, part: SharedPart, value: unknown): string {
  const theirs = readPart(current ?? "", part);
  if (part.kind !== "block" && theirs !== undefined && !argvOf(theirs).includes("mcp")) {
    throw new Error('it has another server named "lex"');
  }
  return writePart(current ?? "", part, overTheirs(theirs, value));
}

/** The file without lex: as it was if nobody has edited it since, else with only lex's part taken back. */
async function withoutLex(
  current: string | null,
  { part, backup, written }: ManifestEntry,
): Promise<string | null> {
  const original = backup ? await readHostFile(backup) : null;
  if (current === null) return part ? null : original;
  const backupLost = backup !== undefined && original === null;
  if (current === original || hashOf(current) === written && !(part && backupLost)) return original;
  if (!part) throw new Error("you have edited it; delete it to let lex manage it again");
  return writePart(current, part, readPart(original ?? "", part));
}

async function planRemoval(manifest: Manifest, path: string, owner: Owner): Promise<Change | undefined> {
  if (!await exists(path)) return undefined;
  return {
    action: "removed",
    async perform() {
      const backup = await manifest.newBackup(path);
      manifest.entries.set(path, { ...owner, role: "superseded", backup });
      await manifest.save();
      await move(path, backup);
      return backup;
    },
  };
}

/** Undefined when there is nothing to do or to say. Throws when the file must be left alone. */
export async function planInstall(
  manifest: Manifest,
  piece: HostPiece,
  owner: Owner,
): Promise<Change | undefined> {
  const { path, role } = piece;
  if (piece.kind === "absent") return await planRemoval(manifest, path, owner);
  const current = await readHostFile(path);
  const wanted = piece.kind === "file" ? piece.text : withPart(current, piece.part, piece.value);
  if (wanted === current) return { action: "unchanged" };
  const earlier = manifest.entries.get(path);
  const original = earlier ? await withoutLex(current, earlier) : current;
  const part = piece.kind === "part" ? piece.part : undefined;
  const mode = await writableMode(path);
  const replaces = !earlier && current !== null && (!part || readPart(current, part) !== undefined);
  return {
    action: current === null ? "created" : replaces ? "replaced" : "updated",
    async perform() {
      const backup = original === null ? undefined : await manifest.newBackup(path);
      if (backup) await writeAtomically(backup, original!, 0o600);
      const hosts = [...new Set([...earlier?.hosts ?? [], ...owner.hosts])];
      await manifest.noteFolders(path);
      // The record goes first: a kill between the two writes leaves nothing that uninstall does not know of.
      manifest.entries.set(path, { ...owner, hosts, role, part, backup, written: hashOf(wanted) });
      await manifest.save();
      try {
        await writeAtomically(path, wanted, mode);
      } catch (error) {
        if (earlier) manifest.entries.set(path, earlier);
        else manifest.entries.delete(path);
        await manifest.save();
        await manifest.dropBackup(backup);
        throw error;
      }
      await manifest.dropBackup(earlier?.backup);
      if (replaces) return backup;
    },
  };
}

/** Throws when the file must be left alone. */
export async function planUninstall(path: string, entry: ManifestEntry): Promise<Change> {
  if (entry.written === undefined) {
    if (await exists(path)) throw new Error("something new is in its place");
    return { action: "restored", perform: () => move(entry.backup!, path) };
  }
  const current = await readHostFile(path);
  const wanted = current === null ? null : await withoutLex(current, entry);
  if (wanted === current) return { action: "unchanged" };
  if (wanted === null) return { action: "removed", perform: () => Deno.remove(path) };
  const mode = await writableMode(path);
  return { action: "restored", perform: () => writeAtomically(path, wanted, mode) };
}
