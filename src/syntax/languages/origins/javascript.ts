import { posix } from "node:path";
import { lastWord, listEntries } from "../../import_bindings.ts";
import { belowEachRoot, type ImportOrigin, type Origins, placesAt } from "../../origin.ts";

const ENDINGS = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "d.ts"];
const FORMS = [
  /^(?:import|export) (?:type )?(.*?)\s*from ["'](.*?)["']/s,
  /^(?:const|let|var) (.*?) = require\(["'](.*?)["']\)(?:\.(\w+))?/s,
  /^module\.exports( )= require\(["'](.*?)["']\)/,
];

/** `@/` and `~/` are the usual aliases of a project's source folder. Other bare names are packages. */
function filesOf(module: string, from: string): string[] {
  const stems = module.startsWith(".")
    ? [posix.join(from, "..", module)]
    : /^[@~]\//.test(module)
    ? belowEachRoot(module.slice(2), from, "src")
    : [];
  return stems.flatMap((stem) => [
    stem,
    ...ENDINGS.map((ending) => `${stem.replace(/\.[cm]?jsx?$/, "")}.${ending}`),
    ...ENDINGS.map((ending) => posix.join(stem, `index.${ending}`)),
  ]);
}

export const javascriptOrigins: Origins = (statement, from) => {
  const bare = statement.replace(/\/\/ .*|\/\*.*?\*\//gs, "");
  const [, clause = "", module, picked] = FORMS.map((form) => form.exec(bare)).find(Boolean) ?? [];
  if (!module) return [];
  const files = filesOf(module, from);
  if (/^[* ]$/.test(clause)) return [{ places: placesAt(files) }];
  const [, before = "", list = ""] = /^([^{]*)(?:\{(.*)\})?/s.exec(clause)!;
  const named = (name: string | undefined, ...members: (string | undefined)[]): ImportOrigin => ({
    name,
    places: members.flatMap((member) => placesAt(files, member)),
  });
  return [
    ...listEntries(before).map((entry) =>
      entry.startsWith("*")
        ? named(lastWord(entry), undefined)
        : named(entry, picked ?? entry, "default", undefined)
    ),
    ...listEntries(list).map((entry) => named(lastWord(entry), entry.replace(/^type /, "").split(/[ :]/)[0])),
  ];
};
