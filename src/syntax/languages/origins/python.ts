import { posix } from "node:path";
import { listEntries } from "../../import_bindings.ts";
import { belowEachRoot, type Origins, placesAt } from "../../origin.ts";

function filesOf(module: string, from: string): string[] {
  const dots = /^\.*/.exec(module)![0].length;
  const path = module.slice(dots).replaceAll(".", "/");
  const stems = dots > 0
    ? [posix.join(from, "../".repeat(dots), path, ".")]
    : belowEachRoot(path, from, "src", "lib").reverse();
  return stems.flatMap((stem) => [`${stem}.py`, posix.join(stem, "__init__.py")]);
}

export const pythonOrigins: Origins = (statement, from) => {
  const [, module, list = ""] = /^(?:from (\S+) )?import (.*)$/s.exec(statement.replace(/#.*|[()\\]/g, "")) ??
    [];
  return listEntries(list).map((entry) => {
    const [own = "", name = own.split(".").at(-1)] = entry.split(" as ");
    if (!module) return { name, places: placesAt(filesOf(own, from)) };
    if (own === "*") return { places: placesAt(filesOf(module, from)) };
    const submodule = filesOf(module.replace(/(?<!\.)$/, ".") + own, from);
    return { name, places: [...placesAt(filesOf(module, from), own), ...placesAt(submodule)] };
  });
};
