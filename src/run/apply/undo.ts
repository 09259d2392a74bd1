import { invalid, LexError } from "../../core/errors.ts";
import type { Job } from "../../core/job.ts";
import { type ApplyPlan, listedPaths, recordTexts, storedChanges } from "./apply.ts";
import { isAccepted, type RunRecord } from "../record/record.ts";
import type { Run } from "../record/run.ts";
import { listRuns, loadRun, membersOf } from "../record/store.ts";
import { driftMessage, transact } from "./transaction.ts";

async function refuseUnapplied(run: Run): Promise<void> {
  const { id, applied, batch } = run.record;
  if (!applied) {
    const latest = (await listRuns(run.root)).runs.find(({ record }) => record.applied && record.restore);
    const fix = latest ? `The newest applied run is ${latest.id}.` : "There is nothing to undo.";
    throw invalid(`Run ${id} is not applied`, fix);
  }
  if (batch && (await loadRun(run.root, batch))?.record.restore?.members.includes(id)) {
    throw invalid(`Run ${id} was applied as part of batch ${batch}`, `Run: lex undo ${batch}`);
  }
}

function takenBack(record: RunRecord): RunRecord {
  const outcome = isAccepted(record) ? undefined : record.outcome;
  return { ...record, applied: false, undone: true, restore: undefined, outcome };
}

export async function planUndo(run: Run): Promise<ApplyPlan> {
  await refuseUnapplied(run);
  const { files, restore } = run.record;
  const modes = new Map(restore?.modes.map(({ path, mode }) => [path, mode]));
  const writes = (await storedChanges(run)).map(({ path, before }, index) => ({
    path,
    expected: files[index]!.after,
    content: before,
    mode: modes.get(path),
  }));
  const members = (await membersOf(run)).filter((member) => restore?.members.includes(member.id));
  const records = [...members, run].map((each) => takenBack(each.record));
  const transaction = {
    writes,
    listed: listedPaths([run, ...members]),
    records: recordTexts(records),
    emptied: restore?.folders ?? [],
  };
  return { transaction, record: records.at(-1)! };
}

/** Restores bytes and modes, and removes what apply made. Throws `drifted` if a file was edited since. */
export async function undoRun(job: Job, run: Run): Promise<void> {
  const { transaction, record } = await planUndo(run);
  const drifted = await transact(job, transaction);
  if (drifted.length > 0) {
    throw new LexError(
      "drifted",
      driftMessage(drifted, `run ${run.id} was applied`),
      `Undo any later run first, or reverse it by hand: lex show ${run.id} --diff | git apply --reverse`,
    );
  }
  Object.assign(run.record, record);
}
