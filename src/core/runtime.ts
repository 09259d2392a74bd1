import { fileURLToPath } from "node:url";
import manifest from "../../deno.json" with { type: "json" };

// All that differs between running from source and running compiled is in this module.
// The confined Worker may read none of these files: its host passes it their contents.

export const VERSION: string = manifest.version;

const projectUrl = (path: string): URL => new URL(`../../${path}`, import.meta.url);

export const workerUrl = (): URL => projectUrl("src/worker.ts");

/** A file or folder under `assets/`. A child process cannot see it, so copy it out first. */
export const assetUrl = (path: string): URL => projectUrl(`assets/${path}`);

export const readAsset = (path: string): Promise<string> => Deno.readTextFile(assetUrl(path));

/** The bytes of a tree-sitter grammar such as `python` or `c-sharp`, or of the parser itself for `runtime`. */
export function readGrammar(name: string): Promise<Uint8Array> {
  const specifier = name === "runtime"
    ? "web-tree-sitter/web-tree-sitter.wasm"
    : name === "c"
    ? "tree-sitter-c/tree-sitter-c.wasm"
    : `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
  return Deno.readFile(new URL(import.meta.resolve(specifier)));
}

/** The arguments that start lex again, by absolute path. */
export function selfArgv(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const [config, main] = ["deno.json", "src/main.ts"].map((path) => fileURLToPath(projectUrl(path)));
  return [Deno.execPath(), "run", "--quiet", "--allow-all", "--config", config!, main!];
}
