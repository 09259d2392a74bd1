import { LexError } from "../../core/errors.ts";
import { decodeSource, encodeSource } from "../../text/encoding.ts";
import type { FileChange } from "../../workspace/change.ts";
import { type LineEdit, type SiteStep, WovenFile } from "./weave.ts";

/** A file's new text with the imports that it needs. `offered` are statements that came with its edits. */
export type FollowImports = (
  file: { path: string; original: string; text: string },
  offered: readonly string[],
) => Promise<string>;

export const newStep = (fields: Omit<SiteStep, "removed" | "added" | "needs">): SiteStep => (
  { ...fields, removed: [], added: [], needs: [] }
);

/** The repository with the steps taken so far. */
export class Working {
  /** In the order in which they were taken, so each comes after those whose lines it changes. */
  steps: SiteStep[] = [];
  readonly #files = new Map<string, WovenFile>();
  readonly #bytes = new Map<string, Uint8Array>();
  readonly #encoded = new Map<string, { text: string; change: FileChange }>();

  /** `read` gives null for a file that may not change. */
  constructor(
    private readonly read: (path: string) => Promise<Uint8Array | null>,
    private readonly followImports: FollowImports,
  ) {}

  /** Undefined for a file that may not change. */
  async open(path: string): Promise<WovenFile | undefined> {
    const bytes = !this.#files.has(path) && await this.read(path);
    if (bytes) {
      this.#bytes.set(path, bytes);
      this.#files.set(path, new WovenFile(path, decodeSource(bytes, path)));
    }
    return this.#files.get(path);
  }

  /** A file that was opened before. */
  opened(path: string): WovenFile | undefined {
    return this.#files.get(path);
  }

  async take(steps: ReadonlyMap<SiteStep, readonly LineEdit[]>): Promise<void> {
    const byPath = Map.groupBy(steps, ([{ path }]) => path);
    for (const [path, own] of byPath) this.#files.get(path)!.weave(new Map(own));
    this.steps = this.steps.concat([...steps.keys()]);
    await this.#mendImports(new Set(byPath.keys()));
  }

  /** Takes out these steps and all that rest on them, and gives both. */
  async drop(steps: Iterable<SiteStep>): Promise<SiteStep[]> {
    const gone = this.#withDependents(steps);
    const paths = new Set([...gone].map(({ path }) => path));
    for (const path of paths) this.#files.get(path)!.unweave(gone);
    this.steps = this.steps.filter((step) => !gone.has(step));
    await this.#mendImports(paths);
    return [...gone].filter(({ way }) => way !== "imports");
  }

  /** The change as it stands, or as it would be without some steps. */
  async changes(without: Iterable<SiteStep> = []): Promise<FileChange[]> {
    const gone = this.#withDependents(without);
    const changes: FileChange[] = [];
    for (const [path, steps] of Map.groupBy(this.steps, ({ path }) => path)) {
      const file = this.#files.get(path)!;
      const kept = steps.filter((step) => !gone.has(step));
      const text = kept.length === steps.length
        ? file.text
        : await this.#withImports(file, file.textWithout(gone), kept);
      if (text !== file.original) changes.push(this.#changeTo(path, text));
    }
    return changes;
  }

  /** A file that is not saved as UTF-8 cannot hold every character. */
  canHold(path: string, text: string): boolean {
    try {
      return !!this.#changeTo(path, text);
    } catch (error) {
      if (error instanceof LexError) return false;
      throw error;
    }
  }

  #changeTo(path: string, text: string): FileChange {
    if (this.#encoded.get(path)?.text !== text) {
      const before = this.#bytes.get(path)!;
      this.#encoded.set(path, { text, change: { path, before, after: encodeSource(text, before, path) } });
    }
    return this.#encoded.get(path)!.change;
  }

  /** A file's imports are worked out afresh whenever it loses a step, so those steps go too. */
  #withDependents(steps: Iterable<SiteStep>): Set<SiteStep> {
    const gone = new Set(steps);
    const paths = new Set([...gone].map(({ path }) => path));
    for (let size = 0; size < gone.size;) {
      size = gone.size;
      for (const step of this.steps) {
        const follows = step.way === "imports" && paths.has(step.path);
        if (!follows && !step.needs.some((other) => gone.has(other))) continue;
        gone.add(step);
        paths.add(step.path);
      }
    }
    return gone;
  }

  #withImports({ path, original }: WovenFile, text: string, steps: readonly SiteStep[]): Promise<string> {
    const offered = [...new Set(steps.flatMap(({ imports }) => imports ?? []))];
    const isAsItWas = text === original && offered.length === 0;
    return isAsItWas ? Promise.resolve(text) : this.followImports({ path, original, text }, offered);
  }

  async #mendImports(paths: ReadonlySet<string>): Promise<void> {
    for (
      const [path, steps] of Map.groupBy(this.steps.filter(({ path }) => paths.has(path)), ({ path }) => path)
    ) {
      const file = this.#files.get(path)!;
      const text = await this.#withImports(file, file.text, steps);
      if (text === file.text) continue;
      const step = newStep({ path, way: "imports", sites: [] });
      file.weave(new Map([[step, file.lineEdits([{ start: 0, end: file.text.length, text }])]]));
      this.steps.push(step);
    }
  }
}
