import { posix } from "node:path";
import { isTestPath, languageOf } from "../../syntax/languages/registry.ts";
import type { ImportOrigin, ModulePlace } from "../../syntax/origin.ts";
import { allItems, codeOf, definitionsOf, type Item, namesOf, type Outline } from "../../syntax/outline.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import type { FileChange } from "../../workspace/change.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { Snapshot } from "../../workspace/snapshot.ts";

/** So many files may pass a name on before it is given up. */
const MAX_HOPS = 5;
const MAX_FILE_CHARS = 1_000_000;
const MAX_FOLDER_FILES = 200;
const MAX_SEARCHED_FILES = 500;
const MAX_STATEMENT_CHARS = 20_000;

export interface Definition {
  path: string;
  outline: Outline;
  item: Item;
}

/** What a name stands for: definitions, or a module, which is a file or the files of a folder. */
export interface Meaning {
  definitions: Definition[];
  module: string[];
}

const NOTHING: Meaning = { definitions: [], module: [] };

/** What a `CodeIndex` is read from, as plain data. */
export interface Sources {
  root: string;
  /** Laid over the disk. */
  fixtures: FileChange[];
  /** The paths of `lex allow --read`. */
  granted: string[];
  /** Files that the model must not see. */
  closed: string[];
}

export const openCodeIndex = async (
  syntax: Syntax,
  { root, fixtures, granted, closed }: Sources,
): Promise<CodeIndex> =>
  new CodeIndex(syntax, new Snapshot(await PathGuard.open(root), fixtures, granted), closed);

/** Finds where the project defines a name, by its imports. Files are read and parsed only when they are needed. */
export class CodeIndex {
  readonly #texts = new Map<string, Promise<string>>();
  readonly #definitions = new Map<string, Promise<Definition[]>>();
  readonly #outlines = new Map<string, Promise<Outline | undefined>>();
  readonly #origins = new Map<string, Promise<ImportOrigin[]>>();
  readonly #folders = new Map<string, Promise<string[]>>();
  #paths?: Promise<string[]>;

  /** Nothing is taken from the `closed` files, nor from those that hold secrets. */
  constructor(
    readonly syntax: Syntax,
    private readonly files: Snapshot,
    private readonly closed: readonly string[] = [],
  ) {}

