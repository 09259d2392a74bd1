import { posix } from "node:path";
import { foldersAbove, type Origins } from "../../origin.ts";

export const goOrigins: Origins = async (statement, from, read) => {
  for (const folder of foldersAbove(from)) {
    const module = /^module\s+"?([^\s"]+)/m.exec(await read(posix.join(folder, "go.mod")))?.[1];
    if (!module) continue;
    return [...statement.matchAll(/(?:(?!import\b)\b(\w+) +|(\.) +)?"([^"]+)"/g)]
      .filter(([, , , path]) => `${path}/`.startsWith(`${module}/`))
      .map(([, alias, dot, path]) => ({
        name: dot ? undefined : alias ?? posix.basename(path!.replace(/\/v\d+$/, "")),
        places: [{ path: posix.join(folder, path!.slice(module.length), "/") }],
      }));
  }
  return [];
};
