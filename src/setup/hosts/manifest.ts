import { basename, dirname, join } from "node:path";
import { z } from "zod";
import type { Folders } from "../../core/config/folders.ts";
import { invalid } from "../../core/errors.ts";
import { ifExists, removeAll, removeIfEmpty, writeAtomically } from "../../core/files.ts";
import { HOST_IDS } from "./hosts.ts";

const VERSION = 1;

const entrySchema = z.object({
  hosts: z.array(z.enum(HOST_IDS)),
  scope: z.enum(["user", "project"]),
  role: z.enum(["skill", "auditor", "server", "instructions", "superseded"]),
  /** Unset: the whole file is lex's. */
  part: z.union([
    z.object({ kind: z.literal("block") }),
    z.object({ kind: z.enum(["json", "toml"]), section: z.string() }),
  ]).optional(),
  /** A copy of what was there before lex. Unset: nothing was. */
  backup: z.string().optional(),
  /** The hash of the file as lex left it. Unset: lex took the path away. */
  written: z.string().optional(),
});

const manifestSchema = z.object({
  version: z.literal(VERSION),
  entries: z.record(z.string(), entrySchema),
  folders: z.array(z.string()),
});

export type ManifestEntry = z.infer<typeof entrySchema>;

/** `hosts.json`: every path that the installer changed, by its real name, and the folders that it made. */
export class Manifest {
  private constructor(
    private readonly dataFolder: string,
    readonly entries: Map<string, ManifestEntry>,
    private folders: string[],
  ) {}

  static async load({ data }: Folders): Promise<Manifest> {
    const path = join(data, "hosts.json");
    const text = await ifExists(Deno.readTextFile(path));
    if (text === null) return new Manifest(data, new Map(), []);
    try {
      const { entries, folders } = manifestSchema.parse(JSON.parse(text));
      return new Manifest(data, new Map(Object.entries(entries)), folders);
    } catch {
      throw invalid(
        `${path} is damaged, or from a newer lex`,
        "Upgrade lex, or move the file away; what it lists must then be removed by hand.",
      );
    }
  }

  async save(): Promise<void> {
    const path = join(this.dataFolder, "hosts.json");
    if (this.entries.size === 0) return void await ifExists(Deno.remove(path));
    const stored = { version: VERSION, entries: Object.fromEntries(this.entries), folders: this.folders };
    await writeAtomically(path, JSON.stringify(stored, null, 2) + "\n", 0o600);
  }

  /** A fresh place for a copy of `path`. It is owner-only, since a host's configuration may hold keys. */
  async newBackup(path: string): Promise<string> {
    const parent = join(this.dataFolder, "backups");
    await Deno.mkdir(parent, { recursive: true, mode: 0o700 });
    return join(await Deno.makeTempDir({ dir: parent }), basename(path));
  }

  async dropBackup(backup: string | undefined): Promise<void> {
    if (!backup) return;
    await removeAll(backup);
    await removeIfEmpty(dirname(backup), dirname(dirname(backup)));
  }

  /** Notes the folders that writing `path` is about to make. */
  async noteFolders(path: string): Promise<void> {
    for (let folder = dirname(path); !await ifExists(Deno.lstat(folder)); folder = dirname(folder)) {
      if (!this.folders.includes(folder)) this.folders.push(folder);
    }
  }

  removeEmptyFolders(): Promise<void> {
    return removeIfEmpty(...this.folders.toSorted((a, b) => b.length - a.length));
  }
}
