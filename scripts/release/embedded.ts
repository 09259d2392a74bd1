import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { invalid } from "../../src/core/errors.ts";
import { grammarPath } from "../../src/core/runtime.ts";
import { GRAMMAR_FILES } from "./app.ts";
import { ROOT } from "./project.ts";

const MAX_EMBEDDED_BYTES = 35_000_000;
const UNIT_BYTES: Record<string, number> = { B: 1, KB: 1024, MB: 1024 ** 2, GB: 1024 ** 3 };

const filesUnder = (root: string, folder: string): string[] =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((path) => `${folder}/${path.replaceAll("\\", "/")}`)
    .filter((path) => statSync(join(root, path)).isFile());

/** What a binary must hold. Assets and grammars are named from the source, in case the app itself lacks one. */
export const requiredFiles = (app: string): string[] => [
  ...new Set([
    "src/main.js",
    "src/worker.js",
    ...filesUnder(app, "src"),
    ...filesUnder(ROOT, "assets"),
    ...GRAMMAR_FILES.map(grammarPath),
  ]),
];

/** The paths in the tree that `deno compile` prints. One that ends in `/*` stands for all that is on disk there. */
function listedPaths(listing: string): string[] {
  const trail: string[] = [];
  return [...listing.matchAll(/^([│ ]*)[├└]─[─┬] (.+) \(.*\)$/gm)].map(([, indent, name]) => {
    trail.splice(indent!.length / 2, Infinity, name!);
    return trail.join("/");
  });
}

/** Reads the output of `deno compile` for `app`. Returns the bytes embedded, or throws if too many or too few. */
export function checkListing(
  listing: string,
  required: readonly string[],
  onDisk: (path: string) => boolean,
): number {
  const listed = listedPaths(listing);
  const isEmbedded = (path: string): boolean =>
    listed.some((each) =>
      each === path || each.endsWith("/*") && path.startsWith(each.slice(0, -1)) && onDisk(path)
    );
  const missing = required.filter((path) => !isEmbedded(path));
  if (missing.length > 0) {
    throw invalid(
      `The binary lacks ${missing.join(", ")}`,
      "See scripts/release/app.ts, and --include in scripts/compile.ts.",
    );
  }
  const sizes = [...listing.matchAll(/^(?:Files|Metadata|Remote modules): ([\d.]+)([KMG]?B)/gm)];
  if (sizes.length === 0) {
    throw invalid("deno compile printed no size", "Mend scripts/release/embedded.ts for this Deno.");
  }
  const bytes = Math.round(
    sizes.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_BYTES[unit!]!, 0),
  );
  if (bytes < MAX_EMBEDDED_BYTES) return bytes;
  throw invalid(
    `The binary embeds ${bytes} bytes, and the limit is ${MAX_EMBEDDED_BYTES}`,
    "Drop a grammar or a library.",
  );
}
