import { cp } from "node:fs/promises";
import { join } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { writeAtomically } from "../../src/core/files.ts";
import { grammarPath, readGrammar } from "../../src/core/runtime.ts";
import { AST_GREP, GRAMMARS, TREE_SITTER } from "../../src/syntax/languages/registry.ts";
import { licenceText, usedLibraries } from "./libraries.ts";
import { ROOT, runStep } from "./project.ts";

export const APP_FOLDERS = ["src", "assets", "grammars", "native"];

export const GRAMMAR_FILES: string[] = [TREE_SITTER, AST_GREP, ...GRAMMARS];

/**
 * Builds the app: a folder that Deno runs with no packages and no network. Every way to install lex delivers it.
 * `src/core/runtime.ts` knows its layout. Its code is split, so that a command loads only what it uses, and the
 * Worker nothing that it may not run.
 */
export async function buildApp(folder: string): Promise<void> {
  const deno = Deno.execPath();
  await runStep([deno, "install", "--quiet", "--frozen"]);
  // With --keep-names as well, Deno leaves out the `require` that CommonJS libraries need.
  const bundling = ["--quiet", "--code-splitting", "--minify", "--outdir", join(folder, "src")];
  await runStep([deno, "bundle", ...bundling, "src/main.ts", "src/worker.ts"]);
  await cp(join(ROOT, "assets"), join(folder, "assets"), { recursive: true });
  for (const name of GRAMMAR_FILES) {
    await writeAtomically(join(folder, grammarPath(name)), await readGrammar(name));
  }

  const libraries = await usedLibraries();
  // The chat's terminal library looks here for its optional addons: the clipboard, and some keys on macOS and Windows.
  const { localPath } = libraries.find(({ name }) => name === "@earendil-works/pi-tui")!;
  const isAddon = (path: string): boolean => path.endsWith(".node") || Deno.statSync(path).isDirectory;
  await cp(join(localPath, "native"), join(folder, "native"), { recursive: true, filter: isAddon });
  await writeAtomically(join(folder, "LICENSE"), await licenceText(libraries));
  const config = { unstable: manifest.unstable, nodeModulesDir: "none", lock: false };
  await writeAtomically(join(folder, "deno.json"), `${JSON.stringify(config)}\n`);
}
