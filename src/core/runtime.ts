import { fileURLToPath } from "node:url";
import manifest from "../../deno.json" with { type: "json" };

// All that differs between the three ways that lex runs is in this module: from source, as the app that
// `scripts/release/app.ts` builds, and as that app compiled into a binary.
// The confined Worker may read none of these files: its host passes it their contents.

export const VERSION: string = manifest.version;

/** The app's code is JavaScript, all of it directly under `src/`. */
const IS_BUILT = import.meta.url.endsWith(".js");

const projectUrl = (path: string): URL => new URL(`${IS_BUILT ? ".." : "../.."}/${path}`, import.meta.url);

const entryUrl = (name: string): URL => projectUrl(`src/${name}.${IS_BUILT ? "js" : "ts"}`);

export const workerUrl = (): URL => entryUrl("worker");

/** A file or folder under `assets/`. A child process cannot see it, so copy it out first. */
const assetUrl = (path: string): URL => projectUrl(`assets/${path}`);

export const readAsset = (path: string): Promise<string> => Deno.readTextFile(assetUrl(path));

/** The paths of the assets in a folder, whose own path is empty or ends in a slash. */
export async function assetsUnder(folder: string): Promise<string[]> {
  const paths: string[] = [];
  for await (const { name, isDirectory } of Deno.readDir(assetUrl(folder))) {
    paths.push(...isDirectory ? await assetsUnder(`${folder}${name}/`) : [folder + name]);
  }
  return paths.sort();
}

/** Where the app keeps a `.wasm` file of a package. */
export const grammarPath = (specifier: string): string => `grammars/${specifier.split("/").at(-1)}`;

/** The bytes of a tree-sitter grammar, or of the parser itself. The Worker may ask, so no other file is given out. */
export async function readGrammar(specifier: string): Promise<Uint8Array> {
  if (!/^@?[\w-]+(\/[\w-]+)+\.wasm$/.test(specifier)) {
    throw new Error(`${specifier} is no grammar of a package`);
  }
  return await Deno.readFile(
    IS_BUILT ? projectUrl(grammarPath(specifier)) : new URL(import.meta.resolve(specifier)),
  );
}

/** Scoop keeps each version in a folder of its own, and only its `current` link outlives an upgrade. */
export const outlivingScoop = (program: string): string =>
  program.replace(/(\\apps\\local-executor\\)[^\\]+(\\local-executor\.exe)$/i, "$1current$2");

/** The arguments that start lex again, by absolute path. */
export function selfArgv(): string[] {
  if (Deno.build.standalone) return [outlivingScoop(Deno.execPath())];
  const [config, main] = [projectUrl("deno.json"), entryUrl("main")].map((url) => fileURLToPath(url));
  return [Deno.execPath(), "run", "--quiet", "--allow-all", "--config", config!, main!];
}
