import { join } from "node:path";
import { invalid } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";

/** What is left of a name without case, invisible characters, and the punctuation of a sentence around it. */
const folded = (name: string): string =>
  name.normalize("NFKC").toLowerCase().replace(
    /\p{Default_Ignorable_Code_Point}|^[\s"'“”‘’]+|[\s"'“”‘’.,;:]+$/gu,
    "",
  )
    .replace(/\p{Dash}/gu, "-");

const exists = async (path: string): Promise<boolean> => await ifExists(Deno.lstat(path)) !== null;

/**
 * A path from the root, spelled as the disk spells it. A name that the disk takes for another, or that differs only
 * in how its accents are composed, is that one. Throws for a new name that is all but one that exists.
 */
export async function spellAsOnDisk(root: string, path: string): Promise<string> {
  const names = path.split("/");
  for (const [depth, name] of names.entries()) {
    const folder = join(root, ...names.slice(0, depth));
    const present = await ifExists(Array.fromAsync(Deno.readDir(folder), (entry) => entry.name)) ?? [];
    if (present.includes(name)) continue;
    const twin = present.find((other) => other.normalize() === name.normalize());
    const near = twin ?? present.find((other) => folded(other) === folded(name));
    if (near === undefined) break;
    names[depth] = near;
    if (twin || await exists(join(folder, name))) continue;
    throw invalid(
      `${JSON.stringify(path)} does not exist, but is very like ${names.slice(0, depth + 1).join("/")}`,
      `Write ${names.join("/")}. If you do mean a second name, create the file first.`,
    );
  }
  return names.join("/");
}

/** The paths that a name which does not exist seems to list, with spaces or commas between them. */
export async function pathsRunTogether(root: string, path: string): Promise<string[] | undefined> {
  const parts = path.split(/[\s,;]+/).filter(Boolean);
  if (parts.length < 2) return undefined;
  for (const part of parts) {
    const isFile = (await ifExists(Deno.lstat(join(root, part))))?.isFile;
    if (!isFile && !/\.[A-Za-z]\w*$/.test(part)) return undefined;
  }
  return parts;
}
