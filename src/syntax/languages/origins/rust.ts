import { posix } from "node:path";
import type { Binding } from "../../import_bindings.ts";
import { belowEachRoot, type ImportOrigin, placesAt } from "../../origin.ts";

const filesOf = (folders: readonly string[]): string[] =>
  folders.flatMap((folder) => [`${folder}.rs`, `${folder}/mod.rs`, `${folder}/lib.rs`, `${folder}/main.rs`]);

/** The folders that a path of modules may stand for. Its first name may also be the crate's own. */
function foldersOf(modules: readonly string[], from: string): string[] {
  const own = from.replace(/(?:\/(?:mod|lib|main))?\.rs$/, "");
  const steps = modules.map((name) => name === "super" ? ".." : name === "self" ? "." : name);
  const inCrate = belowEachRoot(posix.join("src", ...steps.slice(1)), from);
  if (modules[0] === "crate") return inCrate;
  return [posix.join(own, ...steps), ...from.split("/").includes("src") ? [] : inCrate];
}

export function rustOrigins(bindings: readonly Binding[], from: string): ImportOrigin[] {
  return bindings.flatMap(({ name, statement }): ImportOrigin[] => {
    const declared = /^(?:pub\S* )?mod (\w+);/.exec(statement)?.[1];
    if (declared) return [{ name: declared, places: placesAt(filesOf(foldersOf(["self", declared], from))) }];
    const path = /\buse ([\w:*]+)/.exec(statement)?.[1]?.split("::");
    if (!path || /^(?:std|core|alloc)$/.test(path[0]!)) return [];
    const owner = filesOf(foldersOf(path.slice(0, -1), from));
    return path.at(-1) === "*"
      ? [{ places: placesAt(owner) }]
      : [{ name, places: [...placesAt(filesOf(foldersOf(path, from))), ...placesAt(owner, path.at(-1))] }];
  });
}