  /** Empty for a file that is missing or may not be shown. */
  text(written: string): Promise<string> {
    return this.#texts.getOrInsertComputed(written, async () => {
      const found = await this.files.lookUp(written);
      if (!found || found.isFolder || this.closed.includes(found.path)) return "";
      const text = await this.files.text(found.path);
      return text.length > MAX_FILE_CHARS ? "" : text;
    });
  }

  paths(): Promise<string[]> {
    return this.#paths ??= this.files.pathsUnder(".");
  }

  outline(path: string): Promise<Outline | undefined> {
    return this.#outlines.getOrInsertComputed(path, async () => {
      const text = await this.text(path);
      return text ? await this.syntax.outline({ path, text }) : undefined;
    });
  }

  /** A file's definitions, with the members of its types. */
  definitionsIn(path: string): Promise<Definition[]> {
    return this.#definitions.getOrInsertComputed(path, async () => {
      const outline = await this.outline(path);
      return outline ? definitionsOf(outline.items).map((item) => ({ path, outline, item })) : [];
    });
  }

  async topLevel(paths: readonly string[]): Promise<Definition[]> {
    const all = await Promise.all(paths.map((path) => this.definitionsIn(path)));
    return all.flat().filter(({ item }) => item.path.length === 1);
  }

  /** The project's files that `path` imports from. */
  async importedFiles(path: string): Promise<string[]> {
    const places = (await this.origins(path)).flatMap(({ places }) => places);
    return [...new Set((await Promise.all(places.map((place) => this.filesAt(place, path)))).flat())];
  }

  origins(path: string): Promise<ImportOrigin[]> {
    return this.#origins.getOrInsertComputed(path, async () => {
      const outline = await this.outline(path);
      const read = outline?.language.origins;
      if (!read) return [];
      const statements = allItems(outline.items).filter(({ kind, children, variant, code }) =>
        (kind === "import" || kind === "statement" || variant === "declaration") && children.length === 0 &&
        code.end - code.start < MAX_STATEMENT_CHARS
      );
      const all = statements.map((item) => read(codeOf(outline, item), path, (other) => this.text(other)));
      return (await Promise.all(all)).flat();
    });
  }

  /** The file, and the others of its folder where those share their names. */
  async packageOf(path: string): Promise<string[]> {
    if (!languageOf(path).sharesFolder) return [path];
    const others = await this.#filesIn(posix.dirname(path), path);
    return [path, ...others.filter((other) => other !== path)];
  }

  /** The definitions of `name` in these files, members too. Only a file that holds the word is parsed. */
  async named(name: string, paths: readonly string[]): Promise<Definition[]> {
    const found: Definition[] = [];
    for (const path of paths) {
      if (!(await this.text(path)).includes(name)) continue;
      found.push(...(await this.definitionsIn(path)).filter(({ item }) => namesOf(item).includes(name)));
    }
    return found;
  }

  /** What `name` stands for at the top level of the file `path`. */
  async meaningAt(path: string, name: string): Promise<Meaning> {
    return await this.meaningIn(await this.packageOf(path), name, [path]);
  }

  /** What a module defines as `name`, or passes on from another. */
  async meaningIn(
    module: readonly string[],
    name: string,
    importers = module,
    hops = MAX_HOPS,
    asked = new Set<string>(),
  ): Promise<Meaning> {
    const question = `${module[0]} ${name}`;
    if (hops === 0 || asked.has(question)) return NOTHING;
    asked.add(question);
    const definitions = (await this.named(name, module)).filter(({ item }) =>
      item.path.length === 1 && !(item.kind === "value" && item.variant === "declaration")
    );
    if (definitions.length > 0) return { definitions, module: [] };
    for (const path of importers.length > 1 ? [] : importers) {
      for (const origin of await this.origins(path)) {
        if (origin.name !== undefined && origin.name !== name) continue;
        for (const place of origin.places) {
          const files = await this.filesAt(place, path);
          if (files.length === 0) continue;
          const member = origin.name === undefined ? name : place.member;
          if (member === undefined) return { definitions: [], module: files };
          const meaning = await this.meaningIn(files, member, files, hops - 1, asked);
          if (meaning !== NOTHING) return meaning;
        }
      }
    }
    return NOTHING;
  }

  async filesAt({ path }: ModulePlace, from: string): Promise<string[]> {
    if (path.endsWith("/")) return await this.#filesIn(posix.normalize(`${path}.`), from);
    return await this.text(path) ? [path] : [];
  }

  /** The top-level definitions of a name that `from` does not import, if only one of the files near it has any. */
  async elsewhere(name: string, from: string): Promise<Definition[]> {
    const parts = from.split("/");
    const shared = (path: string): number => path.split("/").findIndex((part, at) => part !== parts[at]);
    const paths = (await this.paths()).filter((path) => isKin(path, from))
      .sort((a, b) => shared(b) - shared(a)).slice(0, MAX_SEARCHED_FILES);
    const found = (await this.named(name, paths)).filter(({ item }) => item.path.length === 1);
    return found.every(({ path }) => path === found[0]!.path) ? found : [];
  }

  async #filesIn(folder: string, from: string): Promise<string[]> {
    const all = await this.#folders.getOrInsertComputed(
      folder,
      () =>
        this.files.list(
          (entered) => `${folder}/`.startsWith(entered),
          (path) => posix.dirname(path) === folder,
        ),
    );
    return all.filter((path) => isKin(path, from)).slice(0, MAX_FOLDER_FILES);
  }
}

/** Source in the same language, and no test. */
const isKin = (path: string, other: string): boolean =>
  languageOf(path).conventions === languageOf(other).conventions && !isTestPath(path);
