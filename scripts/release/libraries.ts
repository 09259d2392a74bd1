import { join } from "node:path";
import { GRAMMARS } from "../../src/syntax/languages/registry.ts";
import { ROOT, runStep } from "./project.ts";

export interface Library {
  name: string;
  version: string;
  dependencies: string[];
  localPath: string;
}

/** Grammars are read as files, so no import leads to them. */
const holdsGrammar = (name: string): boolean => GRAMMARS.some((grammar) => grammar.startsWith(`${name}/`));

/** The npm packages that the program is made of. */
export async function usedLibraries(): Promise<Library[]> {
  const graphs = await Promise.all(["src/main.ts", "src/worker.ts"].map(async (entry) => {
    const { stdout } = await runStep([Deno.execPath(), "info", "--json", entry]);
    return JSON.parse(stdout) as { modules: { npmPackage?: string }[]; npmPackages: Record<string, Library> };
  }));
  const all: Record<string, Library> = Object.assign({}, ...graphs.map((graph) => graph.npmPackages));
  const used = new Set(
    graphs.flatMap(({ modules }) => modules.flatMap(({ npmPackage }) => npmPackage ?? [])),
  );
  for (const id of used) for (const dependency of all[id]!.dependencies) used.add(dependency);
  return Object.entries(all).filter(([id, { name }]) => used.has(id) || holdsGrammar(name))
    .map(([, library]) => library);
}

async function noticeOf({ name, version, localPath }: Library): Promise<string> {
  const file = (await Array.fromAsync(Deno.readDir(localPath))).find((entry) =>
    /^licen[sc]e/i.test(entry.name)
  );
  const text = file
    ? await Deno.readTextFile(join(localPath, file.name))
    : `License: ${JSON.parse(await Deno.readTextFile(join(localPath, "package.json"))).license}`;
  return `==== ${name} ${version} ====\n\n${text.trim()}\n`;
}

/** lex's licence, then those that its libraries ask to be passed on. */
export async function licenceText(libraries: readonly Library[]): Promise<string> {
  return [await Deno.readTextFile(join(ROOT, "LICENSE")), ...await Promise.all(libraries.map(noticeOf))].join(
    "\n",
  );
}
