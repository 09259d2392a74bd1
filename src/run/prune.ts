import { join } from "node:path";
import { isDiskFull } from "../core/errors.ts";
import { ifExists } from "../core/files.ts";
import { tryLock } from "../core/lock.ts";
import { keepTotals, type RunCost, tallyOf } from "./cost/tally.ts";
import { type Run, runsFolder } from "./record/run.ts";
import { folderTime, listRuns, runIds } from "./record/store.ts";

const DAY_MS = 86_400_000;
/** A folder without a record may be a run that is only just starting. */
const START_MS = 60_000;

/** Saves the totals and empties the list. On a full disk they wait there, for the space that pruning frees. */
async function saveTotals(root: string, unsaved: RunCost[]): Promise<void> {
  try {
    await keepTotals(root, unsaved);
    unsaved.length = 0;
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
}

/** Removes the folders unless one is in use. Each record goes first, so that a crash leaves no half of a run. */
async function remove(
  root: string,
  ids: readonly string[],
  runs: readonly Run[],
  unsaved: RunCost[],
): Promise<boolean> {
  const folders = ids.map((id) => join(runsFolder(root), id));
  {
    using locks = new DisposableStack();
    for (const path of folders.map((folder) => join(folder, "lock"))) {
      const canBeHeld = (await ifExists(Deno.lstat(path)))?.isFile;
      if (canBeHeld && !locks.use(await tryLock(path))) return false;
    }
    unsaved.push(...await Promise.all(runs.map(tallyOf)));
    await saveTotals(root, unsaved);
    for (const folder of folders) await ifExists(Deno.remove(join(folder, "run.json"), { recursive: true }));
  }
  for (const folder of folders) await ifExists(Deno.remove(folder, { recursive: true }));
  return true;
}

/** Removes the runs that began over `days` ago, each batch as a whole, and keeps their totals for the report. */
export async function pruneRuns(root: string, days: number): Promise<{ pruned: string[]; kept: number }> {
  const cutoff = Date.now() - days * DAY_MS;
  const { runs, unreadable } = await listRuns(root);
  const pruned: string[] = [];
  const unsaved: RunCost[] = [];
  for (const group of Map.groupBy(runs, ({ id, record }) => record.batch ?? id).values()) {
    const ids = group.map((run) => run.id);
    const isOld = group.every(({ record }) =>
      record.status !== "running" && Date.parse(record.startedAt) <= cutoff
    );
    if (isOld && await remove(root, ids, group, unsaved)) pruned.push(...ids);
  }
  const readable = new Set(runs.map((run) => run.id));
  let kept = runs.length + unreadable.length - pruned.length;
  for (const id of await runIds(root)) {
    const error = unreadable.find((each) => each.id === id)?.error;
    if (readable.has(id) || error?.code === "newer_format") continue;
    const isOld = await folderTime(root, id) <= (error ? cutoff : Math.min(cutoff, Date.now() - START_MS));
    if (isOld && await remove(root, [id], [], unsaved) && error) {
      pruned.push(id);
      kept--;
    }
  }
  await saveTotals(root, unsaved);
  return { pruned, kept };
}
