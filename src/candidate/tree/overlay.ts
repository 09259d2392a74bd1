import { join } from "node:path";
import type { Env } from "../../core/platform.ts";
import { runProcess } from "../../core/process.ts";
import { ancestors, isCovered } from "../paths.ts";
import {
  emptyFolder,
  entriesOf,
  inspect,
  inspectBelow,
  inspectOriginal,
  makeWay,
  permissionsOf,
  type PlainFile,
  readInspected,
  readPlain,
  removeTree,
  walkPlain,
  writePlain,
} from "../plain_files.ts";
import type { Rule } from "../sandbox/rules.ts";
import type { Slot } from "../slot.ts";
import type { Survey } from "../survey.ts";
import { KeptBuilds } from "./kept_builds.ts";
import type { ChangeSearch, Missing, Tree } from "./tree.ts";

/** The repository itself, under one layer that masks its secrets and another that takes every write. */
export class Overlay implements Tree {
  readonly kind = "overlay";
  readonly #upper: string;
  readonly #masks: string;
  readonly #work: string;
  readonly #builds: KeptBuilds;
  #survey: Pick<Survey, "absent" | "buildFolders"> = { absent: new Set(), buildFolders: [] };

  private constructor(readonly path: string, slot: Slot, private readonly whiteout: string) {
    this.#upper = join(slot.scratch, "upper");
    this.#masks = join(slot.scratch, "masks");
    this.#work = join(slot.scratch, "work");
    this.#builds = new KeptBuilds(path, slot.folder);
  }

  /** Null where the cache's file system cannot hold a whiteout, the device that marks a file as removed. */
  static async create(root: string, slot: Slot, env: Env): Promise<Overlay | null> {
    const whiteout = join(slot.scratch, "whiteout");
    const argv = ["mknod", whiteout, "c", "0", "0"];
    const { code } = await runProcess(argv, { cwd: "/", env: { PATH: `/usr/bin:/bin:${env.PATH}` } });
    return code === 0 ? new Overlay(root, slot, whiteout) : null;
  }

  rules(): Rule[] {
    const { path } = this;
    return [
      { access: "layers", path, lower: [path, this.#masks], upper: this.#upper, work: this.#work },
      ...this.#survey.buildFolders.map((build): Rule => (
        { access: "write", path: join(path, build), from: this.#builds.folderFor(build) }
      )),
    ];
  }

  redirect(): Env {
    return {};
  }

  restore(survey: Survey): void {
    const dated = this.#rewind();
    this.#survey = survey;
    [this.#upper, this.#masks, this.#work].forEach(emptyFolder);
    for (const [path, timeMs] of dated) {
      const file = readInspected(this.path, path, this.#original(path));
      if (!file) continue;
      writePlain(this.#masks, path, file.content, file.mode);
      Deno.utimeSync(join(this.#masks, path), new Date(timeMs), new Date(timeMs));
    }
    for (const [path, text] of survey.standIns) writePlain(this.#masks, path, new TextEncoder().encode(text));
    for (const path of survey.absent) {
      if (!ancestors(path).some((folder) => survey.absent.has(folder))) this.#whiteOut(this.#masks, path);
    }
    for (const build of survey.buildFolders) {
      Deno.mkdirSync(this.#builds.folderFor(build), { recursive: true });
    }
  }

  #rewind(): ReadonlyMap<string, number> {
    const isSource = (folder: string): boolean => !/(^|\/)(\.git|node_modules)$/.test(folder);
    return this.#builds.rewind(this.#survey.buildFolders.length > 0 ? walkPlain(this.#upper, isSource) : []);
  }

  #whiteOut(layer: string, path: string): void {
    makeWay(layer, path);
    removeTree(join(layer, path));
    Deno.linkSync(this.whiteout, join(layer, path));
  }

  #original(path: string): Deno.FileInfo | null {
    return isCovered(this.#survey.absent, path) ? null : inspectOriginal(this.path, path);
  }

  /** Whether a folder above `path` was removed or replaced. */
  #isCut(path: string): boolean {
    return ancestors(path).some((folder) => inspectBelow(this.#upper, folder)?.isDirectory === false);
  }

  /** A folder made where one was removed must not let the removed files show again. */
  #reopenFolders(path: string): void {
    for (const folder of ancestors(path)) {
      if (inspectBelow(this.#upper, folder)?.isDirectory !== false) continue;
      emptyFolder(join(this.#upper, folder));
      const removed = this.#original(folder)?.isDirectory ? entriesOf(join(this.path, folder)) : [];
      for (const { name } of removed) this.#whiteOut(this.#upper, `${folder}/${name}`);
    }
  }

  write(path: string, content: Uint8Array | null, mode?: number): void {
    const original = this.#original(path);
    if (content === null && original && !this.#isCut(path)) return this.#whiteOut(this.#upper, path);
    if (content !== null) this.#reopenFolders(path);
    mode ??= permissionsOf(inspectBelow(this.#upper, path) ?? original);
    writePlain(this.#upper, path, content, mode);
  }

  async read(path: string, missing: Missing): Promise<PlainFile | null> {
    if (inspectBelow(this.#upper, path)) return readPlain(this.#upper, path);
    const original = this.#original(path);
    if (!original?.isFile || this.#isCut(path)) return null;
    // A folder that a command removed and made again differs only by an attribute, which Deno cannot read.
    const [top] = ancestors(path);
    if (top && inspect(join(this.#upper, top)) && (await missing([path])).length > 0) return null;
    return readPlain(this.#masks, path) ?? readInspected(this.path, path, original);
  }

  async changed({ known, enter, missing }: ChangeSearch): Promise<string[]> {
    const written = [...walkPlain(this.#upper, enter)];
    const touched = new Set(entriesOf(this.#upper).map(({ name }) => name));
    const doubtful = known.filter((path) => touched.has(path.split("/", 1)[0]!));
    return [...written, ...doubtful.length > 0 ? await missing(doubtful) : []];
  }

  [Symbol.dispose](): void {
    this.#rewind();
    this.#builds.save();
  }
}
