import { posix } from "node:path";
import type { Binding } from "../../syntax/import_bindings.ts";
import type { Language } from "../../syntax/language.ts";
import { fenceFits, languageOf } from "../../syntax/languages/registry.ts";
import { isDefinition, namesOf, type Outline } from "../../syntax/outline.ts";
import type { Syntax } from "../../syntax/parsers.ts";
import { freeUses, type NameUse } from "../../syntax/uses.ts";
import { bindingsIn, importsIn } from "./imports.ts";

/** So many of the files that hold a name are parsed, the nearest first. */
const MAX_CONSULTED = 40;

/** The project as it was before the task. `text` is empty for a file that cannot be read. */
export interface ProjectTexts {
  paths(): Promise<string[]>;
  text(path: string): Promise<string>;
}

interface Neighbour {
  path: string;
  text: string;
  summary?: Promise<{ bindings: Binding[]; defines: Set<string> }>;
}

/** The name that code uses for an import, as far as its statement tells. */
export const boundName = ({ name, likelyName }: Binding): string | undefined => name ?? likelyName;

/** Works out where a name comes from, with no help from a model. */
export class ImportFinder {
  #paths?: Promise<string[]>;
  readonly #files = new Map<Language, Promise<Neighbour[]>>();
  readonly #holders = new Map<string, Promise<Neighbour[]>>();

  constructor(private readonly syntax: Syntax, private readonly project: ProjectTexts) {}

  /**
   * The statement that gives `file` a name that its code uses. Undefined when the file has that name already, when
   * it is a local or built-in one, and when it is not clear where it comes from.
   */
  async importFor(name: string, file: { path: string; text: string }): Promise<string | undefined> {
    const outline = await this.syntax.outline(file);
    using tree = (await this.syntax.treesFor(file))?.(file.text);
    if (!outline || !tree) return undefined;
    const uses = freeUses(name, outline, tree.rootNode, importsIn(outline.items));
    return await this.importAt(name, uses, file.path, outline);
  }

  /** The same, for a caller that has the name's free uses. */
  async importAt(
    name: string,
    uses: readonly NameUse[],
    path: string,
    file: Outline,
  ): Promise<string | undefined> {
    const { library, sharesFolder, movedImport } = file.language;
    const own = bindingsIn(file);
    if (uses.length === 0 || library?.isBuiltIn(name) || own.some((each) => boundName(each) === name)) {
      return undefined;
    }
    const member = uses.find((use) => use.member)?.member;
    const sameUse = new RegExp(
      `\\b${RegExp.escape(name)}${member ? `(?:\\.|::)${RegExp.escape(member)}\\b` : "\\b(?![.:])"}`,
    );
    const [alike, others, definers]: [string[], string[], string[]] = [[], [], []];
    for (const other of await this.#nearestWith(name, path)) {
      const { bindings, defines } = await (other.summary ??= this.#summary(other));
      if (defines.has(name)) definers.push(other.path);
      const binding = bindings.find((each) => boundName(each) === name);
      const statement = binding &&
        (movedImport ? movedImport(binding.statement, other.path, path) : binding.statement);
      if (statement) (sameUse.test(other.text) ? alike : others).push(statement);
    }
    if (sharesFolder && definers.some((other) => posix.dirname(other) === posix.dirname(path))) {
      return undefined;
    }
    const ofProject = (statements: string[]): string | undefined => {
      const [first, second] = [
        ...Map.groupBy(statements, (code) => file.language.bindings(code)[0]?.key).values(),
      ]
        .sort((a, b) => b.length - a.length);
      return first && first.length > (second?.length ?? 0) ? first[0] : undefined;
    };
    return ofProject(alike) ?? besideItsKin(name, own, definers) ??
      (definers.length > 0 && !member ? undefined : library?.importOf(name, member)) ?? ofProject(others);
  }

  async #nearestWith(name: string, path: string): Promise<Neighbour[]> {
    const language = languageOf(path);
    const files = this.#files.getOrInsertComputed(language, async () => {
      const found: Neighbour[] = [];
      for (const path of await (this.#paths ??= this.project.paths())) {
        const { grammar, fence } = languageOf(path);
        if (grammar && fenceFits(fence, language)) found.push({ path, text: await this.project.text(path) });
      }
      return found;
    });
    const word = new RegExp(`(?<![\\w$])${RegExp.escape(name)}(?![\\w$])`);
    const holders = await this.#holders.getOrInsertComputed(
      `${language.fence} ${name}`,
      async () => (await files).filter(({ text }) => word.test(text)),
    );
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const { near = [], far = [] } = Object.groupBy(
      holders,
      (other) => other.path.startsWith(folder) ? "near" : "far",
    );
    return [...near, ...far].slice(0, MAX_CONSULTED).filter((other) => other.path !== path);
  }

  async #summary(file: Neighbour): NonNullable<Neighbour["summary"]> {
    const outline = await this.syntax.outline(file);
    if (!outline) return { bindings: [], defines: new Set() };
    const topLevel = outline.items.filter((item) =>
      item.kind === "namespace" || (isDefinition(item) && item.path.length === 1)
    );
    return {
      bindings: bindingsIn(outline),
      defines: new Set(topLevel.flatMap(namesOf)),
    };
  }
}

/** A name that nothing imports yet is taken from a module that defines it, if the file takes other names from there. */
function besideItsKin(
  name: string,
  own: readonly Binding[],
  definers: readonly string[],
): string | undefined {
  const modules = new Set(definers.map((path) => {
    const { dir, name } = posix.parse(path);
    return /^(?:index|__init__|mod)$/.test(name) ? posix.basename(dir) : name;
  }));
  const kin = own.filter(({ list }) =>
    list && !/^import type /.test(list.owner) &&
    [...modules].some((module) =>
      new RegExp(`(?<![\\w-])${RegExp.escape(module)}(?:/index)?(?:\\.[cm]?[jt]sx?)?$`).test(list.owner)
    )
  );
  if (new Set(kin.map(({ list }) => list!.owner)).size !== 1) return undefined;
  const { statement, list } = kin[0]!;
  const at = statement.includes("{")
    ? statement.indexOf(list!.entry, statement.indexOf("{"))
    : statement.lastIndexOf(list!.entry);
  return statement.slice(0, at) + name + statement.slice(at + list!.entry.length);
}
