import { join } from "node:path";
import { invalid } from "../../core/errors.ts";
import { ifExists, writeAtomically } from "../../core/files.ts";
import { lock } from "../../core/lock.ts";
import { countLines, unifiedPatch } from "../../text/patch.ts";
import { type FileChange, fingerprint } from "../../workspace/change.ts";
import { RECORD_VERSION, type RunRecord } from "./record.ts";

const ID_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789";
const ID_LENGTH = 6;

export const runsFolder = (root: string): string => join(root, ".lex", "runs");

/** Makes `.lex/runs`, which ignores itself so that the user's `.gitignore` needs no edit. */
export async function prepareRunsFolder(root: string): Promise<void> {
  for (const folder of [join(root, ".lex"), runsFolder(root)]) {
    const info = await ifExists(Deno.lstat(folder));
    if (info && !info.isDirectory) {
      throw invalid(`${folder} is not a plain folder`, "Remove it; lex will make it again.");
    }
    await Deno.mkdir(folder, { recursive: true });
  }
  const rules = join(root, ".lex", ".gitignore");
  if (!await ifExists(Deno.lstat(rules))) await writeAtomically(rules, "*\n");
}

/**
 * A run's folder: `run.json`, `packet.md`, `change.patch`, the latest `test.log`, `attempt-N/` with each
 * prompt, reply and log, `files/` with the proposed files, and `before/` with the originals, named by hash.
 */
export class Run {
  readonly folder: string;

  constructor(readonly root: string, readonly record: RunRecord) {
    this.folder = join(runsFolder(root), record.id);
  }

  /** Makes the folder. Nothing lists the run until its first `save`, which should follow `hold`. */
  static async create(
    root: string,
    fields: Pick<RunRecord, "kind" | "packet" | "batch" | "byPerson">,
  ): Promise<Run> {
    await prepareRunsFolder(root);
    const random = crypto.getRandomValues(new Uint8Array(ID_LENGTH));
    const run = new Run(root, {
      version: RECORD_VERSION,
      id: Array.from(random, (byte) => ID_ALPHABET[byte % ID_ALPHABET.length]).join(""),
      startedAt: new Date().toISOString(),
      seconds: 0,
      status: "running",
      message: "",
      warnings: [],
      model: "",
      attempts: [],
      repairs: 0,
      files: [],
      watched: {},
      tests: { before: "not_run", after: "not_run" },
      applied: false,
      audits: [],
      ...fields,
    });
    try {
      await Deno.mkdir(run.folder);
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) return await Run.create(root, fields);
      throw error;
    }
    return run;
  }

  get id(): string {
    return this.record.id;
  }

  /** Where the proposed files lie, and can be corrected by hand. */
  get proposedFolder(): string {
    return join(this.folder, "files");
  }

  /** Whoever changes the run holds this. A `running` record that nobody holds has lost its process. */
  get lockPath(): string {
    return join(this.folder, "lock");
  }

  hold(signal?: AbortSignal): Promise<Disposable> {
    return lock(this.lockPath, signal);
  }

  save(): Promise<void> {
    return this.write("run.json", JSON.stringify(this.record, null, 2) + "\n");
  }

  write(name: string, content: string | Uint8Array): Promise<void> {
    return writeAtomically(join(this.folder, name), content);
  }

  read(name: string): Promise<string | null> {
    return ifExists(Deno.readTextFile(join(this.folder, name)));
  }

  warn(message: string): void {
    if (!this.record.warnings.includes(message)) this.record.warnings.push(message);
  }

  /** Makes `changes` the run's proposal, in place of any earlier one. The caller saves the record. */
  async propose(changes: readonly FileChange[]): Promise<void> {
    await ifExists(Deno.remove(this.proposedFolder, { recursive: true }));
    await Deno.mkdir(this.proposedFolder);
    for (const { path, before, after } of changes) {
      if (before) await this.write(join("before", fingerprint(before)!), before);
      if (after) await this.write(join("files", path), after);
    }
    await this.write("change.patch", unifiedPatch(changes));
    this.record.files = changes.map((change) => ({
      path: change.path,
      ...countLines(change),
      before: fingerprint(change.before),
      after: fingerprint(change.after),
      mode: change.mode,
    }));
  }

  /** The proposal as it stands on disk, hand corrections included. */
  async changes(): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    for (const { path, before, mode } of this.record.files) {
      changes.push({
        path,
        before: before === null ? null : await Deno.readFile(join(this.folder, "before", before)),
        after: await ifExists(Deno.readFile(join(this.proposedFolder, path))),
        mode,
      });
    }
    return changes;
  }
}
