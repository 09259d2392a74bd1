import { createWriteStream } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { extract } from "tar";
import yauzl from "yauzl";
import { ifExists } from "../../core/files.ts";

/** GPU libraries hold long runs of zeros, which trip the library's default of 1000. */
const MAX_DECOMPRESSION_RATIO = 1e6;

interface Link {
  path: string;
  target: string;
}

/**
 * A link stays inside if it stands in a real folder, climbs only at its start, and not past the top: whatever it
 * then descends into is inside too, by the same rule.
 */
async function makeLink(folder: string, { path, target }: Link): Promise<void> {
  const escapes = (name: string): boolean => /^(\/|\.\.(\/|$))/.test(posix.normalize(name));
  const parents = posix.dirname(posix.normalize(path)).split("/");
  const climbsLater = target.replace(/^(\.\.?(\/|$))+/, "").split("/").includes("..");
  let unsafe = escapes(path) || target.startsWith("/") || escapes(posix.join(...parents, target)) ||
    climbsLater;
  for (let depth = 1; depth <= parents.length && !unsafe; depth++) {
    unsafe = (await ifExists(Deno.lstat(join(folder, ...parents.slice(0, depth)))))?.isSymlink ?? false;
  }
  if (unsafe) throw new Error(`the link ${path} leads out of the folder`);
  await Deno.mkdir(join(folder, ...parents), { recursive: true });
  await ifExists(Deno.remove(join(folder, path)));
  await Deno.symlink(target, join(folder, path));
}

/** Returns the links without making them: the library refuses a link to a link, which every `.so` has. */
async function unpackTar(archive: string, folder: string, signal: AbortSignal): Promise<Link[]> {
  const links: Link[] = [];
  const file = await Deno.open(archive);
  await extract({
    input: file.readable.pipeThrough(new TransformStream(), { signal }),
    cwd: folder,
    strict: true,
    preserveOwner: false,
    maxDecompressionRatio: MAX_DECOMPRESSION_RATIO,
    filter(path, entry) {
      if (entry.type === "SymbolicLink") links.push({ path, target: entry.linkpath ?? "" });
      return entry.type !== "SymbolicLink";
    },
  });
  return links;
}

/** The library refuses absolute names and `..`. Only Windows gets a zip, so it holds no links or modes. */
async function unpackZip(archive: string, folder: string, signal: AbortSignal): Promise<void> {
  const zip = await yauzl.openPromise(archive);
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName.endsWith("/")) continue;
    const path = join(folder, entry.fileName);
    await Deno.mkdir(dirname(path), { recursive: true });
    await pipeline(await zip.openReadStreamPromise(entry) as Readable, createWriteStream(path), { signal });
  }
}

/** Unpacks archives over one another into a new folder, as streams. No entry can land or point outside it. */
export async function unpack(
  archives: readonly string[],
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  await Deno.mkdir(folder, { recursive: true });
  const links: Link[] = [];
  for (const archive of archives) {
    if (archive.endsWith(".zip")) await unpackZip(archive, folder, signal);
    else links.push(...await unpackTar(archive, folder, signal));
  }
  for (const link of links) await makeLink(folder, link);
}
