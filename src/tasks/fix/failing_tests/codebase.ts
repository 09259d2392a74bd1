import { posix } from "node:path";
import { readGrammar } from "../../../core/runtime.ts";
import { languageOf } from "../../../syntax/languages/registry.ts";
import { Syntax } from "../../../syntax/parsers.ts";
import { decodeSource } from "../../../text/encoding.ts";
import type { CodeFile } from "../../../verify/coverage/plant.ts";
import type { Frame } from "../../../verify/runners/runner.ts";
import { belongsToTests, isSource, isTestConfiguration } from "../../../verify/tests/test_paths.ts";
import type { Snapshot } from "../../../workspace/snapshot.ts";
import { pathsInReach, Reach } from "../../sites/reach.ts";
import { FilePlaces } from "./places.ts";

const guardsTests = (path: string): boolean => belongsToTests(path) || isTestConfiguration(path);

/** The project's own code, in which a fault is looked for whether it may be changed or not. */
export class Codebase {
  readonly syntax = new Syntax(readGrammar);
  readonly #places = new Map<string, Promise<FilePlaces | undefined>>();

  private constructor(private readonly reach: Reach, private readonly open: ReadonlySet<string>) {}

  static async open(files: Snapshot, within: readonly string[] = []): Promise<Codebase> {
    const allowed = await pathsInReach(files, within);
    const named = new Set<string>();
    // A glob names tests only if it can mean nothing else: `src` does not name the tests that lie in it.
    for (const glob of within.filter((glob) => !glob.startsWith("!"))) {
      const paths = await pathsInReach(files, [glob]);
      if (paths.every(guardsTests)) paths.forEach((path) => named.add(path));
    }
    const own = within.length > 0 ? [...await pathsInReach(files), ...allowed] : allowed;
    const open = allowed.filter((path) => !guardsTests(path) || named.has(path));
    return new Codebase(new Reach(files, own.filter(isSource), within), new Set(open));
  }

  get paths(): string[] {
    return [...this.reach.paths].filter((path) => languageOf(path).grammar);
  }

  mayChange(path: string): boolean {
    return this.open.has(path);
  }

  /** Tests are taken to be right, unless they may be changed. */
  maySuspect(path: string): boolean {
    return !guardsTests(path) || this.mayChange(path);
  }

  async read(path: string): Promise<CodeFile | undefined> {
    const bytes = await this.reach.read(path);
    return bytes ? { path, bytes, text: decodeSource(bytes, path) } : undefined;
  }

  placesIn(path: string): Promise<FilePlaces | undefined> {
    return this.#places.getOrInsertComputed(path, async () => {
      const file = await this.read(path);
      return file && await FilePlaces.of(this.syntax, file);
    });
  }

  /** The frame with its path from the root. Runners spell paths from the folder that they ran in, or from a package's. */
  resolve({ path: printed, line }: Frame, cwd: string): Frame[] {
    const written = posix.normalize(printed.replaceAll("\\", "/"));
    const exact = [posix.join(cwd, written), written].find((path) => this.reach.paths.has(path));
    const paths = exact ? [exact] : [...this.reach.paths].filter((path) => path.endsWith(`/${written}`));
    return paths.map((path) => ({ path, line }));
  }
}
