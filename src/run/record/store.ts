import { join } from "node:path";
import { invalid, type LexError, toLexError } from "../../core/errors.ts";
import { ifExists } from "../../core/files.ts";
import type { Job } from "../../core/job.ts";
import { lock, tryLock } from "../../core/lock.ts";
import { clip } from "../../core/text.ts";
import { damagedRun, parseRecord } from "./parse_record.ts";
import { RUN_ID } from "./record.ts";
import { Run, runsFolder } from "./run.ts";
import { recoverWrites } from "../apply/transaction.ts";

const MAX_RECORD_BYTES = 64 * 1024 * 1024;

export interface RunListing {
  /** Newest first, batches and their members alike. */
  runs: Run[];
  unreadable: { id: string; error: LexError }[];
}

/** The file by which one process asks the holder of a run to stop. */
export const cancelPath = (run: Run): string => join(run.folder, "cancel");

export async function runIds(root: string): Promise<string[]> {
  for (const folder of [join(root, ".lex"), runsFolder(root)]) {
    if (!(await ifExists(Deno.lstat(folder)))?.isDirectory) return [];
  }
  return Array.from(Deno.readDirSync(runsFolder(root)))
    .filter((entry) => entry.isDirectory && RUN_ID.test(entry.name)).map((entry) => entry.name);
}

/** Null until the run's first save. Synchronous, which is several times quicker over thousands of runs. */
function readRun(root: string, id: string): Run | null {
  const path = join(runsFolder(root), id, "run.json");
  try {
    const info = Deno.lstatSync(path);
    if (!info.isFile || info.size > MAX_RECORD_BYTES) throw damagedRun(id, "run.json is not a plain record");
    return new Run(root, parseRecord(Deno.readTextFileSync(path), id));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return null;
    throw error;
  }
}

/** Whether a process is at work on the run, or on its batch. */
export async function isHeld(run: Run): Promise<boolean> {
  for (const id of [run.id, run.record.batch]) {
    if (id === undefined) continue;
    const path = join(runsFolder(run.root), id, "lock");
    if (!(await ifExists(Deno.lstat(path)))?.isFile) continue;
    using free = await tryLock(path).catch(() => undefined);
    if (free === null) return true;
  }
  return false;
}

function abandoned(run: Run): Run {
  if (run.record.status === "running") {
    Object.assign(run.record, { status: "cancelled", message: "Its process died before it finished." });
  }
  return run;
}

/** Reads the record a second time once nobody holds it, since the holder may have finished in between. */
async function settled(run: Run): Promise<Run> {
  if (run.record.status !== "running" || await isHeld(run)) return run;
  return abandoned(readRun(run.root, run.id) ?? run);
}

export async function listRuns(root: string): Promise<RunListing> {
  const listing: RunListing = { runs: [], unreadable: [] };
  for (const id of await runIds(root)) {
    try {
      const run = readRun(root, id);
      if (run) listing.runs.push(await settled(run));
    } catch (error) {
      listing.unreadable.push({ id, error: toLexError(error) });
    }
  }
  listing.runs.sort((a, b) => Date.parse(b.record.startedAt) - Date.parse(a.record.startedAt));
  return listing;
}

/** A link in a run's folder would lead lex's reads and writes out of it. */
async function refuseLinks(id: string, folder: string): Promise<void> {
  for (const entry of await ifExists(Array.fromAsync(Deno.readDir(folder))) ?? []) {
    const path = join(folder, entry.name);
    if (entry.isDirectory) await refuseLinks(id, path);
    else if (!entry.isFile) throw invalid(`Run ${id} holds ${path}, which is not a plain file`, "Remove it.");
  }
}

/** The run with exactly this id, or null when there is none. */
export async function loadRun(root: string, id: string): Promise<Run | null> {
  const folder = join(runsFolder(root), id);
  const run = (await ifExists(Deno.lstat(folder)))?.isDirectory ? readRun(root, id) : null;
  if (!run) return null;
  await refuseLinks(id, folder);
  return await settled(run);
}

