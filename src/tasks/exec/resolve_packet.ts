import { isAbsolute, join, posix, relative } from "node:path";
import { invalid, LexError } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { packetFor } from "../../packet/each.ts";
import { type Packet, type PastedFile, pathsOf, type Target } from "../../packet/packet.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { listFiles } from "../../workspace/list.ts";
import { grantedReads, Snapshot } from "../../workspace/snapshot.ts";
import { pathsRunTogether, spellAsOnDisk } from "../../workspace/spelling.ts";

const MAX_BATCH_RUNS = 1000;

/** A packet, with the name and the text that it came with. */
export interface WrittenPacket {
  packet: Packet;
  text: string;
  source?: string;
}

export const isBatch = (written: readonly WrittenPacket[]): boolean =>
  written.length > 1 || written[0]!.packet.each !== undefined;

/** Puts `context` before the message of a `LexError` from `work`. */
async function within<T>(context: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof LexError
      ? new LexError(error.status, `${context}: ${error.message}`, error.fix)
      : error;
  }
}

async function resolveTarget<T extends Target | PastedFile>(
  guard: PathGuard,
  key: string,
  entry: T,
): Promise<T> {
  const oneByOne = key === "into"
    ? "Name one test file."
    : `Name the files one by one${key === "files" ? ", or use `each` with a glob" : ""}.`;
  const path = await guard.resolve(await spellAsOnDisk(guard.root, await guard.resolve(entry.path)));
  const info = await ifExists(Deno.stat(join(guard.root, path)));
  if (info?.isDirectory || /[\\/]$/.test(entry.path)) {
    throw invalid(`${entry.path} is a folder`, oneByOne);
  }
  const listed = info ? undefined : await pathsRunTogether(guard.root, path);
  if (listed) throw invalid(`${entry.path} is several paths`, `Write a list: [${listed.join(", ")}].`);
  if (!info && /[*?]/.test(path)) {
    throw invalid(`${entry.path} is a glob`, oneByOne);
  }
  for (let folder = posix.dirname(path); !info && folder !== "."; folder = posix.dirname(folder)) {
    if ((await ifExists(Deno.stat(join(guard.root, folder))))?.isFile) {
      throw invalid(`${entry.path} cannot be made, since ${folder} is a file`, "Correct the path.");
    }
  }
  return { ...entry, path };
}

/** The packet with every path through the guard, and spelled as the guard spells it. */
async function resolvePaths(guard: PathGuard, packet: Packet, source: string): Promise<Packet> {
  const all = <T extends Target | PastedFile>(key: string, entries: T[]): Promise<T[]> =>
    within(
      source === `lex ${key}` ? key : `${source}: ${key}`,
      Promise.all(entries.map((entry) => resolveTarget(guard, key, entry))),
    );
  const cwd = await within(`${source}: cwd`, guard.resolve(packet.checks.cwd));
  if (!(await ifExists(Deno.stat(join(guard.root, cwd))))?.isDirectory) {
    throw invalid(
      `${source}: cwd: ${packet.checks.cwd} is not a folder`,
      "Name a folder, from the repository's root.",
    );
  }
  const { order } = packet;
  const files = await all("files", packet.files);
  const amongFiles = async (key: string, entries: Target[]): Promise<Target[]> => {
    const targets = await all(key, entries);
    const stray = targets.find(({ path }) => !pathsOf(files).includes(path));
    if (!stray) return targets;
    const example = key === "remove" ? `${files[0]!.path}#name` : files[0]!.path;
    throw invalid(`${source}: ${key}: ${stray.path} is not in \`files\``, `Write it like ${example}.`);
  };
  return {
    ...packet,
    ...packet.within && { within: packet.within.map((glob) => globFromRoot(guard, glob)) },
    ...order?.kind === "cover" && {
      order: {
        ...order,
        subjects: await all("cover", order.subjects),
        into: order.into && (await all("into", [{ path: order.into }]))[0]!.path,
      },
    },
    files,
    ...packet.remove && { remove: await amongFiles("remove", packet.remove) },
    ...packet.rewrite &&
      { rewrite: pathsOf(await amongFiles("rewrite", packet.rewrite.map((path) => ({ path })))) },
    read: await all("read", packet.read),
    pastedCode: await all("Existing code", packet.pastedCode),
    pastedTests: await all("Tests that must pass", packet.pastedTests),
    checks: { ...packet.checks, cwd },
  };
}

/** Throws for a packet that names a file of secrets, so that no command runs and no model loads in vain. */
export async function refuseSecrets(job: Job, { files, read }: Packet): Promise<void> {
  const disk = new Snapshot(await PathGuard.open(job.root), [], grantedReads(job));
  for (const path of pathsOf([...files, ...read])) await disk.refuseSecrets(path);
}

const globFromRoot = ({ root }: PathGuard, written: string): string =>
  posix.normalize((isAbsolute(written) ? relative(root, written) : written).replaceAll("\\", "/"))
    .replace(/(?<=.)\/$/, "");

async function matchesOf(guard: PathGuard, written: string, source: string): Promise<string[]> {
  const glob = globFromRoot(guard, written);
  const fixed = glob.slice(0, glob.search(/[*?[{(]|$/)).replace(/[^/]*$/, "");
  const matches: string[] = [];
  for await (
    const path of listFiles(guard, (folder) => folder.startsWith(fixed) || fixed.startsWith(folder))
  ) {
    if (!posix.matchesGlob(path, glob)) continue;
    if (matches.push(path) > MAX_BATCH_RUNS) {
      throw invalid(`${source}: each: ${written} matches over ${MAX_BATCH_RUNS} files`, "Narrow the glob.");
    }
  }
  if (matches.length > 0) return matches;
  throw invalid(
    `${source}: each: ${written} matches no file`,
    "Write the glob from the root; ignored files never match.",
  );
}

/** One packet for each run, ready to be carried out: `each` is expanded and every path is checked. */
export async function resolvePackets(guard: PathGuard, written: readonly WrittenPacket[]): Promise<Packet[]> {
  const packets: Packet[] = [];
  for (const { packet, source = "packet" } of written) {
    if (packet.order && written.length > 1) {
      throw invalid(
        `${source}: a ${packet.order.kind} packet cannot be part of a batch`,
        "Run it by itself.",
      );
    }
    const expanded = packet.each === undefined
      ? [packet]
      : (await matchesOf(guard, packet.each, source)).map((file) => packetFor(packet, file));
    for (const one of expanded) {
      const resolved = await resolvePaths(guard, one, source);
      const toCome = [
        ...packets.flatMap(({ files }) => pathsOf(files)),
        ...pathsOf([...resolved.files, ...resolved.pastedTests]),
      ];
      for (const { path } of resolved.read) {
        if (toCome.includes(path) || await ifExists(Deno.stat(join(guard.root, path)))) continue;
        throw invalid(
          `${source}: read: ${path} does not exist`,
          "Write the path from the repository's root.",
        );
      }
      packets.push(resolved);
    }
  }
  return packets;
}
