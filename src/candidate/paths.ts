import { posix, win32 } from "node:path";
import type { Os } from "../core/platform.ts";

/** The way from `folder` down to `path`, with forward slashes: "" for itself, undefined for a path outside. */
export function below(folder: string, path: string, os: Os = Deno.build.os): string | undefined {
  const { relative, isAbsolute, sep } = os === "windows" ? win32 : posix;
  const way = relative(folder, path);
  const names = way.split(sep);
  return names[0] === ".." || isAbsolute(way) ? undefined : names.join("/");
}

export const contains = (folder: string, path: string): boolean => below(folder, path) !== undefined;

/** A list written as words, with any white space between. */
export const words = (text: string): string[] => text.trim().split(/\s+/);

/** `a/b/c` gives `a` and `a/b`. */
export function ancestors(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** Whether a path from the root, or a folder above it, is one of `paths`. */
export const isCovered = (paths: { has(path: string): boolean }, path: string): boolean =>
  paths.has(path) || ancestors(path).some((folder) => paths.has(folder));

/** Replaces a folder's path wherever `text` names it or something in it, but not in a longer name. */
export function respell(text: string, from: string, to: string, os: Os = Deno.build.os): string {
  const swap = (within: string, old: string, replacement: string): string => {
    // A mirror inside the repository starts with its path, and must not be moved a second time.
    const spellings = replacement.startsWith(old) ? [replacement, old] : [old];
    const pattern = `(?<![\\w.-])(?:${spellings.map(RegExp.escape).join("|")})(?![\\w-]|\\.\\w)`;
    return within.replace(new RegExp(pattern, os === "windows" ? "gi" : "g"), () => replacement);
  };
  if (from === to) return text;
  // On Windows, programs also print a path with forward slashes, and source code doubles its backslashes.
  const separators = os === "windows" ? ["\\", "/", "\\\\"] : ["\\"];
  return separators.reduce(
    (result, separator) => swap(result, from.replaceAll("\\", separator), to.replaceAll("\\", separator)),
    text,
  );
}