/** A batch's runs, in order, less any that were pruned. */
export async function membersOf(batch: Run): Promise<Run[]> {
  const members: Run[] = [];
  for (const id of batch.record.members ?? []) {
    const member = await loadRun(batch.root, id);
    if (member) members.push(member);
  }
  return members;
}

/** When a run's folder was made: all that can be known of the age of an unreadable run. */
export async function folderTime(root: string, id: string): Promise<number> {
  const info = await ifExists(Deno.lstat(join(runsFolder(root), id)));
  return info?.birthtime?.getTime() || (info?.mtime?.getTime() ?? 0);
}

async function lastId(root: string): Promise<string> {
  const { runs, unreadable } = await listRuns(root);
  // A repaired run has left its batch's sum, but is still one of its members.
  const members = new Set(runs.flatMap(({ record }) => record.members ?? []));
  const newest = runs.find((run) => !run.record.batch && !members.has(run.id));
  const newestTime = newest ? await folderTime(root, newest.id) : -1;
  // `lex apply last` must not fall back to an older run than the one that the user means.
  for (const { id, error } of unreadable) {
    if (!newest?.record.members?.includes(id) && await folderTime(root, id) > newestTime) throw error;
  }
  if (!newest) throw invalid(`There are no runs in ${root}`, "Start one, as with `lex fix -- COMMAND`.");
  return newest.id;
}

async function idStartingWith(root: string, prefix: string): Promise<string | undefined> {
  const ids = (await runIds(root)).filter((id) => prefix !== "" && id.startsWith(prefix)).sort();
  if (ids.length <= 1 || ids[0] === prefix) return ids[0];
  throw invalid(`"${prefix}" could be run ${clip(ids.join(", "), 200)}`, "Give more of the id.");
}

/** `ref` is an id, a unique prefix, or `last`, which means a whole batch and never one of its members. */
export async function findRun(root: string, ref: string): Promise<Run> {
  const id = ref === "last" ? await lastId(root) : await idStartingWith(root, ref.toLowerCase());
  const run = id && await loadRun(root, id);
  if (!run) throw invalid(`There is no run "${clip(ref, 60)}" in ${root}`, "`lex runs` lists them.");
  return run;
}

/** Does `work` on up-to-date runs, holding their locks, and those of their batches, which write to them too. */
export async function withRuns<T>(
  job: Job,
  refs: readonly string[],
  work: (runs: Run[]) => Promise<T>,
): Promise<T> {
  const found = new Map<string, Run>();
  for (const ref of refs) {
    const run = await findRun(job.root, ref);
    found.set(run.id, run);
  }
  const owners = new Map(found);
  for (const { record } of found.values()) {
    const batch = record.batch && await loadRun(job.root, record.batch).catch(() => null);
    if (batch) owners.set(batch.id, batch);
  }
  // One order for everyone, batches first, so that no two commands wait for each other.
  const rank = (run: Run): string => `${run.record.batch ? 1 : 0}${run.id}`;
  using locks = new DisposableStack();
  for (const run of [...owners.values()].sort((a, b) => rank(a) < rank(b) ? -1 : 1)) {
    locks.use(
      await lock(run.lockPath, job.signal, () => job.emit({ type: "waiting", for: `run ${run.id}` })),
    );
    await ifExists(Deno.remove(cancelPath(run)));
  }
  await recoverWrites(job);
  return await work([...found.keys()].map((id) => {
    const run = readRun(job.root, id);
    if (!run) throw invalid(`Run ${id} was removed meanwhile`, "`lex runs` lists what is left.");
    return abandoned(run);
  }));
}

export const withRun = <T>(job: Job, ref: string, work: (run: Run) => Promise<T>): Promise<T> =>
  withRuns(job, [ref], ([run]) => work(run!));
