import { join } from "node:path";
import { hashOf } from "../../workspace/change.ts";
import { inspectOriginal, readPlainText, removeTree } from "../plain_files.ts";

/** Past this many files, building afresh is cheaper than dating them all for every attempt. */
const MAX_DATED_FILES = 500;

/**
 * An overlay's own Cargo `target` folders. Cargo rebuilds only for a file newer than its last build, and a file
 * that goes back to the user's version gets older: the build of the discarded change would run. So each such
 * file is dated from the moment it went back, or from when lex first saw the user's next edit.
 */
export class KeptBuilds {
  readonly #folder: string;
  readonly #record: string;
  readonly #times = new Map<string, number>();

  constructor(private readonly root: string, slot: string) {
    this.#folder = join(slot, "builds");
    this.#record = join(slot, "dates-1");
    const text = readPlainText(this.#record);
    for (const [, timeMs, path] of text.matchAll(/^(\d+) (.+)$/gm)) this.#times.set(path!, Number(timeMs));
    // The record exists only between candidates, so after a killed one nobody knows what was built.
    if (!text.endsWith("end\n")) this.#clear();
    removeTree(this.#record);
  }

  folderFor(buildFolder: string): string {
    return join(this.#folder, hashOf(buildFolder).slice(0, 12));
  }

  /** Notes that these files have just gone back, and gives the time that each file must now show. */
  rewind(paths: Iterable<string>): ReadonlyMap<string, number> {
    for (const path of paths) if (!path.includes("\n")) this.#times.set(path, Date.now());
    for (const [path, timeMs] of this.#times) {
      const original = inspectOriginal(this.root, path);
      if (!original?.isFile) this.#times.delete(path);
      else if (original.mtime!.getTime() > timeMs) this.#times.set(path, Date.now());
    }
    if (this.#times.size > MAX_DATED_FILES) this.#clear();
    return this.#times;
  }

  save(): void {
    const lines = [...this.#times].map(([path, timeMs]) => `${timeMs} ${path}\n`);
    Deno.writeTextFileSync(this.#record, `${lines.join("")}end\n`);
  }

  #clear(): void {
    removeTree(this.#folder);
    this.#times.clear();
  }
}
