import { basename, dirname, join, relative, sep } from "node:path";
import { invalid, messageOf } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { lock } from "../../core/lock.ts";
import { didYouMean } from "../../core/nearest.ts";
import { PathGuard } from "../../workspace/guard.ts";
import { type Change, planInstall, planUninstall } from "./changes.ts";
import { HOST_IDS, type HostId, type InstallScope, placesOf } from "./hosts.ts";
import { launchFor, nameOnPath } from "./launch.ts";
import { Manifest } from "./manifest.ts";
import { exists, type HostPiece, layoutOf, piecesFor } from "./pieces.ts";
import { type FileReport, type HostReport, reportFor } from "./report.ts";

/** The value of `--agents`: ids parted by commas, `all` or `none`. */
export function parseHosts(text: string): HostId[] {
  const names = [...new Set(text.toLowerCase().split(/[\s,]+/).filter(Boolean))];
  if (names.join() === "all") return [...HOST_IDS];
  if (names.join() === "none") return [];
  return names.map((name) => {
    const id = HOST_IDS.find((known) => known === name);
    if (id) return id;
    const fix = `${didYouMean(name, HOST_IDS, String)}The agents are ${HOST_IDS.join(", ")}.`;
    throw invalid(`Unknown agent "${name}"`, fix);
  });
}

/** Where a write really lands, so that a link into someone's dotfiles stays a link. */
async function realPlace(path: string): Promise<string> {
  const real = await ifExists(Deno.realPath(path));
  if (real) return real;
  if (await exists(path)) throw new Error("a link that leads nowhere");
  return join(await realPlace(dirname(path)), basename(path));
}

/** A link that is taken away is not followed. A repository's links may not lead out of it. */
async function locate(piece: HostPiece, guard: PathGuard | undefined): Promise<string> {
  const [base, name] = piece.kind === "absent"
    ? [dirname(piece.path), basename(piece.path)]
    : [piece.path, ""];
  const real = guard
    ? join(guard.root, await guard.resolve(relative(guard.root, base)))
    : await realPlace(base);
  return join(real, name);
}

async function settle(
  file: Pick<FileReport, "path" | "role">,
  dryRun: boolean,
  plan: () => Promise<Change | undefined>,
): Promise<FileReport | undefined> {
  try {
    const change = await plan();
    const backup = dryRun ? undefined : await change?.perform?.();
    return change && { ...file, action: change.action, ...backup ? { backup } : {} };
  } catch (error) {
    return { ...file, action: "skipped", problem: messageOf(error) };
  }
}

const lockHosts = (job: Job): Promise<Disposable> =>
  lock(join(job.config.folders.cache, "locks", "hosts"), job.signal);

async function notesFor(job: Job, host: HostId, scope: InstallScope, onPath: boolean): Promise<string[]> {
  if (scope === "project") {
    return onPath ? [] : ["The project's files start `local-executor`, which is not on your PATH yet."];
  }
  if (job.root === placesOf(job.env)?.home) return [];
  const found = await Promise.all((layoutOf(job, host, "project").superseded ?? []).map(exists));
  return found.includes(true)
    ? ["This repository still holds files of local-executor 0.1: `lex setup --project` replaces them."]
    : [];
}

/** Gives each host the skill, the server and what else it needs. A file that cannot be changed is reported. */
export async function installHosts(
  job: Job,
  { hosts, scope, dryRun = false }: { hosts: readonly HostId[]; scope: InstallScope; dryRun?: boolean },
): Promise<HostReport[]> {
  if (hosts.length === 0) return [];
  using _lock = dryRun ? undefined : await lockHosts(job);
  const manifest = await Manifest.load(job.config.folders);
  const launch = await launchFor(job, scope);
  const onPath = scope === "user" || await nameOnPath(job) !== undefined;
  const guard = scope === "project" ? await PathGuard.open(job.root) : undefined;

  const wanted = new Map<string, { piece: HostPiece; hosts: HostId[]; error?: unknown }>();
  for (const host of new Set(hosts)) {
    for (const piece of await piecesFor(host, layoutOf(job, host, scope), launch)) {
      const { path, error } = await locate(piece, guard)
        .then((path) => ({ path, error: undefined }), (error) => ({ path: piece.path, error }));
      if (!wanted.has(path)) wanted.set(path, { piece: { ...piece, path }, hosts: [], error });
      wanted.get(path)!.hosts.push(host);
    }
  }

  const files = new Map<HostId, FileReport[]>(hosts.map((host) => [host, []]));
  for (const [path, { piece, hosts, error }] of wanted) {
    job.signal.throwIfAborted();
    // Through a link, the old skill's folder may be the new one's.
    const inUse = [...wanted.keys(), ...manifest.entries.keys()].some((other) =>
      other.startsWith(path + sep)
    );
    if (piece.kind === "absent" && (inUse || error)) continue;
    const file = await settle(
      { path, role: piece.role },
      dryRun,
      () => error ? Promise.reject(error) : planInstall(manifest, piece, { hosts, scope }),
    );
    if (file) { for (const host of hosts) files.get(host)!.push(file); }
  }
  return await Promise.all(
    [...files].map(async ([host, done]) =>
      reportFor(job, host, scope, done, await notesFor(job, host, scope, onPath))
    ),
  );
}

/** Takes back all that `installHosts` did, in every scope and repository. */
export async function uninstallHosts(job: Job, { dryRun = false } = {}): Promise<HostReport[]> {
  using _lock = dryRun ? undefined : await lockHosts(job);
  const manifest = await Manifest.load(job.config.folders);
  const entries = [...manifest.entries];
  const files = new Map<string, FileReport>();
  for (const [path, entry] of entries) {
    const plan = async (): Promise<Change> => planUninstall(entry.part ? await realPlace(path) : path, entry);
    const file = (await settle({ path, role: entry.role }, dryRun, plan))!;
    const kept = file.action === "skipped";
    files.set(path, kept && entry.backup ? { ...file, backup: entry.backup } : file);
    // A shared file that could not be changed stays on record, so that a second try finishes the job.
    if (dryRun || kept && entry.part) continue;
    manifest.entries.delete(path);
    await manifest.save();
    if (!kept) await manifest.dropBackup(entry.backup);
  }
  if (!dryRun) await manifest.removeEmptyFolders();
  return HOST_IDS.flatMap((host) =>
    (["user", "project"] as const).flatMap((scope) => {
      const own = entries.filter(([, entry]) => entry.scope === scope && entry.hosts.includes(host));
      return own.length === 0 ? [] : [reportFor(job, host, scope, own.map(([path]) => files.get(path)!), [])];
    })
  );
}
